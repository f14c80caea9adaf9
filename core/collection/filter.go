package collection

import (
	"hash/fnv"
	"slices"
)

// Field is one value of one field of an item's metadata. Core compares the text
// only, so the host spells equal values alike.
type Field struct{ Name, Value string }

// Filter admits the items that have, for each field, one of its values.
type Filter map[string][]string

// tag is a field's hash. It is stored, so it must never change.
func (f Field) tag() uint64 {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(f.Name + "\xff" + f.Value)) // a hash never fails
	return hash.Sum64()
}

// FieldTags returns the hash of each field.
func FieldTags(fields []Field) (tags []uint64) {
	for _, f := range fields {
		tags = append(tags, f.tag())
	}
	return tags
}

// Bits summarizes an item's fields for [Filter.MayAdmit], so that a host can rule it out unread.
func Bits(fields []Field) uint64 { return bitsOf(FieldTags(fields)) }

// bitsOf is a one-word Bloom filter of tags. The index keeps it beside each row.
func bitsOf(tags []uint64) (bits uint64) {
	for _, tag := range tags {
		mixed := (tag ^ tag>>32) * 0x9e3779b97f4a7c15
		bits |= 1<<(mixed>>58) | 1<<(mixed>>52&63) | 1<<(mixed>>46&63)
	}
	return bits
}

// clause is one field of a filter.
type clause struct{ tags, bits []uint64 }

type clauses []clause

// longClause is the number of values above which a clause's bits are not worth trying.
const longClause = 16

func (f Filter) compile() (all clauses) {
	for name, values := range f {
		var c clause
		for _, value := range values {
			tag := Field{name, value}.tag()
			c.tags, c.bits = append(c.tags, tag), append(c.bits, bitsOf([]uint64{tag}))
		}
		if len(values) > longClause {
			c.bits = []uint64{0}
		}
		slices.Sort(c.tags)
		all = append(all, c)
	}
	return all
}

// MayAdmit returns a test that passes the [Bits] of every item that f admits, and of few others.
func (f Filter) MayAdmit() func(bits uint64) bool { return f.compile().mayAdmit }

// EachClause calls do for each field of a filter. An item that it admits has one of the
// tags among its [FieldTags], and all of one of the masks in its [Bits].
func (f Filter) EachClause(do func(tags, masks []uint64)) {
	for _, c := range f.compile() {
		do(c.tags, c.bits)
	}
}

// mayAdmit is true for the bits of every item that admits is true for.
func (all clauses) mayAdmit(bits uint64) bool {
	for _, c := range all {
		if !slices.ContainsFunc(c.bits, func(want uint64) bool { return bits&want == want }) {
			return false
		}
	}
	return true
}

// admits takes an item's tags as they are stored.
func (all clauses) admits(tags []byte) bool {
	for _, c := range all {
		found := false
		for at := 0; at < len(tags) && !found; at += 8 {
			_, found = slices.BinarySearch(c.tags, le.Uint64(tags[at:]))
		}
		if !found {
			return false
		}
	}
	return true
}
