// Package quality scores how well a distance ranks labelled items.
package quality

import (
	"cmp"
	"slices"
)

// Score is the quality of a ranking, averaged over the queries that have a group mate.
type Score struct {
	Queries int
	// MAP is mean average precision.
	MAP float64
	// PrecisionAt10 is the share of mates among the first ten, and First that of
	// queries whose nearest item is a mate.
	PrecisionAt10, First float64
}

// Of scores one query, given its distance to every item. An item ranks behind the
// strangers that it ties with, so that a distance earns nothing by being constant.
func Of(query int, distances []float64, groups []int) (s Score) {
	mate := func(i int) int {
		if groups[i] == groups[query] {
			return 1
		}
		return 0
	}
	order := make([]int, 0, len(groups))
	for i := range groups {
		if i != query {
			order = append(order, i)
		}
	}
	slices.SortFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(distances[a], distances[b]), mate(a)-mate(b))
	})
	var found float64
	for rank, i := range order {
		if mate(i) == 1 {
			found++
			s.MAP += found / float64(rank+1)
			if rank < 10 {
				s.PrecisionAt10 += 0.1
			}
		}
	}
	if found == 0 {
		return Score{}
	}
	s.Queries = 1
	s.MAP /= found
	s.First = float64(mate(order[0]))
	return s
}

// Mean combines scores.
func Mean(scores []Score) (m Score) {
	for _, s := range scores {
		m.Queries += s.Queries
	}
	for _, s := range scores {
		if s.Queries > 0 {
			share := float64(s.Queries) / float64(m.Queries)
			m.MAP += share * s.MAP
			m.PrecisionAt10 += share * s.PrecisionAt10
			m.First += share * s.First
		}
	}
	return m
}
