package vec

import (
	"math"
	"slices"
	"unsafe"

	"github.com/semblance/semblance/core/signature"
)

// maxGridDims is the most dimensions at which sums of squared bytes stay below
// 2²⁴, where float32 arithmetic on whole numbers is exact.
const maxGridDims = 128

// Points is a weighted point set stored by dimension, so that one vector holds
// one coordinate of many points. Padding points have no weight.
type Points struct {
	N, Dims, Stride int
	Coords          []float32 // Dims rows of Stride
	Weights         []float32
	// Grid says that every coordinate is a whole number from 0 to 255. Distances
	// between two such sets are exact, and so the same on every machine.
	Grid  bool
	norms []float32 // |f|², kept for grid points only
}

// Reset makes room for n points at the origin, reusing p's memory.
func (p *Points) Reset(n, dims int) {
	p.shape(n, dims, dims)
	clear(p.Coords)
}

func (p *Points) shape(n, dims, rows int) {
	p.N, p.Dims, p.Stride = n, dims, Padded(n)
	p.Grid = false
	p.Coords = Resize(p.Coords, rows*p.Stride)
	p.Weights = Resize(p.Weights, p.Stride)
	clear(p.Weights[n:])
}

// Clone returns a copy that shares no memory with p.
func (p *Points) Clone() *Points {
	q := *p
	q.Coords, q.Weights, q.norms = slices.Clone(p.Coords), slices.Clone(p.Weights), slices.Clone(p.norms)
	return &q
}

// Row returns coordinate d of every point, padding included.
func (p *Points) Row(d int) []float32 { return p.Coords[d*p.Stride:][:p.Stride] }

// SetPoint sets the first coordinates of point i.
func (p *Points) SetPoint(i int, coordinates []float32) {
	for d, x := range coordinates {
		p.Coords[d*p.Stride+i] = x
	}
}

// AppendPoint appends the coordinates of point i to dst.
func (p *Points) AppendPoint(dst []float32, i int) []float32 {
	for d := range p.Dims {
		dst = append(dst, p.Coords[d*p.Stride+i])
	}
	return dst
}

// MarkGrid declares that the coordinates now in p are whole numbers from 0 to 255.
func (p *Points) MarkGrid() {
	p.Grid = p.Dims <= maxGridDims
	if p.Grid {
		p.norms = Resize(p.norms, p.Stride)
		columnNorms(p.norms, p.Coords, p.Dims)
		leave()
	}
}

// SetBytes fills p from rows of n words, each word holding four coordinates of
// one point. Weights are left to the caller.
func (p *Points) SetBytes(n, dims int, words []uint32) {
	groups := (dims + 3) / 4
	p.shape(n, dims, 4*groups)
	spreadBytes(p.Coords, words[:groups*n], n, p.Stride)
	leave()
	p.MarkGrid()
}

// Load fills p with a signature.
func (p *Points) Load(s signature.Packed) {
	n, dims, words := s.Len(), s.Dims(), s.Words()
	if s.OnGrid() {
		p.SetBytes(n, dims, words)
	} else {
		p.shape(n, dims, dims)
		for d := range dims {
			copy(p.Row(d), asFloats(words[d*n:][:n]))
			clear(p.Row(d)[n:])
		}
	}
	if weightsInSpareByte := s.OnGrid() && len(words) == (dims+3)/4*n; weightsInSpareByte {
		copy(p.Weights, p.Row(dims | 3)[:n])
	} else {
		copy(p.Weights, asFloats(words[len(words)-n:]))
	}
}

// Keep drops all points but those listed, in rising order.
func (p *Points) Keep(points []int) {
	if len(points) == p.N {
		return
	}
	for to, from := range points {
		p.Weights[to] = p.Weights[from]
		for d := range p.Dims {
			p.Row(d)[to] = p.Row(d)[from]
		}
	}
	p.N = len(points)
	clear(p.Weights[p.N:])
	if p.Grid {
		p.MarkGrid()
	}
}

