package index

import (
	"math"

	"github.com/semblance/semblance/core/sqfd"
)

// A stage has a byte for each coordinate: its directions, one unused, and then the residual.
// Coordinate d is byte d/stageWords of word d%stageWords, as [vec.ByteDistance] reads it.
const (
	stageWords  = 32
	stageLength = 4 * stageWords
	// StageDirections is how many directions of a basis each stage of a projection holds.
	StageDirections = stageLength - 2
	// scaleSample is how many signatures the scales are fitted to.
	scaleSample = 512
)

// stage holds the coordinates of one, before any rounding.
type stage [stageLength]float32

// stageScale has, for each coordinate, the value of byte 0 and the step to the next. A byte spans
// the range that its coordinate had in training. Clamping a row and a query to those ranges can only
// shorten the distance between them.
type stageScale struct{ lows, steps stage }

// fitStages returns the scales for so many stages.
func (b *Basis) fitStages(sample []sqfd.Prepared, count int) []stageScale {
	projector := b.NewProjector()
	projector.stages = make([]stage, count)
	var lows, highs []stage
	for _, s := range sample[:min(len(sample), scaleSample)] {
		projector.measure(s)
		if _, ok := projector.place(0); !ok {
			continue
		}
		if lows == nil {
			lows = append(lows, projector.stages...)
			highs = append(highs, projector.stages...)
		}
		for k := range projector.stages {
			for d, x := range &projector.stages[k] {
				lows[k][d] = min(lows[k][d], x)
				highs[k][d] = max(highs[k][d], x)
			}
		}
	}
	scales := make([]stageScale, len(lows))
	for k := range scales {
		lows[k][stageLength-1] = 0 // a part of a query has a smaller residual than any whole signature
		scales[k].lows = lows[k]
		for d, low := range &lows[k] {
			scales[k].steps[d] = max(highs[k][d]-low, 1) / math.MaxUint8
		}
	}
	return scales
}

// toByte is how many steps coordinate d lies above its lowest value, not yet rounded.
func (s *stageScale) toByte(d int, x float32) float32 {
	return min(max((x-s.lows[d])/s.steps[d], 0), math.MaxUint8)
}

// pack rounds a stage into words that are zero.
func (s *stageScale) pack(words []int32, coordinates *stage) {
	for d, x := range coordinates {
		words[d%stageWords] |= int32(s.toByte(d, x)+0.5) << (d / stageWords * 8)
	}
}
