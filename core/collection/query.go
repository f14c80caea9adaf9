package collection

import (
	"cmp"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
)

// DefaultN is how many results a search with neither N nor Radius returns.
const DefaultN = 10

// Query says what to search for.
type Query struct {
	// Item is what results should be like. If it has only an ID, it is the stored item with
	// that ID, which is then left out of the results.
	Item signature.Item
	// N is the most results. With 0 it is DefaultN, or all that are within Radius.
	N int
	// Offset is how many of the nearest to leave out, for a later page of the same order.
	Offset int
	// Radius, if not nil, is the greatest distance of a result. See also [CopyRadius].
	Radius *float64
	// Metric is SQFD unless set. Fingerprints are always compared by their evidence.
	Metric refine.Metric
	Filter Filter
	// Scan compares the query with every item, with no index and no bounds. The answer is the same.
	Scan bool
	// Candidates, if not 0, measures only that many items, which is quicker and no longer exact. For SQFD
	// they are the nearest by the index's estimate, and for EMD the nearest by SQFD.
	Candidates int
	// Any says that one result will do, and that it need not be the nearest. With [CopyRadius], it
	// asks only whether there is a copy, which a search of fingerprints can often tell sooner.
	Any bool
	// SoFar, if not nil, is given the best results so far by a back end that searches in rounds,
	// as an archive does. The early ones are mostly right: later rounds are spent on making sure.
	SoFar func([]refine.Result)
}

// Answer is the results of a search, nearest first, with ties in order of ID.
type Answer struct {
	Results []refine.Result
	// Items is the size of the collection, and Distances how many were computed.
	Items, Distances int
}

// CopyRadius returns the [Query.Radius] that admits only copies.
func CopyRadius(p profile.Profile, metric refine.Metric) (*float64, error) {
	if p.CopyDistance == 0 {
		const problem = "%q has no copy distance, and finds only likeness; use image-copy, audio-copy or video-copy"
		return nil, signature.Invalid("profile", problem, p.Name)
	}
	if metric == refine.EMD {
		return nil, signature.Invalid("radius", "the copy distance cannot be used with EMD")
	}
	return &p.CopyDistance, nil
}

// validate checks the settings, and not the item.
func (q Query) validate(p profile.Profile) error {
	switch {
	case q.N < 0:
		return signature.Invalid("n", "is %d; it cannot be negative", q.N)
	case q.Offset < 0:
		return signature.Invalid("offset", "is %d; it cannot be negative", q.Offset)
	case q.Radius != nil && !(*q.Radius >= 0):
		return signature.Invalid("radius", "is %v; it must be 0 or more", *q.Radius)
	case q.Candidates < 0 || q.Candidates > 0 && q.Candidates < q.N:
		return signature.Invalid("candidates", "is %d; it must be at least n", q.Candidates)
	}
	return cmp.Or(q.Metric, refine.SQFD).ValidateFor(p)
}
