package index

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/semblance/semblance/core/emd"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/vec"
)

// Sink takes the rows that a search cannot rule out.
type Sink[T any] interface {
	// Limit is the distance beyond which nothing is wanted. It never rises, and is
	// negative once the search should stop.
	Limit() float64
	// Admits reports whether a row with these bits can be wanted. If it admits no bits, it admits any.
	Admits(bits uint64) bool
	// Refine computes a row's distance.
	Refine(ref T)
}

// Guide is a [Sink] that can spare a search more work.
type Guide[T any] interface {
	// Warm reads several rows' memory at once, before they are refined one by one. In a
	// large collection, waiting for each in turn costs as much as its distance.
	Warm(refs []T)
	// LimitFor is the limit for one row. It is lower where another row of the same item is near.
	LimitFor(ref T) float64
}

// candidate is a row, or a block, with a lower bound.
type candidate struct {
	bound float32
	at    int32
}

// Scratch is memory that searches reuse. Its zero value is ready.
type Scratch struct {
	bounds               [vec.Block]float32
	gaps                 []float32 // from the query to each block; infinite once it is read
	near, fresh, pending []candidate
	admitsAll            bool
	warmth               int32 // keeps the compiler from dropping reads ahead
}

// search is the state of one pass over an index.
type search[T any] struct {
	Index[T]
	*Scratch
	sink  Sink[T]
	ahead *[warmed]T
	// threshold turns a limit into the unit of the bounds.
	threshold func(limit float64) float32
}

func (s search[T]) reach() float32 {
	if limit := s.sink.Limit(); limit >= 0 {
		return s.threshold(limit)
	}
	return -1
}

// admit adds the rows of a block whose bounds are within reach to list.
func (s search[T]) admit(list []candidate, at int, unbounded uint64, reach float32) []candidate {
	b := s.block(at)
	for rows := (vec.AtMost(&s.bounds, reach) | unbounded) & (1<<b.n - 1); rows != 0; rows &= rows - 1 {
		if i := bits.TrailingZeros64(rows); s.sink.Admits(b.bits[i]) {
			c := candidate{at: int32(at*vec.Block + i)}
			if unbounded>>i&1 == 0 {
				c.bound = s.bounds[i]
			}
			list = append(list, c)
		}
	}
	return list
}

// refine passes pending rows to the sink, best bound first. With a budget it stops
// after that many once there is a limit, since rows not yet seen may rule out the rest.
func (s search[T]) refine(budget int) {
	reach := s.reach()
	s.pending = slices.DeleteFunc(s.pending, func(c candidate) bool { return c.bound > reach })
	heapify(s.pending)
	for len(s.pending) > 0 && s.pending[0].bound <= reach && (budget > 0 || reach == math.MaxFloat32) {
		var next [warmed]candidate
		n := 0
		for ; n < warmed && len(s.pending) > 0; n++ {
			next[n], s.pending = pop(s.pending)
		}
		reach, budget = s.offer(next[:n], reach), budget-n
	}
}

// warmed is how many rows are read ahead.
const warmed = 8

// offer refines those of at most warmed rows that are still within reach, and returns the new reach.
func (s search[T]) offer(rows []candidate, reach float32) float32 {
	for i, c := range rows {
		s.ahead[i] = s.block(int(c.at) / vec.Block).refs[c.at%vec.Block]
	}
	guide, guided := s.sink.(Guide[T])
	if guided {
		guide.Warm(s.ahead[:len(rows)])
	}
	for i, c := range rows {
		if c.bound <= reach && (!guided || c.bound <= s.threshold(guide.LimitFor(s.ahead[i]))) {
			s.sink.Refine(s.ahead[i])
			reach = s.reach()
		}
	}
	return reach
}

// growth is how many times as many blocks each round of a search reads as the last.
const growth = 8

// Search offers the sink every row whose SQFD from q can be within its limit. The
// rows' projections are under q's basis. want is about how many results are wanted, or 0 for
// all within a limit that will not fall.
func (x Index[T]) Search(q *Query, want int, sink Sink[T], scratch *Scratch) {
	s := search[T]{x, scratch, sink, new([warmed]T), q.threshold}
	s.gaps, s.pending, s.admitsAll = vec.Resize(s.gaps, x.blocks()+vec.Block), s.pending[:0], sink.Admits(0)
	for at := 0; at < x.boxed; at += vec.Block {
		vec.BoxDistances((*[vec.Block]float32)(s.gaps[at:]), x.boxes[at*headCoordinates:], q.box[:])
	}
	s.gaps = s.gaps[:x.blocks()]
	clear(s.gaps[x.boxed:])

	// The nearest blocks come first, to bring the limit down.
	for count := growth; want > 0 && count*growth <= x.blocks() && count <= growth*growth*growth; count *= growth {
		for _, c := range s.nearestBlocks(count) {
			s.readHeads(q, int(c.at), s.reach())
		}
		s.readStages(q)
		s.refine(want + want/2)
	}
	want = cmp.Or(want, warmed)
	reach, waiting := s.reach(), 16*want
	for at := range s.gaps {
		if s.readHeads(q, at, reach); len(s.fresh) >= 256 {
			s.readStages(q)
			if reach == math.MaxFloat32 || len(s.pending) > 2*waiting {
				s.refine(want)
				waiting = max(len(s.pending), 16*want)
			}
			if reach = s.reach(); reach < 0 {
				return
			}
		}
	}
	s.readStages(q)
	s.refine(math.MaxInt)
}

