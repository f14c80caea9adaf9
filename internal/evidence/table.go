package evidence

import (
	"cmp"
	"math/bits"
	"runtime"
	"slices"

	"github.com/semblance/semblance/core/fingerprint"
)

// table is an immutable hash table from words to postings.
//
// A word's hash loses nothing of it. The high bits of the hash pick a bucket, so an entry need not
// hold them, and holds the number of its owner in their place.
type table struct {
	// owners has a posting for each picture, and for each second of a recording.
	owners []Posting
	// Bucket b is entries[starts[b]:starts[b+1]], in order of owner.
	starts     []uint32
	entries    []uint32
	bucketBits int
}

// entriesPerBucket is the least that a bucket holds on average, and half of the most.
const entriesPerBucket = 12

func hashOf(word uint32) uint32 { return word * 0x9e3779b1 }

func (t *table) bucketOf(hash uint32) uint32 { return hash >> (32 - t.bucketBits) }

// newTable makes a table by a counting sort. It calls each twice, to visit the hashes of the
// entries with their owners' numbers. There are about size of them.
func newTable(owners []Posting, size int, each func(visit func(hash, owner uint32))) *table {
	t := &table{owners: owners}
	t.bucketBits = max(1, bits.Len(uint(len(owners))), bits.Len(uint(size/entriesPerBucket))-1)
	// While entries are placed, starts[b+1] is the next free place of bucket b.
	starts := make([]uint32, 1<<t.bucketBits+2)
	each(func(hash, _ uint32) { starts[t.bucketOf(hash)+2]++ })
	for b := 1; b < len(starts); b++ {
		starts[b] += starts[b-1]
	}
	t.entries = make([]uint32, starts[len(starts)-1])
	each(func(hash, owner uint32) {
		next := &starts[t.bucketOf(hash)+1]
		t.entries[*next] = hash<<t.bucketBits | owner
		*next++
	})
	t.starts = starts[:len(starts)-1]
	return t
}

func tableOfItems(first, end int, item func(i int) (uint64, fingerprint.Fingerprint)) *table {
	var buffer []uint32
	owners, size := make([]Posting, 0, end-first), 0
	for i := first; i < end; i++ {
		key, f := item(i)
		eachSecond(f, &buffer, func(second uint32, words []uint32) {
			owners = append(owners, Posting{key, second})
			size += len(words)
		})
	}
	return newTable(owners, size, func(visit func(hash, owner uint32)) {
		owner := uint32(0)
		for i := first; i < end; i++ {
			_, f := item(i)
			eachSecond(f, &buffer, func(_ uint32, words []uint32) {
				for _, word := range words {
					visit(hashOf(word), owner)
				}
				owner++
			})
		}
	})
}

// mergeTables returns one table with the entries of several, less those of removed items.
func mergeTables(tables []*table, removed func(key uint64) bool) *table {
	const gone = ^uint32(0)
	var owners []Posting
	var size int
	renumbered := make([][]uint32, len(tables))
	for i, t := range tables {
		renumbered[i] = make([]uint32, len(t.owners))
		before := len(owners)
		for old, owner := range t.owners {
			renumbered[i][old] = gone
			if !removed(owner.Key) {
				renumbered[i][old] = uint32(len(owners))
				owners = append(owners, owner)
			}
		}
		size += len(t.entries) * (len(owners) - before) / len(t.owners)
	}
	return newTable(owners, size, func(visit func(hash, owner uint32)) {
		for i, t := range tables {
			ownerMask := uint32(1)<<t.bucketBits - 1
			for b := range len(t.starts) - 1 {
				high := uint32(b) << (32 - t.bucketBits)
				for _, entry := range t.entries[t.starts[b]:t.starts[b+1]] {
					if owner := renumbered[i][entry&ownerMask]; owner != gone {
						visit(high|entry>>t.bucketBits, owner)
					}
				}
			}
		}
	})
}

const (
	wordsPerLookup   = 64
	postingsPerVisit = 256
)

// findBuckets gives the bucket of each word. It touches them all before any is scanned, so that the
// processor waits for their memory together.
func (t *table) findBuckets(buckets *[wordsPerLookup][]uint32, words []uint32) {
	for i, word := range words {
		b := t.bucketOf(hashOf(word))
		buckets[i] = t.entries[t.starts[b]:t.starts[b+1]]
	}
	var touched uint32
	for _, bucket := range buckets[:len(words)] {
		if len(bucket) > 0 {
			touched += bucket[0] + bucket[len(bucket)/2] + bucket[len(bucket)-1]
		}
	}
	runtime.KeepAlive(touched)
}

// lookUp visits the postings of words[first:], which are at most wordsPerLookup.
func (t *table) lookUp(words []uint32, first int, buffer []Posting, visit func(word int, postings []Posting)) {
	var buckets [wordsPerLookup][]uint32
	t.findBuckets(&buckets, words[first:])
	owners := uint32(len(t.owners))
	for i, word := range words[first:] {
		rest, found := hashOf(word)<<t.bucketBits, buffer[:0]
		for _, entry := range buckets[i] {
			// Only the owner is left of an entry whose hash is the word's.
			owner := entry ^ rest
			if owner >= owners {
				continue
			}
			found = append(found, t.owners[owner])
			if len(found) == cap(found) {
				visit(first+i, found)
				found = found[:0]
			}
		}
		if len(found) > 0 {
			visit(first+i, found)
		}
	}
}

// lookUpNear visits the postings of words, but for those of the given item. In a crowded bucket it keeps to the
// perWord whose keys are nearest to that item's. The table's keys must be in order.
func (t *table) lookUpNear(words []uint32, own uint64, perWord int, visit func(word int, postings []Posting)) {
	byKey := func(p Posting, key uint64) int { return cmp.Compare(p.Key, key) }
	first, _ := slices.BinarySearchFunc(t.owners, own, byKey)
	end, _ := slices.BinarySearchFunc(t.owners, own+1, byKey)
	ownerMask := uint32(1)<<t.bucketBits - 1
	byOwner := func(entry uint32, owner int) int { return int(entry&ownerMask) - owner }
	var found []Posting
	collect := func(entries []uint32, rest uint32) {
		for _, entry := range entries {
			if owner := int(entry ^ rest); owner < len(t.owners) && (owner < first || owner >= end) {
				found = append(found, t.owners[owner])
			}
		}
	}
	var buckets [wordsPerLookup][]uint32
	for i, word := range words {
		if i%wordsPerLookup == 0 {
			t.findBuckets(&buckets, words[i:min(len(words), i+wordsPerLookup)])
		}
		hash := hashOf(word)
		before, after := buckets[i%wordsPerLookup], []uint32(nil)
		if reach := perWord/2 + entriesPerBucket; len(before) > 2*reach {
			from, _ := slices.BinarySearchFunc(before, first, byOwner)
			to, _ := slices.BinarySearchFunc(before, end, byOwner)
			before, after = before[max(0, from-reach):from], before[to:min(len(before), to+reach)]
		}
		found = found[:0]
		collect(before, hash<<t.bucketBits)
		collect(after, hash<<t.bucketBits)
		if len(found) > 0 {
			visit(i, found)
		}
	}
}
