package fit_test

import (
	"math"
	"testing"

	"github.com/semblance/semblance/internal/feature"
	"github.com/semblance/semblance/internal/fit"
	"github.com/semblance/semblance/internal/sigtest"
)

func TestTheMapKeepsTheMeasureThatTellsGroupsApart(t *testing.T) {
	r, set := sigtest.Rand(1), fit.Set{Weight: 1, Groups: make([][]fit.Example, 12)}
	for g := range set.Groups {
		for range 4 {
			raw := new(feature.Samples)
			raw.Reset(32, 4)
			for d := range raw.Dims {
				// Measure 2 follows the group; the others vary as much, between its members.
				centre := 12 * r.Float32()
				if d == 2 {
					centre = float32(g)
				}
				for i := range raw.N {
					raw.Row(d)[i], raw.Weights[i] = centre+r.Float32(), 1
				}
			}
			set.Groups[g] = append(set.Groups[g], fit.Example{raw})
		}
	}
	options := fit.Options{Dims: 4, K: 4, Power: 1, Steps: 120, Batch: 48, Rate: 0.05, Kept: []int{0}}
	m := fit.Fit([]fit.Set{set}, options)
	if kept := m.Rows[0]; kept[0] <= 0 || kept[1] != 0 || kept[2] != 0 || kept[3] != 0 {
		t.Errorf("the kept row is %v", kept)
	}
	principal := m.Rows[1]
	for d, factor := range principal[:4] {
		if d != 2 && math.Abs(float64(factor/principal[2])) > 0.1 {
			t.Errorf("measure %d has the factor %v in %v", d, factor, principal)
		}
	}
}
