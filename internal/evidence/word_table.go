package evidence

import (
	"math/bits"
	"slices"
)

// wordTable has the words that a recording's marks may have become, and the marks that each comes from.
type wordTable struct {
	// words are sorted and distinct. Word i comes from the marks numbered sources[firsts[i]:firsts[i+1]].
	words           []uint32
	firsts, sources []int32
	// present has a bit for the hash of each of words, to rule most others out at once.
	present      []uint64
	presentShift int
}

// newWordTable takes each word in the high half of a variant, above the number of its mark. It reorders them.
func newWordTable(variants []uint64) wordTable {
	sortByHighHalf(variants)
	presentBits := min(bits.Len(uint(len(variants)))+6, 28)
	t := wordTable{
		words:   make([]uint32, 0, len(variants)),
		firsts:  make([]int32, 0, len(variants)+1),
		sources: make([]int32, len(variants)),
		present: make([]uint64, 1<<(presentBits-6)), presentShift: 32 - presentBits,
	}
	for i, variant := range variants {
		word := uint32(variant >> 32)
		t.sources[i] = int32(variant)
		if i == 0 || word != t.words[len(t.words)-1] {
			t.words = append(t.words, word)
			t.firsts = append(t.firsts, int32(i))
			at := hashOf(word) >> t.presentShift
			t.present[at/64] |= 1 << (at % 64)
		}
	}
	t.firsts = append(t.firsts, int32(len(variants)))
	return t
}

// placeOf returns the place of a word among the table's.
func (t *wordTable) placeOf(word uint32) (place int, ok bool) {
	if at := hashOf(word) >> t.presentShift; t.present[at/64]>>(at%64)&1 == 0 {
		return 0, false
	}
	return slices.BinarySearch(t.words, word)
}

// sourcesOf returns the numbers of the marks that one of the words comes from, in order.
func (t *wordTable) sourcesOf(place int) []int32 { return t.sources[t.firsts[place]:t.firsts[place+1]] }