// nearestBlocks returns the unread blocks with the lowest bounds, of those that
// have a box if any has.
func (s search[T]) nearestBlocks(count int) []candidate {
	boxes := s.gaps
	if s.boxed >= count {
		boxes = boxes[:s.boxed]
	}
	// The heap holds negated bounds, so that its top is the worst kept.
	s.near = slices.Grow(s.near[:0], count)[:count]
	for i := range s.near {
		s.near[i] = candidate{-boxes[i], int32(i)}
	}
	heapify(s.near)
	for i, bound := range boxes[count:] {
		if -bound > s.near[0].bound {
			s.near[0] = candidate{-bound, int32(count + i)}
			sift(s.near, 0)
		}
	}
	return s.near
}

func (s search[T]) readHeads(q *Query, at int, reach float32) {
	if s.gaps[at] > reach {
		return
	}
	s.gaps[at] = float32(math.Inf(1))
	if at < s.boxed && s.heads != nil {
		// Most blocks end here, with no need to read anything else of theirs.
		if vec.BlockDistances(&s.bounds, s.heads[at*headWords*vec.Block:], q.upper[:headWords], q.lower, reach) {
			for rows := vec.AtMost(&s.bounds, reach); rows != 0; rows &= rows - 1 {
				if i := bits.TrailingZeros64(rows); s.admitsAll || s.sink.Admits(s.full[at].bits[i]) {
					s.fresh = append(s.fresh, candidate{s.bounds[i], int32(at*vec.Block + i)})
				}
			}
		}
		return
	}
	b := s.block(at)
	if b.heads != nil && !vec.BlockDistances(&s.bounds, b.heads, q.upper[:headWords], q.lower, reach) && b.unprojected == 0 {
		return
	}
	s.fresh = s.admit(s.fresh, at, b.unprojected, reach)
}

// readStages lengthens the fresh rows' bounds, and makes pending what is left. It goes
// a stage at a time, and touches all its rows first, so that the reads from memory overlap.
func (s search[T]) readStages(q *Query) {
	reach, x, size := s.reach(), &s.Index, (len(q.upper)-headWords)*vec.Block
	for stage, end := 0, headWords; end < len(q.upper); stage, end = stage+1, end+stageWords {
		kept := 0
		var warmth int32
		for _, c := range s.fresh {
			if _, stages := x.projectionsOf(c.at, size); stages != nil {
				words := stages[(stage*vec.Block+int(c.at%vec.Block))*stageWords:][:stageWords]
				warmth += words[0] + words[stageWords-1]
			}
		}
		s.warmth += warmth
		for _, c := range s.fresh {
			if heads, stages := x.projectionsOf(c.at, size); stages != nil {
				i := int(c.at % vec.Block)
				at, last := (stage*vec.Block+i)*stageWords, heads[(headWords-1)*vec.Block+i]
				if stage > 0 {
					last = stages[at-(vec.Block-1)*stageWords-1]
				}
				// This stage holds what the last residual stood for.
				c.bound += q.stageDistance(end, stages[at:][:stageWords]) - q.residualGap(end, last)
			}
			if s.fresh[kept] = c; c.bound <= reach {
				kept++
			}
		}
		s.fresh = s.fresh[:kept]
	}
	s.pending, s.fresh = append(s.pending, s.fresh...), s.fresh[:0]
}

// projectionsOf returns the heads and stages, of some size, of a row's block, or nil if the row has none.
func (x *Index[T]) projectionsOf(row int32, size int) (heads, stages []int32) {
	at := int(row / vec.Block)
	if at < x.boxed && x.heads != nil {
		return x.heads[at*headWords*vec.Block:], x.stages[at*size:]
	} else if b := x.block(at); b.unprojected>>(row%vec.Block)&1 == 0 {
		return b.heads, b.stages
	}
	return nil, nil
}

// SearchEMD offers the sink every row whose EMD from the sketched query can be within
// its limit. The sketches are of signatures with the query's total weight.
func (x Index[T]) SearchEMD(q emd.Sketch, ground signature.Ground, want int, sink Sink[T], scratch *Scratch) {
	s := search[T]{x, scratch, sink, new([warmed]T), func(limit float64) float32 { return float32(min(limit, math.MaxFloat32)) }}
	s.pending, s.fresh = s.pending[:0], slices.Grow(s.fresh[:0], x.Len())
	for at := range x.blocks() {
		b := x.block(at)
		if b.sketches != nil {
			q.Bounds(&s.bounds, b.sketches, ground)
		}
		s.fresh = s.admit(s.fresh, at, b.unsketched, s.reach())
	}
	// The best sketches bring the limit down. Sketches say too little to be worth ordering the rest.
	cut := quantile(s.fresh, 16*want, &s.near)
	s.fresh = slices.DeleteFunc(s.fresh, func(c candidate) bool {
		if c.bound <= cut {
			s.pending = append(s.pending, c)
		}
		return c.bound <= cut
	})
	s.refine(math.MaxInt)
	reach, next := s.reach(), s.pending[:0]
	for _, c := range s.fresh {
		if c.bound <= reach {
			if next = append(next, c); len(next) == warmed {
				reach, next = s.offer(next, reach), next[:0]
			}
		}
	}
	s.offer(next, reach)
	s.fresh = s.fresh[:0]
}

// quantile returns a bound that about count of the candidates are within.
func quantile(all []candidate, count int, memory *[]candidate) float32 {
	sample, step := (*memory)[:0], 1+count/16
	for i := 0; i < len(all); i += step {
		sample = append(sample, all[i])
	}
	*memory = sample
	heapify(sample)
	top := candidate{}
	for ; count > 0 && len(sample) > 0; count -= step {
		top, sample = pop(sample)
	}
	return top.bound
}
