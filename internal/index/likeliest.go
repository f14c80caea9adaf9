package index

import (
	"math"
	"slices"

	"github.com/semblance/semblance/internal/vec"
)

// A search for the likeliest rows is a funnel. For each row that it is to give, it reads so many of
// the nearest blocks, keeps so many heads, and keeps so many rows after each stage but the last.
const blocksPerRow, headsPerRow, stagedPerRow = 16, 12, 3

// headCosine is [likelyCosine] for the larger residuals that heads leave.
const headCosine = 0.6

// SearchLikeliest offers the sink the count rows whose estimated SQFD from q is least, and any that
// have no projection. It is much quicker than [Index.Search], and may miss a row.
func (x Index[T]) SearchLikeliest(q *Query, count int, sink Sink[T], scratch *Scratch) {
	s := newSearch(x, sink, scratch, q.reach)
	s.lendsProjections = true
	count = min(count, x.Len())
	estimator := q.estimator()

	s.keepLikeliestHeads(estimator, count)
	for stage := range estimator.stages {
		s.addStage(estimator, stage, unlimited)
		if stage < len(estimator.stages)-1 {
			s.survivors = lowest(s.survivors, stagedPerRow*count)
		}
	}
	for _, c := range lowest(s.survivors, count) {
		// An estimate is no bound, so it rules nothing out.
		s.pending = append(s.pending, candidate{rank: c.bound, number: c.number})
	}
	s.refineBest(math.MaxInt)
}

// keepLikeliestHeads fills the survivors, and makes pending the rows that have no projection.
func (s *search[T]) keepLikeliestHeads(estimator *probe, count int) {
	s.boundBoxes(estimator)
	reach := float32(unlimited)
	read := func(number int) {
		before := len(s.survivors)
		s.boundHeads(estimator, number, reach)
		if s.block(number).unprojected != 0 {
			s.setAsideUnprojected(before)
		}
		if len(s.survivors) >= 2*headsPerRow*count {
			s.survivors = lowest(s.survivors, headsPerRow*count)
			reach = s.survivors[len(s.survivors)-1].bound
		}
	}
	// The very nearest go first, to bring the reach down.
	for _, blocks := range []int{count, blocksPerRow * count} {
		for _, c := range s.nearestBlocks(max(1, min(blocks, s.boxed))) {
			read(int(c.number))
		}
	}
	// A filter may admit few rows of the nearest blocks, so then all are read.
	first := s.boxed
	if !s.admitsAll {
		first = 0
	}
	for number := first; number < s.blockCount(); number++ {
		read(number)
	}
	s.survivors = lowest(s.survivors, headsPerRow*count)
}

func (s *search[T]) setAsideUnprojected(from int) {
	projected := slices.DeleteFunc(s.survivors[from:], func(c candidate) bool {
		b, i := s.locate(int(c.number))
		if !b.hasProjection(i) {
			s.pending = append(s.pending, c)
		}
		return !b.hasProjection(i)
	})
	s.survivors = s.survivors[:from+len(projected)]
}

// estimator returns a probe whose bounds rank rows by their likely distances. If residuals of lengths r
// and s meet at a cosine c, they add r² + s² − 2crs, which is (cr − s)² and a part that no row changes.
func (q *probe) estimator() *probe {
	e := *q
	e.head[HeadLength-1] *= headCosine
	e.lower[headWords-1] = e.head[HeadLength-1]
	e.stages = slices.Clone(q.stages)
	for k := range e.stages {
		const last = stageLength - 1
		stage := &e.stages[k]
		stage.bytes[last] = (likelyCosine*stage.residual - stage.lowestResidual) / stage.steps[last]
	}
	return &e
}

// Guess returns the head whose nearest heads are likeliest to be those of the signatures nearest to p's.
func (p Projection) Guess() Projection {
	guess := slices.Clone(p[:headWords])
	residual := headCosine * float32(p.HeadCoordinate(HeadLength-1))
	guess[headWords-1] = vec.Pair(p.HeadCoordinate(HeadLength-2), int16(residual))
	return guess
}
