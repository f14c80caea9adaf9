package evidence

import (
	"cmp"
	"context"
	"slices"

	"github.com/semblance/semblance/core/fingerprint"
)

// Posting says that an item holds a word.
type Posting struct {
	// Key is the back end's own number for the item.
	Key uint64
	// Second is when a recording holds the word. It is 0 for a picture.
	Second uint32
}

// Source is a back end. It calls visit from one goroutine at a time.
type Source interface {
	// Postings visits each posting of the words once, in any order and any batches. The words are
	// sorted, and visit is given a word's place among them. It does not keep the slice.
	Postings(ctx context.Context, words []uint32, visit func(word int, postings []Posting)) error
	// Fingerprints visits the items with the given keys, in any order. It leaves out those that
	// have been removed, or that the search's filter rejects.
	Fingerprints(ctx context.Context, keys []uint64, visit func(key uint64, id string, f fingerprint.Fingerprint)) error
}

// Limits says which results a search wants.
type Limits struct {
	// N is the most results, or 0 for no limit.
	N int
	// Radius is the greatest distance: [fingerprint.CopyDistance] for copies alone, and
	// [fingerprint.UnrelatedDistance] for all that is related.
	Radius float64
	// Any says that one result will do, and that it need not be the nearest.
	Any bool
}

// Result is an item that is related to the query.
type Result struct {
	Key uint64
	ID  string
	fingerprint.Evidence
}

const (
	// patience is how many candidates may turn out not to be copies before a search gives up on the
	// less promising rest. It bounds the work when very many items share a template with the query.
	patience = 2000
	// Candidates are fetched in batches that double from the first size to the last.
	firstBatch, lastBatch = 4, 256
)

// Search returns the items that are related to a query, in order of distance and then of ID.
func Search(ctx context.Context, source Source, q *Query, limits Limits) ([]Result, error) {
	s := search{query: q, limits: limits}
	if err := s.run(ctx, source); err != nil {
		return nil, err
	}
	return s.results, nil
}

type search struct {
	query   *Query
	limits  Limits
	results []Result
	// disappointments counts the candidates that were not copies.
	disappointments int
}

func (s *search) run(ctx context.Context, source Source) error {
	votes := s.query.newTally()
	if err := source.Postings(ctx, s.query.probes(), votes.add); err != nil {
		return err
	}
	waiting := votes.candidates()
	slices.SortFunc(waiting, mostPromisingFirst)
	for size := firstBatch; len(waiting) > 0 && !s.answered(); size = min(2*size, lastBatch) {
		if err := ctx.Err(); err != nil {
			return err
		}
		var keys []uint64
		keys, waiting = s.nextBatch(waiting, size)
		if len(keys) == 0 {
			break
		}
		err := source.Fingerprints(ctx, keys, func(key uint64, id string, f fingerprint.Fingerprint) {
			if !s.answered() && ctx.Err() == nil {
				s.consider(Result{Key: key, ID: id, Evidence: s.query.compare(f)})
			}
		})
		if err != nil {
			return err
		}
		s.keepNearest()
	}
	return ctx.Err()
}

func (s *search) answered() bool { return s.limits.Any && len(s.results) > 0 }

// nextBatch takes the next candidates that could be among the results.
func (s *search) nextBatch(waiting []candidate, size int) (keys []uint64, rest []candidate) {
	limit := patience
	if m, ok := s.query.matcher.(impatient); ok {
		limit = m.patience()
	}
	if s.disappointments >= limit {
		return nil, nil
	}
	reach := s.limits.Radius
	if s.limits.N > 0 && len(s.results) == s.limits.N {
		reach = s.results[s.limits.N-1].Distance
	}
	for len(waiting) > 0 && len(keys) < size {
		if waiting[0].nearest <= reach {
			keys = append(keys, waiting[0].key)
		}
		waiting = waiting[1:]
	}
	return keys, waiting
}

func (s *search) consider(r Result) {
	wanted := r.Relation != "" && r.Distance <= s.limits.Radius
	if wanted {
		s.results = append(s.results, r)
	}
	// A result that the caller still has room for is no disappointment.
	hasRoom := s.limits.N == 0 || len(s.results) <= s.limits.N
	isUseful := r.Relation.IsCopy() || wanted && hasRoom
	if !isUseful {
		s.disappointments++
	}
}

func (s *search) keepNearest() {
	slices.SortFunc(s.results, func(a, b Result) int {
		return cmp.Or(cmp.Compare(a.Distance, b.Distance), cmp.Compare(a.ID, b.ID))
	})
	if s.limits.N > 0 {
		s.results = s.results[:min(len(s.results), s.limits.N)]
	}
}
