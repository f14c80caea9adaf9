package index

import (
	"cmp"
	"math"
	"slices"

	"github.com/semblance/semblance/core/sqfd"
	"github.com/semblance/semblance/internal/vec"
)

// Query is a projected query. It is not safe for concurrent use.
//
// Beside the bounds of the whole query X, it has those of some tails. A tail T is what is left of
// X without its heaviest points H. For any signature Y,
//
//	SQFD(X,Y)² = ⟨X,X⟩ − ⟨T,T⟩ − 2⟨H,Y⟩ + SQFD(T,Y)²
//
// and the bound on the last term is tighter than that on the whole, since T has a smaller residual.
// So most rows can be given up after a part of their distance has been computed.
type Query struct {
	*probe
	basis *Basis
	// points has the heaviest first, if there are tails.
	points vec.Points
	tails  []tail

	other  vec.Points
	values vec.Field
}

type tail struct {
	*probe
	// start is the number of its first point.
	start int
}

// fewestForTails is the number of points below which a whole distance costs little more than a bound.
const fewestForTails = 16

// Query projects a query. It returns nil if no bound can be given for it.
func (p *Projector) Query(s sqfd.Prepared) *Query {
	q := &Query{basis: p.basis}
	q.points.Load(s.Packed)
	var starts []int
	// The minus kernel gives no distance between a tail and a heavier signature.
	if s.Len() >= fewestForTails && p.basis.kernel.Kind != sqfd.Minus {
		putHeaviestFirst(&q.points)
		starts = tailStarts(s.Len())
		p.measureTails(&q.points, starts)
		p.slots[0].self = s.Self
	} else {
		p.measure(s)
	}
	q.probe = p.probe(0)
	if q.probe == nil {
		return nil
	}
	for slot := 1; slot < len(starts); slot++ {
		if probe := p.probe(slot); probe != nil {
			q.tails = append(q.tails, tail{probe, starts[slot]})
		}
	}
	return q
}

// tailStarts returns the first point of the whole and of each tail. The kernels take points in fours.
func tailStarts(points int) []int {
	starts := []int{0}
	for _, twelfths := range []int{2, 4, 8} {
		fours := (points*twelfths + 24) / 48
		starts = append(starts, max(4*fours, starts[len(starts)-1]+4))
	}
	return starts
}

func putHeaviestFirst(points *vec.Points) {
	order := make([]int, points.N)
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(points.Weights[j], points.Weights[i]) })
	points.Reorder(order)
}

// measureTails fills a slot for the points from each start on.
func (p *Projector) measureTails(points *vec.Points, starts []int) {
	b := p.basis
	end := points.N
	// own is the field of the tail so far at the signature's own points, and weights has only those of the tail.
	own := make([]float32, points.Stride)
	weights := make([]float32, points.Stride)
	for slot, start := range slices.Backward(starts) {
		field := p.slotField(slot)
		copy(field, b.field(&p.values, points, start, end, &b.landmarks))
		if end < points.N {
			vec.Map(vec.Add, field, field, p.slotField(slot+1))
		}
		vec.Map(vec.Add, own, own, b.field(&p.values, points, start, end, points))
		copy(weights[start:end], points.Weights[start:])
		p.slots[slot].self = float64(vec.Dot(own, weights))
		p.slots[slot].shift = 0
		end = start
	}
	p.applyDirections(len(starts))
}

// Product returns ⟨query, s⟩ in float32, as [sqfd.Workspace.Product] does, unless it finds on the way that
// their SQFD exceeds limit. The projection is that of s.
func (q *Query) Product(s sqfd.Prepared, projection Projection, limit float64) (product float32, near bool) {
	q.other.Load(s.Packed)
	// This covers the rounding of the product so far and of ⟨T,T⟩, and what underflow can hide.
	margin := 4*sqfd.Margin(s.Dims(), max(s.Len(), q.points.N))*(q.self+s.Self) + 1e-30
	done := 0
	for _, t := range q.tails {
		product += q.productOfPart(done, t.start)
		done = t.start
		squaredLimit := limit*limit + margin - (q.self - t.self - 2*float64(product))
		if squaredLimit < 0 || t.Excludes(projection, math.Sqrt(squaredLimit)) {
			return 0, false
		}
	}
	return product + q.productOfPart(done, q.points.N), true
}

// productOfPart is that of some points of the query with the other signature.
func (q *Query) productOfPart(start, end int) float32 {
	return vec.Dot(q.basis.field(&q.values, &q.points, start, end, &q.other), q.other.Weights)
}
