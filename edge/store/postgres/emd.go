package postgres

import (
	"fmt"
	"math"
	"slices"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/emd"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/index"
)

// meanScale is the steps of a mean in one of the grid. A 16-bit float holds them all.
const meanScale = 8

// meanOf returns the mean point, or nil where the signature has no sketch. The distance between
// means bounds the EMD. A vector operator gives it, and it rules out as much as a sketch does.
func meanOf(p signature.Packed) []float32 {
	if !p.OnGrid() || p.Total() != profile.Total {
		return nil
	}
	mean := make([]float32, p.Dims())
	for d := range mean {
		var sum float64
		for i := range p.Len() {
			sum += float64(p.Weight(i) * p.Coordinate(i, d))
		}
		mean[d] = float32(math.Round(sum * meanScale / profile.Total))
	}
	return mean
}

// meanTest returns the operator between means, and the value beyond which the EMD
// exceeds a limit. Each coordinate of each side is within half a step.
func meanTest(ground signature.Ground, dims int, limit float64) (operator string, reach float64) {
	operator = "<->"
	rounding := math.Sqrt(float64(dims))
	switch ground {
	case signature.L1:
		operator = "<+>"
		rounding = float64(dims)
	case signature.L2Squared:
		limit = math.Sqrt(limit)
	}
	return operator, (meanScale*limit + rounding) * (1 + 1e-4)
}

// byMeans offers every window whose EMD can be within the limit, in one pass.
func (s *search) byMeans() error {
	q := s.newQuery()
	var sketches []emd.Sketch
	for _, w := range s.query {
		sketches = append(sketches, collection.Sketch(w.Packed))
	}
	if slices.ContainsFunc(sketches, func(sketch emd.Sketch) bool { return sketch == nil }) {
		return s.sweep(q, s.offerAll)
	}
	if len(s.query) <= windowsInSQL && !math.IsInf(s.Limit(), 1) {
		operator, reach := meanTest(s.profile.EMDGround, s.Dims, s.Limit())
		alternatives := []string{"mean IS NULL"}
		for _, w := range s.query {
			mean := q.arg(halfvec(meanOf(w.Packed)))
			alternatives = append(alternatives, fmt.Sprintf("mean %s %s <= %s", operator, mean, q.arg(reach)))
		}
		q.require(alternatives...)
	}
	if len(s.query) < windowsToSketch {
		return s.sweep(q, s.offerAll)
	}
	var scratch index.Scratch
	return s.sweep(q, func(windows []*window) error {
		rows := index.Index[*window]{}.Append(func(yield func(index.Row[*window]) bool) {
			for _, w := range windows {
				yield(index.Row[*window]{Ref: w, Sketch: collection.Sketch(w.Packed)})
			}
		})
		for i := 0; i < len(sketches) && s.ctx.Err() == nil; i++ {
			s.Turn(i)
			rows.SearchEMD(sketches[i], s.profile.EMDGround, min(s.n, mostSeeded), sink{s}, &scratch)
		}
		return s.ctx.Err()
	})
}

// windowsToSketch is the length of query from which it pays to sketch what is fetched.
const windowsToSketch = 4

// sink is a search as an [index.Sink].
type sink struct{ *search }

func (sink) Admits(int, uint64) bool                { return true }
func (sink) AdmitsAll() bool                        { return true }
func (s sink) Refine(w *window, _ index.Projection) { s.Offer(w.candidate()) }
