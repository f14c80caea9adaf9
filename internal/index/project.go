package index

import (
	"math"

	"github.com/semblance/semblance/core/sqfd"
	"github.com/semblance/semblance/internal/vec"
)

const (
	// HeadLength is the number of coordinates in a head, of which the last is the residual.
	HeadLength     = 32
	headDirections = HeadLength - 1
	headWords      = HeadLength / 2
	// slack covers the rounding of the directions, as a share of ⟨X,X⟩.
	slack = 1e-3
)

// Projection is a signature's place under one basis: a head with two 16-bit coordinates a word,
// and then stages with four bytes a word. It is nil for a signature too large for the basis,
// which no bound may then exclude.
type Projection []int32

func (p Projection) stage(s int) []int32 { return p[headWords+s*stageWords:][:stageWords] }

// HeadCoordinate is coordinate d of the head.
func (p Projection) HeadCoordinate(d int) int16 { return half(p[d/2], d) }

// half takes coordinate d from the word that holds it.
func half(word int32, d int) int16 {
	if d%2 == 0 {
		return int16(word >> 16)
	}
	return int16(word)
}

// Projector projects signatures on a basis. It is not safe for concurrent use.
type Projector struct {
	basis  *Basis
	points vec.Points
	values vec.Field
	// The coordinates of the signature that was measured last.
	head   [HeadLength]int16
	stages []stage
}

// NewProjector returns a projector for b.
func (b *Basis) NewProjector() *Projector {
	return &Projector{basis: b, stages: make([]stage, len(b.stages))}
}

// Project returns the projection of a signature with the basis's dimensions.
func (p *Projector) Project(s sqfd.Prepared) Projection {
	if _, ok := p.measure(s); !ok {
		return nil
	}
	projection := make(Projection, p.basis.Words())
	for w := range headWords {
		projection[w] = vec.Pair(p.head[2*w], p.head[2*w+1])
	}
	for k := range p.stages {
		p.basis.stages[k].pack(projection.stage(k), &p.stages[k])
	}
	return projection
}

// measure sets head and stages, and reports whether the signature fits the basis. It also
// returns what there is of the signature beyond them.
func (p *Projector) measure(s sqfd.Prepared) (rest remainder, ok bool) {
	b := p.basis
	field, self, shift := p.field(s)
	rest = remainder{field: field, directions: b.directions, step: b.step, self: self}
	rest.squared = self + slack*(self+b.shift)
	for d := range headDirections {
		p.head[d] = toInt16(rest.takeCoordinate())
	}
	p.head[HeadLength-1] = toInt16(rest.residual())
	for k := range p.stages {
		for d := range StageDirections {
			p.stages[k][d] = float32(rest.takeCoordinate())
		}
		p.stages[k][stageLength-1] = float32(rest.residual())
	}
	return rest, rest.finite() && shift <= b.shift
}

// toInt16 rounds a coordinate. Clamping both sides to one range can only shorten a distance.
func toInt16(x float64) int16 { return int16(max(-math.MaxInt16, min(math.MaxInt16-1, math.Round(x)))) }

// field returns ⟨X,z⟩ for each landmark z, and ⟨X,X⟩, in the indexed kernel, and what
// was added to the signature's own ⟨X,X⟩ for that.
func (p *Projector) field(s sqfd.Prepared) (field []float32, self, shift float64) {
	b := p.basis
	p.points.Load(s.Packed)
	kind, parameter := b.kernel.Float32()
	field = p.values.At(&p.points, &b.landmarks, b.ground(), vec.Similarity(kind), parameter)
	if b.kernel.Kind != sqfd.Minus {
		return field, s.Self, 0
	}
	fromOrigin := -field[0]
	vec.Affine(field, field, 1, fromOrigin)
	vec.AddScaled(field, b.fromOrigin, float32(s.Total()))
	shift = 2 * s.Total() * float64(fromOrigin)
	return field, max(0, s.Self+shift), shift
}

// remainder is what the coordinates taken so far leave out of a signature.
type remainder struct {
	field      []float32
	directions []float32 // those not yet taken
	step       float64
	self       float64 // the squared length of the whole signature
	squared    float64 // and of what is left, with slack
}

func (r *remainder) takeCoordinate() float64 {
	x := float64(vec.Dot(r.field, r.directions))
	r.directions = r.directions[len(r.field):]
	r.squared -= x * x
	return x / r.step
}

func (r *remainder) residual() float64 { return math.Sqrt(max(0, r.squared)) / r.step }

func (r *remainder) finite() bool { return math.Abs(r.squared) < math.Inf(1) }