// Reorder makes point order[i] the i-th.
func (p *Points) Reorder(order []int) {
	old := make([]float32, p.N)
	reorder := func(row []float32) {
		copy(old, row)
		for to, from := range order {
			row[to] = old[from]
		}
	}
	reorder(p.Weights)
	for d := range p.Dims {
		reorder(p.Row(d))
	}
	if p.Grid {
		reorder(p.norms)
	}
}

// asFloats views bit patterns as the numbers that they stand for.
func asFloats(words []uint32) []float32 {
	return unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(words))), len(words))
}

// Ground is a distance between points.
type Ground uint8

// The ground distances.
const (
	L2Squared Ground = iota
	L2
	L1
)

// GroundOf returns the number of a valid ground distance, which the shaders use too.
func GroundOf(g signature.Ground) Ground {
	switch g {
	case signature.L2:
		return L2
	case signature.L1:
		return L1
	}
	return L2Squared
}

// Distances writes the distances from points first … first+rows−1 of a to every
// point of b, as rows of b.Stride values. first is a multiple of four, and dst
// has room for rows rounded up to one.
func Distances(dst []float32, a *Points, first, rows int, b *Points, g Ground) {
	dst = tiles(dst, a, first, rows, b)
	switch {
	case g == L1:
		tileL1(dst, a, first, b)
	case a.Grid && b.Grid:
		tileProducts(dst, a, first, b, true)
	default:
		tileSquared(dst, a, first, b)
	}
	if g == L2 {
		Map(Sqrt, dst, dst, dst)
	}
	leave()
}

// Products is Distances with the dot product of the points, for all of a.
func Products(dst []float32, a, b *Points) {
	tileProducts(tiles(dst, a, 0, a.N, b), a, 0, b, false)
	leave()
}

func tiles(dst []float32, a *Points, first, rows int, b *Points) []float32 {
	rows = (rows + 3) &^ 3
	if a.Dims != b.Dims || first+rows > a.Stride {
		panic("vec: mismatched point sets")
	}
	return dst[:rows*b.Stride]
}

// Distance is one distance in float64.
func Distance(a *Points, i int, b *Points, j int, g Ground) (sum float64) {
	for range a.Dims {
		d := float64(a.Coords[i]) - float64(b.Coords[j])
		if g == L1 {
			sum += math.Abs(d)
		} else {
			sum += float64(d * d) // the conversion forbids a fused multiply-add
		}
		i, j = i+a.Stride, j+b.Stride
	}
	if g == L2 {
		return math.Sqrt(sum)
	}
	return sum
}

// Similarity turns a ground distance δ into a kernel value.
type Similarity uint8

// The similarities, each with one parameter c.
const (
	Decay   Similarity = iota // 2^(−cδ), never below 2^−decayFloor
	Inverse                   // 1/(c+δ)
	Minus                     // −δ
)

// decayFloor keeps products with weights clear of the slow subnormal numbers.
const decayFloor = 60

// Field is scratch space for evaluating a point set's kernel field.
type Field struct{ values, tile []float32 }

// At returns Σ_f a(f)·s(f, g) for each point g of b. The next call overwrites it.
func (f *Field) At(a, b *Points, g Ground, s Similarity, c float32) []float32 {
	return f.OfPart(a, 0, a.N, b, g, s, c)
}

// OfPart is At for the points of a from start, which is a multiple of four, up to end.
func (f *Field) OfPart(a *Points, start, end int, b *Points, g Ground, s Similarity, c float32) []float32 {
	const cached = 4096 // float32s that stay in the first-level cache beside the points
	rows := max(4, cached/b.Stride&^3)
	f.values = Resize(f.values, b.Stride)
	f.tile = Resize(f.tile, rows*b.Stride)
	clear(f.values)
	for first := start; first < end; first += rows {
		weights := a.Weights[first:min(first+rows, end)]
		Distances(f.tile, a, first, len(weights), b, g)
		accumulate(f.values, f.tile, weights, s, c)
		leave()
	}
	return f.values
}

// Weigh sets dst[j] to weight·s(distances[j]), for a multiple of Pad distances.
func Weigh(dst, distances []float32, weight float32, s Similarity, c float32) {
	clear(dst)
	accumulate(dst, distances, []float32{weight}, s, c)
	leave()
}
