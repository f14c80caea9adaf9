package index

import (
	"math"

	"github.com/semblance/semblance/internal/vec"
)

// probe is a projected signature that rows are measured from. Its bounds are squared distances, in
// which a coordinate of 1 counts as vec.Step.
type probe struct {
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
type queryStage struct {
	bytes, steps stage
	// residual is what is left of the query after it, and lowestResidual what a row's last byte counts from.
	residual, lowestResidual float32
}

// probe returns nil if no bound can be given for the signature in a slot.
func (p *Projector) probe(slot int) *probe {
	rest, ok := p.place(slot)
	if !ok {
		return nil
	}
	q := &probe{stages: make([]queryStage, len(p.stages)), lastLimit: -1}
	q.tolerance = p.basis.tolerance(rest.self, HeadLength)
	for w := range headWords {
		word := vec.Pair(p.head[2*w], p.head[2*w+1])
		q.upper[w], q.lower[w] = float32(word), float32(word<<16)
		q.head[2*w], q.head[2*w+1] = q.upper[w], q.lower[w]
	}
	var squaredSteps float64
	for k := range q.stages {
		scale := &p.basis.stages[k]
		q.stages[k].residual = p.stages[k][stageLength-1] * vec.Step
		q.stages[k].lowestResidual = scale.lows[stageLength-1] * vec.Step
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
func (q *probe) Excludes(p Projection, limit float64) bool {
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
func (q *probe) stageGain(stage int, words []int32, wordBefore int32) float32 {
	residualGap := float32(wordBefore<<16) - q.lower[headWords-1]
	if stage > 0 {
		const last = stageLength - 1
		before := &q.stages[stage-1]
		residualGap = (float32(uint8(wordBefore>>24)) - before.bytes[last]) * before.steps[last]
	}
	own := &q.stages[stage]
	return vec.ByteDistance(words, own.bytes[:], own.steps[:]) - residualGap*residualGap
}

// likelyCosine is about the cosine between the residuals of two near signatures. A bound must take it to be 1.
const likelyCosine = 0.25

// likelyExcess is about how far a squared distance lies above its bound, from the last word of a row.
func (q *probe) likelyExcess(lastWord int32) float32 {
	if len(q.stages) == 0 {
		return 2 * (1 - likelyCosine) * q.lower[headWords-1] * float32(lastWord<<16)
	}
	const last = stageLength - 1
	own := &q.stages[len(q.stages)-1]
	rowResidual := own.lowestResidual + float32(uint8(lastWord>>24))*own.steps[last]
	return 2 * (1 - likelyCosine) * own.residual * rowResidual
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
