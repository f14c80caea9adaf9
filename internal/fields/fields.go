// Package fields derives from an item's metadata what filters can ask for, and tests filters.
//
// A store tests a filter in two steps. A one-word summary of each item's fields, which it keeps
// beside its index, rules most items out unread. The rest are tested on their metadata itself.
package fields

import (
	"bytes"
	"hash/fnv"
	"math"
	"strconv"

	"github.com/semblance/semblance/internal/jsonscan"
)

// Field is one top-level value of an item's metadata, or one element of a top-level array.
type Field struct {
	Name string
	// Spelling is the same for equal values, and only for them: a quote and then the text for a
	// string, and the shortest JSON for the rest.
	Spelling string
}

// Of returns the fields of some metadata.
func Of(meta []byte) []Field {
	var all []Field
	for name, member := range jsonscan.Value(bytes.TrimSpace(meta)).Members() {
		for value := range member.Elements() {
			if !value.IsObject() && !value.IsArray() {
				all = append(all, Field{string(name), string(appendSpelling(nil, value))})
			}
		}
	}
	return all
}

func appendSpelling(b []byte, value jsonscan.Value) []byte {
	if value.IsString() {
		return append(append(b, '"'), value.Text()...)
	}
	// Whole numbers keep every digit, since an ID may be too long for a float64.
	if !value.IsNumber() || !bytes.ContainsAny(value, ".eE") {
		return append(b, value...)
	}
	number, _ := strconv.ParseFloat(string(value), 64) // one that is out of range becomes the largest
	return appendFloat(b, max(-math.MaxFloat64, min(number, math.MaxFloat64)), 64)
}

// appendFloat writes a number as JavaScript does (RFC 8785).
func appendFloat(b []byte, number float64, bits int) []byte {
	size := math.Abs(number)
	switch {
	case size == 0:
		return append(b, '0')
	case size >= 1e-6 && size < 1e21:
		return strconv.AppendFloat(b, number, 'f', -1, bits)
	}
	text := strconv.AppendFloat(nil, number, 'e', -1, bits)
	return append(b, bytes.Replace(text, []byte("e-0"), []byte("e-"), 1)...)
}

// Hash is stored, so it must never change.
func (f Field) Hash() uint64 {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(f.Name + "\xff" + f.Spelling)) // a hash never fails
	return hash.Sum64()
}

// Summary is a one-word Bloom filter of fields. It is stored too.
func Summary(fields ...Field) uint64 {
	var bits uint64
	for _, f := range fields {
		hash := f.Hash()
		mixed := (hash ^ hash>>32) * 0x9e3779b97f4a7c15
		bits |= 1<<(mixed>>58) | 1<<(mixed>>52&63) | 1<<(mixed>>46&63)
	}
	return bits
}
