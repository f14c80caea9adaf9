package index

import (
	"math"
	"slices"

	"github.com/semblance/semblance/core/sqfd"
	"github.com/semblance/semblance/internal/vec"
)

// HeadLength is the number of coordinates in the head of a [Vectors].
const HeadLength = headCoordinates

// Vectors is a projection for a vector database. The Euclidean distance between two heads,
// or two wholes, bounds the SQFD. Coordinates are whole numbers that a 16-bit float holds,
// and the last of each vector is the length of all that the others leave out.
type Vectors struct{ Head, Whole []float32 }

// halfError is the most that a 16-bit float's 11 bits change a number, as a share of it.
const halfError = 1.0 / (1 << 11)

func roundToHalf(x int16) float32 {
	return math.Float32frombits((math.Float32bits(float32(x)) + 1<<12) &^ (1<<13 - 1))
}

// Vectors converts a projection that is not nil.
func (p Projection) Vectors() (v Vectors) {
	v.Whole = make([]float32, 0, 2*len(p))
	for i, word := range p {
		v.Whole = append(v.Whole, roundToHalf(int16(word>>16)), roundToHalf(int16(word)))
		if i+1 == headWords {
			v.Head = slices.Clone(v.Whole)
		}
		if (i+1-headWords)%stageWords == 0 && i+1 < len(p) {
			v.Whole = v.Whole[:len(v.Whole)-1] // the next stage holds what this residual stood for
		}
	}
	return v
}

// WholeLength is the number of coordinates in the whole of a [Vectors].
func (b *Basis) WholeLength() int { return directionsFor(b.stages()) + 1 }

// VectorQuery is a query for a vector database.
type VectorQuery struct {
	Vectors
	query  *Query
	length float64
}

// VectorQuery projects a query. It returns nil if no bound can be given for it.
func (p *Projector) VectorQuery(s sqfd.Prepared) *VectorQuery {
	q := p.Query(s)
	if q == nil {
		return nil
	}
	v := p.Project(s).Vectors()
	return &VectorQuery{v, q, math.Sqrt(max(squaredLength(v.Head), squaredLength(v.Whole)))}
}

// Reach is the distance between vectors, as float32 arithmetic gives it, beyond which the
// SQFD exceeds limit. It may be infinite.
func (q *VectorQuery) Reach(limit float64) float64 {
	threshold := q.query.threshold(limit)
	if threshold == math.MaxFloat32 {
		return math.Inf(1)
	}
	// A vector within reach of the query is at most that much longer than it.
	reach := math.Sqrt(float64(threshold)) / vec.Step
	return (reach + halfError*(2*q.length+reach)) * (1 + 1e-4)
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
	n int
	// rows holds a run for each coordinate, and then one of squared lengths.
	rows    []float32
	longest float64
}

// NewHeads copies heads that follow each other.
func NewHeads(all []float32) *Heads {
	h := &Heads{n: len(all) / HeadLength}
	stride := vec.Padded(h.n)
	h.rows = make([]float32, (HeadLength+1)*stride)
	for i := range h.n {
		head := all[i*HeadLength:][:HeadLength]
		for d, x := range head {
			h.rows[d*stride+i] = x
		}
		h.rows[HeadLength*stride+i], h.longest = float32(squaredLength(head)), max(h.longest, squaredLength(head))
	}
	return h
}

// Len is the number of heads.
func (h *Heads) Len() int { return h.n }

// SquaredGaps returns a lower bound on the squared distance from head to each of h, in the
// memory of into. Each is short by at most twice the blur.
func (h *Heads) SquaredGaps(into, head []float32) []float32 {
	factors := [HeadLength + 1]float32{HeadLength: 1}
	vec.Affine(factors[:HeadLength], head, -2, 0)
	into = vec.Resize(into, vec.Padded(h.n))
	length := squaredLength(head)
	vec.Combine(into, h.rows, factors[:], float32(length-h.blur(length)))
	return into[:h.n]
}

// blur is the most that rounding changes a squared distance from a head of some squared length.
func (h *Heads) blur(squaredLength float64) float64 { return 1e-5 * (squaredLength + h.longest) }
