package signature

import (
	"math"
	"slices"
)

// Packed is a valid signature, stored by dimension. It never changes.
type Packed struct {
	words   []uint32 // see Words
	n, dims uint16
	// lightTotal is the total weight if the weights share the coordinates' words, and otherwise 0.
	lightTotal uint16
	grid       bool
}

// Pack validates s and returns its points and weights in packed form.
func Pack(s Signature) (Packed, error) {
	if err := s.Validate(); err != nil {
		return Packed{}, err
	}
	var p Packed
	if allWhole(s.Points, 255) && allWhole(s.Weights, 1<<24) {
		p = newGrid(s.Dims, s.Weights)
	} else {
		p = newFloats(s.Dims, s.Weights)
	}
	for i := range s.Weights {
		for d, x := range s.Point(i) {
			if p.grid {
				p.words[d/4*s.Len()+i] |= uint32(x) << (d % 4 * 8)
			} else {
				p.words[d*s.Len()+i] = math.Float32bits(x + 0) // −0 becomes 0
			}
		}
	}
	return p, nil
}

// newFloats and newGrid return weighted points at the origin.
func newFloats(dims int, weights []float32) Packed { return withWeightRow(dims, dims, weights) }

func newGrid(dims int, weights []float32) Packed {
	rows, total, heaviest := (dims+3)/4, 0, 0
	for _, w := range weights {
		total, heaviest = total+int(w), max(heaviest, int(w))
	}
	if dims%4 == 0 || heaviest > math.MaxUint8 || total > math.MaxUint16 {
		p := withWeightRow(rows, dims, weights)
		p.grid = true
		return p
	}
	p := Packed{words: make([]uint32, rows*len(weights)), n: uint16(len(weights)), dims: uint16(dims),
		lightTotal: uint16(total), grid: true}
	for i, w := range weights {
		p.weights()[i] = uint32(w) << 24
	}
	return p
}

func withWeightRow(rows, dims int, weights []float32) Packed {
	p := Packed{words: make([]uint32, (rows+1)*len(weights)), n: uint16(len(weights)), dims: uint16(dims)}
	for i, w := range weights {
		p.weights()[i] = math.Float32bits(w + 0)
	}
	return p
}

func allWhole(values []float32, limit float32) bool {
	return !slices.ContainsFunc(values, func(x float32) bool { return x < 0 || x > limit || x != float32(int32(x)) })
}

// Len is the number of points.
func (p Packed) Len() int { return int(p.n) }

// Dims is the number of dimensions.
func (p Packed) Dims() int { return int(p.dims) }

// OnGrid reports whether every coordinate is a whole number from 0 to 255, and
// every weight a whole number. Every signature that a profile rounds is.
func (p Packed) OnGrid() bool { return p.grid }

// Words returns rows of Len words, which must not be changed: the coordinates,
// then the weights as float32 bits. On the grid a word holds four coordinates of one
// point, the first in its lowest byte; otherwise it holds one as float32 bits. Where
// the last coordinates leave their highest byte free and the weights fit it, they are
// there and have no row.
func (p Packed) Words() []uint32 { return p.words }

func (p Packed) weights() []uint32 { return p.words[len(p.words)-p.Len():] }

// Weight is the weight of point i.
func (p Packed) Weight(i int) float32 {
	if p.lightTotal > 0 {
		return float32(p.weights()[i] >> 24)
	}
	return math.Float32frombits(p.weights()[i])
}

// Coordinate is coordinate d of point i.
func (p Packed) Coordinate(i, d int) float32 {
	if p.grid {
		return float32(uint8(p.words[d/4*p.Len()+i] >> (d % 4 * 8)))
	}
	return math.Float32frombits(p.words[d*p.Len()+i])
}

// Total is the sum of the weights.
func (p Packed) Total() float64 {
	if p.lightTotal > 0 {
		return float64(p.lightTotal)
	}
	// Two sums, since an addition waits for the last: a search asks this of every candidate.
	var even, odd float64
	w := p.weights()
	for ; len(w) > 1; w = w[2:] {
		even += float64(math.Float32frombits(w[0]))
		odd += float64(math.Float32frombits(w[1]))
	}
	if len(w) > 0 {
		even += float64(math.Float32frombits(w[0]))
	}
	return even + odd
}

// Equal reports whether p and q hold the same points and weights in the same order.
func (p Packed) Equal(q Packed) bool {
	return p.n == q.n && p.dims == q.dims && p.grid == q.grid && slices.Equal(p.words, q.words)
}

// Unpack returns p as a signature of the named profile.
func (p Packed) Unpack(profile string) Signature {
	s := Signature{profile, p.Dims(), make([]float32, p.Len()*p.Dims()), make([]float32, p.Len())}
	for i := range s.Weights {
		s.Weights[i] = p.Weight(i)
		for d := range s.Dims {
			s.Point(i)[d] = p.Coordinate(i, d)
		}
	}
	return s
}

// Comparable reports why no distance between p and q exists.
func Comparable(p, q Packed) error {
	if p.dims != q.dims {
		return Invalid("points", "have %d dimensions in one signature and %d in the other", p.dims, q.dims)
	}
	return nil
}

// PackPair packs two signatures that are to be compared.
func PackPair(a, b Signature) (p, q Packed, err error) {
	if a.Profile != b.Profile {
		return p, q, Mismatch(a.Profile, b.Profile)
	}
	if p, err = Pack(a); err != nil {
		return p, q, err
	}
	if q, err = Pack(b); err != nil {
		return p, q, err
	}
	return p, q, Comparable(p, q)
}

// Mismatch is the error for mixing signatures of two profiles.
func Mismatch(got, want string) error {
	name := func(profile string) string {
		if profile == "" {
			return "none (the user's own points)"
		}
		return `"` + profile + `"`
	}
	return Invalid("profile", "%s cannot be mixed with %s", name(got), name(want))
}
