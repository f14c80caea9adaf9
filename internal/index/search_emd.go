package index

import (
	"math"
	"slices"

	"github.com/semblance/semblance/core/emd"
	"github.com/semblance/semblance/core/signature"
)

// SearchEMD offers the sink every row whose EMD from the sketched query can be within
// its limit. The sketches are of signatures with the query's total weight.
func (x Index[T]) SearchEMD(q emd.Sketch, ground signature.Ground, want int, sink Sink[T], scratch *Scratch) {
	s := newSearch(x, sink, scratch, func(limit float64) float32 { return float32(min(limit, unlimited)) })
	s.survivors = slices.Grow(s.survivors, s.Len())
	for number := range s.blockCount() {
		b := s.block(number)
		if b.sketches != nil {
			q.Bounds(&s.bounds, b.sketches, ground)
		}
		s.keepSurvivors(number, b.unsketched, s.reach())
	}

	// The best sketches bring the limit down.
	cut := s.boundOfBest(pendingPerResult * want)
	others := s.survivors[:0]
	for _, c := range s.survivors {
		if c.bound <= cut {
			s.pending = append(s.pending, c)
		} else {
			others = append(others, c)
		}
	}
	s.refineBest(math.MaxInt)

	// Sketches say too little to be worth ordering the rest.
	s.refineAll(others)
}

// boundOfBest returns a bound that about count of the survivors are within, judging by a sample.
func (s *search[T]) boundOfBest(count int) (bound float32) {
	step := 1 + count/16
	s.chosen = s.chosen[:0]
	for i := 0; i < len(s.survivors); i += step {
		s.chosen = append(s.chosen, s.survivors[i])
	}
	s.chosen.init()
	for ; count > 0 && len(s.chosen) > 0; count -= step {
		bound = s.chosen.pop().bound
	}
	return bound
}
