package index

import (
	"math"
	"math/bits"
	"slices"

	"github.com/semblance/semblance/internal/vec"
)

// Sink takes the rows that a search cannot rule out.
type Sink[T any] interface {
	// Limit is the distance beyond which nothing is wanted. It never rises, and is
	// negative once the search should stop.
	Limit() float64
	// Admits reports whether a row can be wanted, from its number and its bits.
	Admits(row int, bits uint64) bool
	// AdmitsAll says that Admits need not be asked.
	AdmitsAll() bool
	// Refine computes a row's distance. In a search by SQFD it is lent the row's projection, if there is one.
	Refine(ref T, projection Projection)
}

// Guide is a [Sink] that can spare a search more work.
type Guide[T any] interface {
	// Warm reads several rows' memory at once, before they are refined one by one. In a
	// large collection, waiting for each in turn costs as much as its distance.
	Warm(refs []T)
	// LimitFor is the limit for one row. It is lower where another row of the same item is near.
	LimitFor(ref T) float64
}

// Scratch is memory that searches reuse. Its zero value is ready.
type Scratch struct {
	// bounds holds those of the block that was read last.
	bounds [vec.Block]float32
	// boxBounds holds one for each block. It is infinite once the block has been read.
	boxBounds []float32
	// survivors have passed a first bound, and pending rows wait only to be refined.
	survivors []candidate
	pending   heap
	chosen    heap
	// projections holds those of the rows that are being offered.
	projections [rowsPerOffer]Projection
	// prefetched sums words that are read only to bring them into the cache, which keeps the
	// compiler from dropping those reads.
	prefetched int32
}

// rowsPerOffer is how many rows are read ahead, and then refined.
const rowsPerOffer = 8

// unlimited is the reach of a sink that has no limit yet.
const unlimited = math.MaxFloat32

// search is the state of one pass over an index, by either distance.
type search[T any] struct {
	Index[T]
	*Scratch
	sink             Sink[T]
	admitsAll        bool
	offered          [rowsPerOffer]T
	lendsProjections bool
	// toReach turns a limit into the unit of the bounds.
	toReach func(limit float64) float32
}

func newSearch[T any](x Index[T], sink Sink[T], scratch *Scratch, toReach func(float64) float32) *search[T] {
	scratch.survivors = scratch.survivors[:0]
	scratch.pending = scratch.pending[:0]
	return &search[T]{Index: x, Scratch: scratch, sink: sink, admitsAll: sink.AdmitsAll(), toReach: toReach}
}

// reach is the greatest bound that a wanted row can have. It is negative once the search should stop.
func (s *search[T]) reach() float32 {
	if limit := s.sink.Limit(); limit >= 0 {
		return s.toReach(limit)
	}
	return -1
}

// keepSurvivors takes the rows of a block whose bounds are within reach, and those that have a
// bit in unbounded.
func (s *search[T]) keepSurvivors(number int, unbounded uint64, reach float32) {
	b := s.block(number)
	present := uint64(1)<<len(b.refs) - 1
	for rows := (vec.AtMost(&s.bounds, reach) | unbounded) & present; rows != 0; rows &= rows - 1 {
		i := bits.TrailingZeros64(rows)
		row := number*vec.Block + i
		if !s.admitsAll && !s.sink.Admits(row, b.bits[i]) {
			continue
		}
		c := candidate{number: int32(row)}
		if unbounded>>i&1 == 0 {
			c.bound, c.rank = s.bounds[i], s.bounds[i]
		}
		s.survivors = append(s.survivors, c)
	}
}

// refineBest passes the best ranked of the pending rows to the sink, to bring the limit down. Once there
// is a limit, it stops after a budget of rows, since rows not yet seen may rule out the rest.
func (s *search[T]) refineBest(budget int) {
	reach := s.reach()
	s.pending = slices.DeleteFunc(s.pending, func(c candidate) bool { return c.bound > reach })
	s.pending.init()
	for len(s.pending) > 0 && (budget > 0 || reach == unlimited) {
		var memory [rowsPerOffer]candidate
		next := memory[:min(rowsPerOffer, len(s.pending))]
		for i := range next {
			next[i] = s.pending.pop()
		}
		reach = s.offer(next, reach)
		budget -= len(next)
	}
}

// refineAll passes on the rows that are within reach, in the order in which they stand.
func (s *search[T]) refineAll(rows []candidate) {
	reach := s.reach()
	next := make([]candidate, 0, rowsPerOffer)
	for _, c := range rows {
		if c.bound <= reach {
			next = append(next, c)
		}
		if len(next) == rowsPerOffer {
			reach = s.offer(next, reach)
			next = next[:0]
		}
	}
	s.offer(next, reach)
}

// offer refines those of at most rowsPerOffer rows that are still within reach, and returns the new reach.
func (s *search[T]) offer(rows []candidate, reach float32) float32 {
	refs := s.offered[:len(rows)]
	for k, c := range rows {
		b, i := s.locate(int(c.number))
		refs[k] = b.refs[i]
		s.projections[k] = s.projections[k][:0]
		if s.lendsProjections && b.hasProjection(i) {
			s.projections[k] = b.appendProjection(s.projections[k], i)
		}
	}
	guide, guided := s.sink.(Guide[T])
	if guided {
		guide.Warm(refs)
	}
	for k, c := range rows {
		if c.bound > reach || guided && c.bound > s.toReach(guide.LimitFor(refs[k])) {
			continue
		}
		s.sink.Refine(refs[k], s.projections[k])
		reach = s.reach()
	}
	return reach
}
