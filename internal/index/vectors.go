package index

import (
	"math"
	"slices"

	"github.com/semblance/semblance/core/sqfd"
	"github.com/semblance/semblance/internal/vec"
)

// Vectors is a projection for a vector database. The Euclidean distance between two heads,
// or two wholes, bounds the SQFD. Coordinates are whole numbers that a 16-bit float holds,
// and the last of each vector is its residual.
type Vectors struct{ Head, Whole []float32 }

// halfError is the most that a 16-bit float's 11 bits change a number, as a share of it.
const halfError = 1.0 / (1 << 11)

// roundToHalf drops the 13 bits that a float32 has and a 16-bit float has not.
func roundToHalf(x int16) float32 {
	return math.Float32frombits((math.Float32bits(float32(x)) + 1<<12) &^ (1<<13 - 1))
}

// WholeLength is the number of coordinates in the whole of a [Vectors].
func (b *Basis) WholeLength() int { return b.directionCount() + 1 }

// Vectors projects a signature on a basis from [TrainVectors]. The result is zero for a signature
// too large for the basis, which no bound may then exclude.
func (p *Projector) Vectors(s sqfd.Prepared) Vectors {
	v, _ := p.vectors(s)
	return v
}

func (p *Projector) vectors(s sqfd.Prepared) (v Vectors, self float64) {
	p.measure(s)
	rest, ok := p.place(0)
	v = Vectors{Head: make([]float32, HeadLength), Whole: make([]float32, p.basis.WholeLength())}
	for d, x := range p.head {
		v.Head[d] = roundToHalf(x)
	}
	copy(v.Whole, v.Head[:headDirections])
	last := len(v.Whole) - 1
	for d := headDirections; d < last; d++ {
		v.Whole[d] = roundToHalf(toInt16(rest.takeCoordinate()))
	}
	v.Whole[last] = roundToHalf(toInt16(rest.residual()))
	if !ok || !rest.finite() {
		return Vectors{}, 0
	}
	return v, rest.self
}

// VectorQuery is a query for a vector database.
type VectorQuery struct {
	Vectors
	tolerance tolerance
	length    float64
}

// VectorQuery projects a query. It returns nil if no bound can be given for it.
func (p *Projector) VectorQuery(s sqfd.Prepared) *VectorQuery {
	v, self := p.vectors(s)
	if v.Head == nil {
		return nil
	}
	length := math.Sqrt(max(squaredLength(v.Head), squaredLength(v.Whole)))
	return &VectorQuery{v, p.basis.tolerance(self, len(v.Whole)), length}
}

// Reach is the distance between vectors, as float32 arithmetic gives it, beyond which the
// SQFD exceeds limit. It may be infinite.
func (q *VectorQuery) Reach(limit float64) float64 {
	squared := q.tolerance.reach(limit)
	if squared == unlimited {
		return math.Inf(1)
	}
	// A vector within reach of the query is at most that much longer than it.
	reach := math.Sqrt(float64(squared)) / vec.Step
	return (reach + halfError*(2*q.length+reach)) * (1 + 1e-4)
}

// Guess returns the vector whose nearest wholes are likeliest to be those of the nearest signatures.
func (q *VectorQuery) Guess() []float32 {
	guess := slices.Clone(q.Whole)
	guess[len(guess)-1] *= likelyCosine
	return guess
}

// Gap is the distance to another whole.
func (q *VectorQuery) Gap(whole []float32) float64 {
	var sum float32
	for d, x := range q.Whole[:len(whole)] {
		sum += (x - whole[d]) * (x - whole[d])
	}
	return math.Sqrt(float64(sum))
}

func squaredLength(v []float32) (sum float64) {
	for _, x := range v {
		sum += float64(x) * float64(x)
	}
	return sum
}

// Heads is a list of heads that others are measured against. It never changes.
type Heads struct {
	// points has one dimension more than a head, which holds its squared length.
	points         vec.Points
	longestSquared float64
}

// NewHeads copies heads that follow each other.
func NewHeads(all []float32) *Heads {
	h := new(Heads)
	h.points.Reset(len(all)/HeadLength, HeadLength+1)
	for i := range h.Len() {
		head := all[i*HeadLength:][:HeadLength]
		h.points.SetPoint(i, head)
		h.points.Row(HeadLength)[i] = float32(squaredLength(head))
		h.longestSquared = max(h.longestSquared, squaredLength(head))
	}
	return h
}

// Len is the number of heads.
func (h *Heads) Len() int { return h.points.N }

func (h *Heads) at(i int) []float32 { return h.points.AppendPoint(nil, i)[:HeadLength] }

// SquaredGaps returns a lower bound on the squared distance from head to each of h, in the
// memory of into. Each is short by at most twice the rounding error.
func (h *Heads) SquaredGaps(into, head []float32) []float32 {
	// |x − y|² = |x|² − 2x·y + |y|²
	factors := [HeadLength + 1]float32{HeadLength: 1}
	vec.Affine(factors[:HeadLength], head, -2, 0)
	squared := squaredLength(head)
	into = vec.Resize(into, h.points.Stride)
	vec.Combine(into, h.points.Coords, factors[:], float32(squared-h.roundingError(squared)))
	return into[:h.Len()]
}

// roundingError is the most that float32 changes a squared distance from a head of some squared length.
func (h *Heads) roundingError(squaredLength float64) float64 {
	return 1e-5 * (squaredLength + h.longestSquared)
}
