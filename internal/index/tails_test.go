package index

import (
	"math"
	"slices"
	"testing"

	"github.com/semblance/semblance/core/sqfd"
	"github.com/semblance/semblance/internal/sigtest"
)

func TestATailGivesUpOnlyOnWhatIsBeyondTheLimit(t *testing.T) {
	r := sigtest.Rand(7)
	for trial := range 18 {
		random, scale := sigtest.Grid, 40.0
		if trial >= 9 {
			random, scale = sigtest.Floats, 0.2
		}
		k := sigtest.Kernels(scale)[trial%9]
		w, _ := sqfd.NewWorkspace(k)
		var all []sqfd.Prepared
		for range 120 {
			all = append(all, w.Prepare(sigtest.Pack(random(r, 10+r.IntN(40), 4))))
		}
		basis, err := Train(k, all[:80], Size{Landmarks: 40, Directions: trial % 3 * StageDirections})
		if err != nil {
			t.Fatal(k, err)
		}
		projections := basis.NewProjector().ProjectAll(all)
		givenUp := 0
		for _, query := range all[75:85] {
			q := basis.NewProjector().Query(query)
			w.SetQuery(query)
			for i, s := range all {
				distance := w.Exact(s)
				product, near := q.Product(s, projections[i], distance)
				if low, high := w.Range(s, product); !near || distance < low || distance > high {
					t.Fatalf("%+v: at its own distance of %v, a row gave %v to %v, %v", k, distance, low, high, near)
				}
				if _, near := q.Product(s, projections[i], distance/2); !near {
					givenUp++
				}
			}
		}
		if k.Kind != sqfd.Minus && givenUp < 300 {
			t.Errorf("%+v: only %d rows were given up at half their distance", k, givenUp)
		}
	}
}

func TestLowestSelectsAsSortingDoes(t *testing.T) {
	r := sigtest.Rand(8)
	for trial := range 300 {
		all := make([]candidate, 2+r.IntN(200))
		var bounds []float32
		for i := range all {
			all[i].bound = float32(r.IntN(1 + trial))
			bounds = append(bounds, all[i].bound)
		}
		slices.Sort(bounds)
		count := 1 + r.IntN(len(all)-1)
		var got []float32
		for _, c := range lowest(all, count) {
			got = append(got, c.bound)
		}
		if got[count-1] != bounds[count-1] || !slices.Equal(slices.Sorted(slices.Values(got)), bounds[:count]) {
			t.Fatalf("got %v, want %v", got, bounds[:count])
		}
	}
}

func TestPrincipalAxesAreOrthonormalEvenWithTooFewToFind(t *testing.T) {
	r := sigtest.Rand(9)
	for _, rank := range []int{0, 3, 60} {
		samples := newMatrix(max(rank, 1), 50)
		for i := range rank * 50 {
			samples.Row(i / 50)[i%50] = float32(r.NormFloat64() / float64(1+i%50))
		}
		axes := principalAxes(product(samples, samples), 30, r)
		cosines := product(transposed(axes), transposed(axes))
		for i := range 30 * 30 {
			cosine := float64(cosines.Row(i / 30)[i%30])
			isUnit := i/30 == i%30 && math.Abs(cosine-1) < 1e-5
			if !isUnit && (!(math.Abs(cosine) < 1e-5) || i/30 == i%30 && i/30 < rank) {
				t.Fatalf("rank %d: axes %d and %d have the product %v", rank, i/30, i%30, cosine)
			}
		}
	}
}
