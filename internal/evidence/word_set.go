package evidence

import (
	"math/bits"
	"slices"
)

// wordSet finds a word among sorted ones. Nearly all that are asked for are not there, and a bit for
// each hash says so at once.
type wordSet struct {
	words []uint32
	// present has a bit for the high bits of each word's hash.
	present []uint64
	shift   int
}

// newWordSet takes words that are sorted and distinct, and keeps the slice.
func newWordSet(words []uint32) wordSet {
	hashBits := min(bits.Len(uint(len(words)))+6, 28)
	s := wordSet{words: words, present: make([]uint64, 1<<(hashBits-6)), shift: 32 - hashBits}
	for _, word := range words {
		at := hashOf(word) >> s.shift
		s.present[at/64] |= 1 << (at % 64)
	}
	return s
}

func (s *wordSet) mayHold(word uint32) bool {
	at := hashOf(word) >> s.shift
	return s.present[at/64]>>(at%64)&1 == 1
}

// placeOf returns the place of a word among the set's.
func (s *wordSet) placeOf(word uint32) (place int, ok bool) {
	if !s.mayHold(word) {
		return 0, false
	}
	return slices.BinarySearch(s.words, word)
}
