package index

import (
	"math"

	"github.com/semblance/semblance/core/sqfd"
	"github.com/semblance/semblance/internal/vec"
)

// Query is a projected query. Its bounds are squared distances, in which a coordinate of 1
// counts as vec.Step.
type Query struct {
	// The head's coordinates in order, and then those in each half of its words.
	head         [HeadLength]float32
	upper, lower [headWords]float32
	stages       []queryStage
	tolerance

	// Excludes keeps the reach of the last limit that it was given.
	lastLimit float64
	lastReach float32
}

// queryStage is a stage on the scale of a row's bytes, but not rounded, with the length of each byte's step.
type queryStage struct{ bytes, steps stage }

// Query projects a query. It returns nil if no bound can be given for it.
func (p *Projector) Query(s sqfd.Prepared) *Query {
	rest, ok := p.measure(s)
	if !ok {
		return nil
	}
	q := &Query{stages: make([]queryStage, len(p.stages)), lastLimit: -1}
	q.tolerance = p.basis.tolerance(rest.self, HeadLength)
	for w := range headWords {
		word := vec.Pair(p.head[2*w], p.head[2*w+1])
		q.upper[w], q.lower[w] = float32(word), float32(word<<16)
		q.head[2*w], q.head[2*w+1] = q.upper[w], q.lower[w]
	}
	var squaredSteps float64
	for k := range q.stages {
		scale := &p.basis.stages[k]
		for d, x := range &p.stages[k] {
			step := scale.steps[d] * vec.Step
			q.stages[k].bytes[d] = scale.toByte(d, x)
			q.stages[k].steps[d] = step
			squaredSteps += float64(step) * float64(step)
		}
	}
	q.rounding += 0.501 * math.Sqrt(squaredSteps) // a row's bytes are each off by up to half a step
	return q
}

// Excludes reports whether the SQFD to a signature with a projection must exceed limit.
func (q *Query) Excludes(p Projection, limit float64) bool {
	if limit != q.lastLimit {
		q.lastLimit, q.lastReach = limit, q.reach(limit)
	}
	bound := vec.RowDistance(p[:headWords], q.upper[:], q.lower[:])
	for stage := 0; stage < len(q.stages) && bound <= q.lastReach; stage++ {
		bound += q.stageGain(stage, p.stage(stage), p[headWords+stage*stageWords-1])
	}
	return bound > q.lastReach
}

// stageGain is what a row's stage adds to its bound. The stage holds what the residual in the
// word before it stood for, so that residual's part is taken out again.
func (q *Query) stageGain(stage int, words []int32, wordBefore int32) float32 {
	residualGap := float32(wordBefore<<16) - q.lower[headWords-1]
	if stage > 0 {
		const last = stageLength - 1
		before := &q.stages[stage-1]
		residualGap = (float32(uint8(wordBefore>>24)) - before.bytes[last]) * before.steps[last]
	}
	own := &q.stages[stage]
	return vec.ByteDistance(words, own.bytes[:], own.steps[:]) - residualGap*residualGap
}

// tolerance is how far a bound from one query may overstate a distance.
type tolerance struct {
	// unit is the SQFD that a bound of 1 stands for, and rounding the most that quantizing can
	// add to a distance, in that unit.
	unit, rounding float64
	// self is the query's ⟨X,X⟩, and shift the basis's.
	self, shift float64
}

// tolerance is that of a query which is compared on so many 16-bit coordinates.
func (b *Basis) tolerance(self float64, coordinates int) tolerance {
	rounding := 2 * vec.Step * math.Sqrt(float64(coordinates))
	return tolerance{unit: b.step / vec.Step, rounding: rounding, self: self, shift: b.shift}
}

// reach is the bound beyond which the SQFD exceeds limit. The slack is that of both sides:
// within limit of the query, a signature is at most limit longer than it.
func (t *tolerance) reach(limit float64) float32 {
	longest := math.Sqrt(t.self) + limit
	squaredSlack := 2 * slack * (t.self + longest*longest + 2*t.shift)
	distance := math.Sqrt(limit*limit+squaredSlack)/t.unit + t.rounding
	return float32(min(distance*distance*(1+1e-5), unlimited))
}
