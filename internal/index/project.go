package index

import (
	"math"
	"slices"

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

// together is how many fields are turned into coordinates by one pass over the directions.
const together = 4

// Projector projects signatures on a basis. It is not safe for concurrent use.
type Projector struct {
	basis  *Basis
	points vec.Points
	values vec.Field

	// There is a slot for each signature that is being measured: its field at the landmarks, what was
	// found of it beside that, and its coordinate along each direction.
	fields      []float32
	slots       [together]slot
	coordinates [][together]float32

	// These are of the slot that was placed last.
	head   [HeadLength]int16
	stages []stage
}

// slot holds a signature's ⟨X,X⟩ in the indexed kernel, and what was added to its own for that.
type slot struct{ self, shift float64 }

// NewProjector returns a projector for b.
func (b *Basis) NewProjector() *Projector {
	return &Projector{
		basis:       b,
		fields:      make([]float32, together*b.landmarks.Stride),
		coordinates: make([][together]float32, b.directionCount()),
		stages:      make([]stage, len(b.stages)),
	}
}

// Project returns the projection of a signature with the basis's dimensions.
func (p *Projector) Project(s sqfd.Prepared) Projection { return p.ProjectAll([]sqfd.Prepared{s})[0] }

// ProjectAll is Project for many signatures, and is quicker for each.
func (p *Projector) ProjectAll(signatures []sqfd.Prepared) []Projection {
	projections := make([]Projection, 0, len(signatures))
	for some := range slices.Chunk(signatures, together) {
		p.measure(some...)
		for i := range some {
			projections = append(projections, p.pack(i))
		}
	}
	return projections
}

func (p *Projector) pack(slot int) Projection {
	if _, ok := p.place(slot); !ok {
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

// measure fills a slot for each signature.
func (p *Projector) measure(signatures ...sqfd.Prepared) {
	for i, s := range signatures {
		field, self, shift := p.field(s)
		copy(p.slotField(i), field)
		p.slots[i] = slot{self, shift}
	}
	p.applyDirections(len(signatures))
}

func (p *Projector) slotField(slot int) []float32 {
	stride := p.basis.landmarks.Stride
	return p.fields[slot*stride:][:stride]
}

// applyDirections sets the coordinates of the first few slots, from their fields.
func (p *Projector) applyDirections(slots int) {
	if slots > 1 {
		vec.FourDots(p.coordinates, p.basis.directions, p.fields)
		return
	}
	field := p.slotField(0)
	for d := range p.coordinates {
		p.coordinates[d][0] = vec.Dot(field, p.basis.directions[d*len(field):])
	}
}

// place sets head and stages from a slot, and reports whether its signature fits the basis. It also
// returns what there is of the signature beyond them.
func (p *Projector) place(slot int) (rest remainder, ok bool) {
	b := p.basis
	self := p.slots[slot].self
	rest = remainder{coordinates: p.coordinates, slot: slot, step: b.step, self: self}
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
	return rest, rest.finite() && p.slots[slot].shift <= b.shift
}

// toInt16 rounds a coordinate. Clamping both sides to one range can only shorten a distance.
func toInt16(x float64) int16 { return int16(max(-math.MaxInt16, min(math.MaxInt16-1, math.Round(x)))) }

// field returns ⟨X,z⟩ for each landmark z, and ⟨X,X⟩, in the indexed kernel, and what
// was added to the signature's own ⟨X,X⟩ for that.
func (p *Projector) field(s sqfd.Prepared) (field []float32, self, shift float64) {
	b := p.basis
	p.points.Load(s.Packed)
	field = b.field(&p.values, &p.points, 0, p.points.N, &b.landmarks)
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
	coordinates [][together]float32 // those not yet taken
	slot        int
	step        float64
	self        float64 // the squared length of the whole signature
	squared     float64 // and of what is left, with slack
}

func (r *remainder) takeCoordinate() float64 {
	x := float64(r.coordinates[0][r.slot])
	r.coordinates = r.coordinates[1:]
	r.squared -= x * x
	return x / r.step
}

func (r *remainder) residual() float64 { return math.Sqrt(max(0, r.squared)) / r.step }

func (r *remainder) finite() bool { return math.Abs(r.squared) < math.Inf(1) }
