package fingerprint

import (
	"cmp"
	"slices"
)

// Relation says what two files have to do with each other. It is empty for unrelated files.
type Relation string

// The relations, from the closest.
const (
	// Identical files have the same bytes, which no fingerprint can tell.
	Identical Relation = "identical"
	// Same files are each all in the other, and differ only in size, format or quality.
	Same Relation = "same"
	// Edited means that most of one, or of its subject, is in the other.
	Edited Relation = "edited"
	// Shares means that they have something smaller in common, and each has content of its own.
	Shares Relation = "shares"
)

// IsCopy reports whether the relation makes one file a copy of the other.
func (r Relation) IsCopy() bool { return r == Identical || r == Same || r == Edited }

// CopyDistance parts the relations: an [Evidence.Distance] is at most this exactly if it is a copy's.
// Files that only share something are farther, and unrelated files are at [UnrelatedDistance].
const (
	CopyDistance      = 0.5
	UnrelatedDistance = 1.0
)

// Evidence is what a query and a stored item were found to have in common.
type Evidence struct {
	Relation Relation
	// Distance falls from 1 towards 0 as the evidence grows.
	Distance float64
	// Marks is the number of marks that agree.
	Marks int
	// Coverage is the share of the stored item that is in the query, and QueryCoverage the reverse.
	Coverage, QueryCoverage float64
	// Region is the shared part of a stored picture, and QueryRegion that of the query. Their
	// corners answer to each other in order. Both are zero for a sound or a private query.
	Region, QueryRegion Region
	// Segments has every shared stretch of a recording, in order of QueryStart.
	Segments []Segment
	// Strongest is the one of them in which most marks agree.
	Strongest Segment
}

// Region is four corners, each an x and a y as fractions of the upright picture.
type Region [4][2]float64

// IsZero reports whether there is no region.
func (r Region) IsZero() bool { return r == Region{} }

// Segment is a stretch of a stored recording and the stretch of the query that it answers to, in seconds.
type Segment struct{ Start, End, QueryStart, QueryEnd float64 }

// CompareSegments orders segments by QueryStart, and then by Start.
func CompareSegments(a, b Segment) int {
	return cmp.Or(cmp.Compare(a.QueryStart, b.QueryStart), cmp.Compare(a.Start, b.Start))
}

func (s Segment) reversed() Segment {
	return Segment{Start: s.QueryStart, End: s.QueryEnd, QueryStart: s.Start, QueryEnd: s.End}
}

// Reversed returns the evidence as it reads with the query and the stored item changing places.
func (e Evidence) Reversed() Evidence {
	e.Coverage, e.QueryCoverage = e.QueryCoverage, e.Coverage
	e.Region, e.QueryRegion = e.QueryRegion, e.Region
	segments := e.Segments
	e.Segments = nil
	for _, s := range segments {
		e.Segments = append(e.Segments, s.reversed())
	}
	slices.SortStableFunc(e.Segments, CompareSegments)
	e.Strongest = e.Strongest.reversed()
	return e
}

// DistanceOf is the distance of a relation for which the given number of marks agree.
func DistanceOf(r Relation, marks int) float64 {
	const halfway = 20.0 // marks
	doubt := halfway / (halfway + float64(marks))
	switch r {
	case Identical:
		return 0
	case Same, Edited:
		return doubt / 2
	case Shares:
		return CopyDistance + doubt/2
	}
	return UnrelatedDistance
}
