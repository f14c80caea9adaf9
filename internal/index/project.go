package index

import (
	"math"

	"github.com/semblance/semblance/core/sqfd"
	"github.com/semblance/semblance/internal/vec"
)

// Projection is a signature's place under one basis, two 16-bit coordinates a word.
// It is nil for a signature too large for the basis, which no bound may then exclude.
type Projection []int32

// Projector projects signatures on a basis. It is not safe for concurrent use.
type Projector struct {
	basis  *Basis
	points vec.Points
	values vec.Field
	// later holds the last projection's coordinates after its head, if the basis is narrow.
	later [narrowCoordinates]float32
}

// NewProjector returns a projector for b.
func (b *Basis) NewProjector() *Projector { return &Projector{basis: b} }

// field returns ⟨X,z⟩ for each landmark z, and ⟨X,X⟩, in the indexed kernel, and what
// was added to the signature's own ⟨X,X⟩ for that.
func (p *Projector) field(s sqfd.Prepared) (field []float32, self, shift float64) {
	b := p.basis
	p.points.Load(s.Packed)
	similarity, c := b.kernel.Float32()
	field = p.values.At(&p.points, &b.landmarks, vec.GroundOf(b.kernel.Ground), vec.Similarity(similarity), c)
	if b.kernel.Kind != sqfd.Minus {
		return field, s.Self, 0
	}
	total, fromOrigin := s.Total(), -field[0]
	vec.Affine(field, field, 1, fromOrigin)
	vec.AddScaled(field, b.fromOrigin, float32(total))
	shift = 2 * total * float64(fromOrigin)
	return field, max(0, s.Self+shift), shift
}

// Project returns the projection of a signature with the basis's dimensions.
func (p *Projector) Project(s sqfd.Prepared) Projection {
	projection, _ := p.project(s)
	return projection
}

func (p *Projector) project(s sqfd.Prepared) (projection Projection, self float64) {
	b := p.basis
	field, self, shift := p.field(s)
	projection = make(Projection, b.Words())
	rest, directions := self+slack*(self+b.shift), b.directions
	// Clamping both sides to one box can only shorten a distance.
	quantize := func(x float64) int16 { return int16(max(-math.MaxInt16, min(math.MaxInt16-1, math.Round(x/b.step)))) }
	coordinate := func() float64 {
		x := float64(vec.Dot(field, directions))
		rest, directions = rest-x*x, directions[len(field):]
		return x
	}
	next, pairs := func() int16 { return quantize(coordinate()) }, projection
	if b.narrowing != nil {
		pairs = projection[:headWords]
	}
	for i := range pairs {
		if (i+1-headWords)%stageWords == 0 {
			projection[i] = vec.Pair(next(), quantize(math.Sqrt(max(0, rest))))
		} else {
			projection[i] = vec.Pair(next(), next())
		}
	}
	if b.narrowing != nil {
		for d := 0; len(directions) > 0; d++ {
			p.later[d] = float32(coordinate() / b.step)
		}
		p.later[narrowCoordinates-1] = float32(math.Sqrt(max(0, rest)) / b.step)
		b.narrowing.pack(projection[headWords:], &p.later)
	}
	if !(math.Abs(rest) < math.Inf(1)) || shift > b.shift {
		return nil, self
	}
	return projection, self
}

// Query is a projected query, with the arithmetic of its bounds.
type Query struct {
	upper, lower []float32
	// bytes is a narrow stage, and byteSteps the length of one step of each.
	bytes, byteSteps []float32
	// box is the head's coordinates in one run.
	box [headCoordinates]float32
	// unit is the distance that the kernels read as 1, and rounding the most that
	// quantizing can add to a distance, in that unit.
	unit, rounding, self, shift float64
	// reach is the threshold of the last limit that Excludes was given.
	limit float64
	reach float32
}

// Query projects a query. It returns nil if no bound can be given for it.
func (p *Projector) Query(s sqfd.Prepared) *Query {
	projection, self := p.project(s)
	if projection == nil {
		return nil
	}
	q := &Query{limit: -1, unit: p.basis.step / vec.Step, self: self, shift: p.basis.shift, rounding: 2 * vec.Step * math.Sqrt(float64(2*len(projection)))}
	q.upper, q.lower = make([]float32, len(projection)), make([]float32, len(projection))
	for i, word := range projection {
		q.upper[i], q.lower[i] = float32(word), float32(word<<16)
		if i < headWords {
			q.box[2*i], q.box[2*i+1] = q.upper[i], q.lower[i]
		}
	}
	if n := p.basis.narrowing; n != nil {
		n.ready(q, &p.later)
	}
	return q
}

// threshold is the squared distance between projections beyond which the SQFD
// exceeds limit. The slack is that of both sides: within limit of the query, a
// signature is at most limit longer than it.
func (q *Query) threshold(limit float64) float32 {
	longest := math.Sqrt(q.self) + limit
	reach := math.Sqrt(limit*limit+2*slack*(q.self+longest*longest+2*q.shift))/q.unit + q.rounding
	return float32(min(reach*reach*(1+1e-5), math.MaxFloat32))
}

// Excludes reports whether the SQFD to a signature with a projection must exceed limit.
func (q *Query) Excludes(p Projection, limit float64) bool {
	if limit != q.limit {
		q.limit, q.reach = limit, q.threshold(limit)
	}
	bound := vec.RowDistance(p[:headWords], q.upper, q.lower)
	for end := headWords; end < len(p) && bound <= q.reach; end += stageWords {
		bound += q.stageDistance(end, p[end:][:stageWords]) - q.residualGap(end, p[end-1])
	}
	return bound > q.reach
}

// stageDistance is the squared distance to the stage that begins at a word.
func (q *Query) stageDistance(begin int, stage []int32) float32 {
	if q.bytes != nil {
		return vec.ByteDistance(stage, q.bytes, q.byteSteps)
	}
	return vec.RowDistance(stage, q.upper[begin:], q.lower[begin:])
}

// residualGap is the last coordinate's share of the distance to some words.
func (q *Query) residualGap(end int, word int32) float32 {
	gap := float32(word<<16) - q.lower[end-1]
	return gap * gap
}
