// Package evidence finds the stored fingerprints that a query has something in common with.
//
// A search has two steps. The query's words are looked up in an inverted index, and each item gets
// votes for the words that it holds. The items with enough votes are then compared with the query:
// their marks are aligned, and the relation is judged from how much of each side agrees.
//
// Both the votes and the verdict depend only on the query and the one item, so a collection gives
// the same answer whichever store holds it and however it is split.
package evidence

import (
	"errors"

	"github.com/semblance/semblance/core/fingerprint"
)

// ErrNotLinked is the error of a program that has left this package out; see [Linked].
var ErrNotLinked = errors.New("this module cannot compare fingerprints")

// Query is a fingerprint that is ready to be compared. It is safe for concurrent use.
type Query struct{ matcher }

// matcher is what differs between the kinds of media.
type matcher interface {
	// probes returns the words to look up, sorted and distinct.
	probes() []uint32
	// newTally returns an empty count of the votes of those words.
	newTally() tally
	// compare finds nothing in an item that a tally would not have made a candidate.
	compare(stored fingerprint.Fingerprint) fingerprint.Evidence
}

// tally turns postings into candidates. Its answer does not depend on their order or batches.
type tally interface {
	add(probe int, postings []Posting)
	candidates() []candidate
}

// impatient is a matcher whose search gives up sooner than [patience] says.
type impatient interface{ patience() int }

// candidate is an item that is worth comparing.
type candidate struct {
	key uint64
	// promise orders the comparisons, the highest first.
	promise int
	// nearest is the least distance that the comparison can give.
	nearest float64
}

// Prepare readies a fingerprint of any form as a query.
func Prepare(f fingerprint.Fingerprint) *Query {
	switch f.Kind() {
	case fingerprint.Sound:
		return &Query{newSoundQuery(f)}
	case fingerprint.Video:
		return &Query{newVideoQuery(f)}
	}
	return &Query{newPictureQuery(f)}
}

// Words returns the words that a search looks up, sorted. The caller must not change them.
func (q *Query) Words() []uint32 { return q.probes() }

// Compare returns what the query has in common with a stored fingerprint. The relation is empty
// if that is nothing.
func (q *Query) Compare(stored fingerprint.Fingerprint) fingerprint.Evidence {
	return q.compare(stored)
}

func unrelated() fingerprint.Evidence {
	return fingerprint.Evidence{Distance: fingerprint.UnrelatedDistance}
}
