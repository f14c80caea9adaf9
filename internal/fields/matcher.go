package fields

import (
	"bytes"
	"fmt"
	"math"
	"slices"

	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/jsonscan"
)

// Matcher is a filter, ready to test items. An item must pass every clause.
type Matcher []Clause

// Clause asks for a field to have one of some values.
type Clause struct {
	name      string
	spellings map[string]bool
	// An item that passes has a field with one of the Hashes, and all the bits of one of the
	// Masks in its [Summary].
	Hashes, Masks []uint64
}

// mostMasks is the number of values above which a clause's masks take longer than they save.
const mostMasks = 16

// NewMatcher checks the values of a filter.
func NewMatcher(filter map[string][]any) (Matcher, error) {
	var matcher Matcher
	for name, values := range filter {
		clause := Clause{name: name, spellings: map[string]bool{}}
		for _, value := range values {
			spelling, ok := spell(value)
			if !ok {
				return nil, BadValue(name)
			}
			field := Field{name, spelling}
			clause.spellings[spelling] = true
			clause.Hashes = append(clause.Hashes, field.Hash())
			clause.Masks = append(clause.Masks, Summary(field))
		}
		if len(values) > mostMasks {
			clause.Masks = []uint64{0}
		}
		matcher = append(matcher, clause)
	}
	return matcher, nil
}

// BadValue is the error for a value that no filter can ask for.
func BadValue(name string) error {
	return signature.Invalid("filter", "%q must be a string, number, boolean or null, or an array of those", name)
}

// Number is a number from JSON, with all its digits.
type Number string

// MarshalJSON implements json.Marshaler.
func (n Number) MarshalJSON() ([]byte, error) { return []byte(n), nil }

func spell(value any) (spelling string, ok bool) {
	switch value := value.(type) {
	case nil:
		return "null", true
	case string:
		return `"` + value, true
	case Number:
		return string(appendSpelling(nil, jsonscan.Value(value))), true
	case float32:
		return string(appendFloat(nil, float64(value), 32)), math.Abs(float64(value)) <= math.MaxFloat32
	case float64:
		return string(appendFloat(nil, value, 64)), math.Abs(value) <= math.MaxFloat64
	case bool, int, int8, int16, int32, int64, uint, uint8, uint16, uint32, uint64:
		return fmt.Sprint(value), true
	}
	return "", false
}

// MayAdmit is true for the [Summary] of every item that passes, and of few others.
func (m Matcher) MayAdmit(summary uint64) bool {
	for _, clause := range m {
		if !slices.ContainsFunc(clause.Masks, func(mask uint64) bool { return summary&mask == mask }) {
			return false
		}
	}
	return true
}

// Admits reports whether an item with some metadata passes.
func (m Matcher) Admits(meta []byte) bool {
	for _, clause := range m {
		if !clause.admits(bytes.TrimSpace(meta)) {
			return false
		}
	}
	return true
}

func (c Clause) admits(meta jsonscan.Value) bool {
	var buffer [64]byte
	for name, member := range meta.Members() {
		if string(name) != c.name {
			continue
		}
		for value := range member.Elements() {
			if c.spellings[string(appendSpelling(buffer[:0], value))] {
				return true
			}
		}
	}
	return false
}
