package index

import (
	"math"

	"github.com/semblance/semblance/core/sqfd"
	"github.com/semblance/semblance/internal/vec"
)

// A narrow basis keeps the coordinates of two stages in the words of one, a byte each. Each
// byte spans the range that its coordinate had in training. Clamping both sides to those
// ranges can only shorten a distance, and a query is not rounded at all.
const (
	narrowCoordinates = 4 * stageWords
	narrowSample      = 512
)

// narrowing has, for each coordinate, the value of byte 0 and that of one step, in the basis's steps.
type narrowing struct{ Lows, Steps [narrowCoordinates]float32 }

// narrow fits the bytes to some of the signatures.
func (b *Basis) narrow(signatures []sqfd.Prepared, sample []int) {
	b.narrowing = new(narrowing)
	var lows, highs [narrowCoordinates]float32
	projector, seen := b.NewProjector(), 0
	for _, i := range sample[:min(len(sample), narrowSample)] {
		if projector.Project(signatures[i]) == nil {
			continue
		}
		if seen++; seen == 1 {
			lows, highs = projector.later, projector.later
		}
		for d, x := range projector.later {
			lows[d], highs[d] = min(lows[d], x), max(highs[d], x)
		}
	}
	for d := range lows {
		b.narrowing.Lows[d], b.narrowing.Steps[d] = lows[d], max(highs[d]-lows[d], 1)/math.MaxUint8
	}
}

// steps is how many steps a coordinate lies above its lowest value.
func (n *narrowing) steps(d int, x float32) float32 {
	return min(max((x-n.Lows[d])/n.Steps[d], 0), math.MaxUint8)
}

func (n *narrowing) pack(stage []int32, coordinates *[narrowCoordinates]float32) {
	for d, x := range coordinates {
		stage[d%stageWords] |= int32(n.steps(d, x)+0.5) << (d / stageWords * 8)
	}
}

// ready gives a query its stage, and allows for the rounding of the rows'.
func (n *narrowing) ready(q *Query, coordinates *[narrowCoordinates]float32) {
	q.bytes, q.byteSteps = make([]float32, narrowCoordinates), make([]float32, narrowCoordinates)
	var squares float64
	for d, x := range coordinates {
		q.bytes[d], q.byteSteps[d] = n.steps(d, x), n.Steps[d]*vec.Step
		squares += float64(q.byteSteps[d]) * float64(q.byteSteps[d])
	}
	q.rounding += 0.501 * math.Sqrt(squares)
}
