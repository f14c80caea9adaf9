package index

import (
	"cmp"
	"math"

	"github.com/semblance/semblance/internal/vec"
)

const (
	// Each round of nearest blocks reads roundGrowth times as many as the last.
	roundGrowth  = 8
	largestRound = roundGrowth * roundGrowth * roundGrowth
	// rowsPerBatch is how many rows have their stages read together.
	rowsPerBatch = 256
	// pendingPerResult is how many rows are worth putting in order, for each result that is wanted.
	pendingPerResult = 16
)

// Search offers the sink every row whose SQFD from q can be within its limit. The
// rows' projections are under q's basis. want is about how many results are wanted, or 0 for
// all within a limit that will not fall.
func (x Index[T]) Search(q *Query, want int, sink Sink[T], scratch *Scratch) {
	s := newSearch(x, sink, scratch, q.reach)
	s.lendsProjections = true
	s.boundBoxes(q.probe)
	if want > 0 {
		s.readNearestBlocks(q.probe, want)
	}
	s.readOtherBlocks(q.probe, cmp.Or(want, rowsPerOffer))
}

// boundBoxes gives each block a bound, which is 0 if it has no box.
func (s *search[T]) boundBoxes(q *probe) {
	s.boxBounds = vec.Resize(s.boxBounds, s.blockCount()+vec.Block)
	for first := 0; first < s.boxed; first += vec.Block {
		vec.BoxDistances((*[vec.Block]float32)(s.boxBounds[first:]), s.boxGroup(first), q.head[:])
	}
	s.boxBounds = s.boxBounds[:s.blockCount()]
	clear(s.boxBounds[s.boxed:])
}

// readNearestBlocks brings the limit down, by reading a small share of the blocks.
func (s *search[T]) readNearestBlocks(q *probe, want int) {
	for count := roundGrowth; count <= min(largestRound, s.blockCount()/roundGrowth); count *= roundGrowth {
		for _, c := range s.nearestBlocks(count) {
			s.boundHeads(q, int(c.number), s.reach())
		}
		s.boundStages(q)
		s.refineBest(want + want/2)
	}
}

// nearestBlocks returns the unread blocks with the lowest bounds, of those that have a box if enough have.
func (s *search[T]) nearestBlocks(count int) []candidate {
	bounds := s.boxBounds
	if s.boxed >= count {
		bounds = bounds[:s.boxed]
	}
	nearest := s.chosen[:0]
	cut := float32(math.Inf(1))
	for number, bound := range bounds {
		if bound < cut {
			nearest = append(nearest, candidate{bound: bound, number: int32(number)})
		}
		if len(nearest) > 4*count {
			nearest = lowest(nearest, count)
			cut = nearest[count-1].bound
		}
	}
	s.chosen = nearest
	return lowest(nearest, count)
}

// readOtherBlocks goes through the rest in order. It refines a few rows whenever the pending
// ones have doubled, and the others at the end, when the limit is lowest.
func (s *search[T]) readOtherBlocks(q *probe, want int) {
	reach := s.reach()
	pendingBefore := 0
	for number := range s.boxBounds {
		s.boundHeads(q, number, reach)
		if len(s.survivors) < rowsPerBatch {
			continue
		}
		s.boundStages(q)
		if reach == unlimited || len(s.pending) > 2*max(pendingBefore, pendingPerResult*want) {
			s.refineBest(want)
			pendingBefore = len(s.pending)
		}
		reach = s.reach()
		if reach < 0 {
			return
		}
	}
	s.boundStages(q)
	s.refineBest(3 * want)
	s.refineAll(s.pending)
}

// boundHeads adds the rows of an unread block whose heads are within reach to the survivors.
func (s *search[T]) boundHeads(q *probe, number int, reach float32) {
	if s.boxBounds[number] > reach {
		return
	}
	s.boxBounds[number] = float32(math.Inf(1))
	b := s.block(number)
	anyNear := b.heads != nil && vec.BlockDistances(&s.bounds, b.heads, q.upper[:], q.lower[:], reach)
	if anyNear || b.unprojected != 0 {
		s.keepSurvivors(number, b.unprojected, reach)
	}
}

// boundStages lengthens the survivors' bounds a stage at a time, and makes pending those that are left.
func (s *search[T]) boundStages(q *probe) {
	reach := s.reach()
	for stage := range q.stages {
		s.addStage(q, stage, reach)
	}
	for _, c := range s.survivors {
		if b, i := s.locate(int(c.number)); b.hasProjection(i) {
			c.rank = c.bound + q.likelyExcess(b.wordBefore(len(q.stages), i))
		}
		s.pending = append(s.pending, c)
	}
	s.survivors = s.survivors[:0]
}

// addStage lengthens the survivors' bounds by a stage, and drops those that are then beyond reach.
func (s *search[T]) addStage(q *probe, stage int, reach float32) {
	s.prefetchStage(stage)
	kept := 0
	for _, c := range s.survivors {
		if b, i := s.locate(int(c.number)); b.hasProjection(i) {
			c.bound += q.stageGain(stage, b.stage(stage, i), b.wordBefore(stage, i))
		}
		// Writing every row leaves no branch to be mispredicted.
		s.survivors[kept] = c
		if c.bound <= reach {
			kept++
		}
	}
	s.survivors = s.survivors[:kept]
}

// prefetchStage touches a stage of every survivor, so that the reads from memory overlap.
func (s *search[T]) prefetchStage(stage int) {
	var sum int32
	for _, c := range s.survivors {
		if b, i := s.locate(int(c.number)); b.hasProjection(i) {
			words := b.stage(stage, i)
			sum += words[0] + words[stageWords-1]
		}
	}
	s.prefetched += sum
}
