package evidence

import "github.com/semblance/semblance/core/fingerprint"

// Scanner finds the postings of some words with no index, by reading each item in turn.
type Scanner struct {
	wanted  wordSet
	visit   func(word int, postings []Posting)
	posting [1]Posting
	buffer  []uint32
}

// NewScanner takes the arguments of [Source.Postings].
func NewScanner(words []uint32, visit func(word int, postings []Posting)) *Scanner {
	return &Scanner{wanted: newWordSet(words), visit: visit}
}

// Scan visits the postings that an index would have for one stored fingerprint.
func (s *Scanner) Scan(key uint64, f fingerprint.Fingerprint) {
	eachSecond(f, &s.buffer, func(second uint32, words []uint32) { s.ScanWords(Posting{key, second}, words) })
}

// ScanWords visits the postings among the words that an index lists for one second of an item.
func (s *Scanner) ScanWords(posting Posting, words []uint32) {
	s.posting[0] = posting
	for _, word := range words {
		if place, found := s.wanted.placeOf(word); found {
			s.visit(place, s.posting[:])
		}
	}
}
