package index

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/semblance/semblance/core/emd"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/core/sqfd"
	"github.com/semblance/semblance/internal/sigtest"
)

// within records what a search with a fixed limit cannot rule out.
type within struct {
	limit   float64
	offered map[int]bool
}

func (w within) Limit() float64             { return w.limit }
func (within) Admits(int, uint64) bool      { return true }
func (within) AdmitsAll() bool              { return true }
func (w within) Refine(i int, _ Projection) { w.offered[i] = true }

// checkBounds sets the limit to one row's own distance at a time: if any bound
// exceeded that distance, the row would be lost. It returns the share ruled out.
func checkBounds(t *testing.T, distances []float64, search func(within)) (pruned float64) {
	t.Helper()
	sorted := slices.Sorted(slices.Values(distances))
	for _, rank := range []int{0, 1, 2, 5, 20, len(sorted) / 2, len(sorted) - 1} {
		sink := within{sorted[rank], map[int]bool{}}
		search(sink)
		for i, d := range distances {
			if d <= sink.limit && !sink.offered[i] {
				t.Fatalf("row %d at %v was ruled out at a limit of %v", i, d, sink.limit)
			}
		}
		if rank == 2 {
			pruned = 1 - float64(len(sink.offered))/float64(len(distances))
		}
	}
	return pruned
}

func TestNoBoundExceedsItsSQFD(t *testing.T) {
	r := sigtest.Rand(1)
	for trial := range 27 {
		random, scale, offset := sigtest.Grid, 40.0, float32(0)
		if trial >= 9 {
			random, scale, offset = sigtest.Floats, 0.5, float32(trial/18*1000)
		}
		k := sigtest.Kernels(scale)[trial%9]
		w, _ := sqfd.NewWorkspace(k)
		var all []sqfd.Prepared
		for i := range 700 {
			s := random(r, 1+r.IntN(8), 3)
			for j := range s.Points {
				// The last rows are unlike any that the basis was trained on.
				s.Points[j] = s.Points[j]*float32(1+i/680*50) + offset
			}
			all = append(all, w.Prepare(sigtest.Pack(s)))
		}
		trained, err := Train(k, all[:300], Size{Landmarks: 48, Directions: trial % 4 * StageDirections})
		if err != nil {
			t.Fatal(k, err)
		}
		basis, err := ReadBasis(trained.Bytes(), k)
		if err != nil {
			t.Fatal(err)
		}
		rows := func(from, to int) func(func(Row[int]) bool) {
			return func(yield func(Row[int]) bool) {
				for i := from; i < to; i++ {
					yield(Row[int]{Ref: i, Projection: trained.NewProjector().Project(all[i])})
				}
			}
		}
		build := []func(Index[int], func(int) bool) Index[int]{Build[int], BuildInPlace[int]}[trial/4%2]
		x := build(Index[int]{}.Append(rows(0, 650)), func(i int) bool { return i < 600 }).Append(rows(600, 700))
		if x.Len() != 700 {
			t.Fatalf("%d rows", x.Len())
		}
		var pruned float64
		for _, query := range []int{0, 1, 2, 400, 650, 690} {
			q := basis.NewProjector().Query(all[query])
			if q == nil {
				continue
			}
			w.SetQuery(all[query])
			distances := make([]float64, len(all))
			for i := range all {
				distances[i] = w.Exact(all[i])
			}
			pruned = max(pruned, checkBounds(t, distances, func(sink within) { x.Search(q, 3, sink, new(Scratch)) }))
		}
		if pruned < 0.3 {
			t.Errorf("%+v: the bounds rule out only %.0f%%", k, 100*pruned)
		}
	}
}

func TestNoSketchBoundExceedsItsEMD(t *testing.T) {
	r := sigtest.Rand(2)
	for trial := range 9 {
		ground := sigtest.Grounds[trial%3]
		var all []signature.Packed
		x := Index[int]{}.Append(func(yield func(Row[int]) bool) {
			for i := range 300 {
				all = append(all, sigtest.Pack(sigtest.Grid(r, 1+r.IntN(12), 1+trial)))
				yield(Row[int]{Ref: i, Sketch: emd.NewSketch(all[i])})
			}
		})
		solver, _ := emd.NewSolver(ground)
		solver.SetQuery(all[0])
		distances := make([]float64, len(all))
		for i := range all {
			distances[i] = solver.Distance(all[i])
		}
		search := func(sink within) { x.SearchEMD(emd.NewSketch(all[0]), ground, 3, sink, new(Scratch)) }
		if pruned := checkBounds(t, distances, search); pruned < 0.8 {
			t.Errorf("%s: the sketches rule out only %.0f%%", ground, 100*pruned)
		}
	}
}

func TestABuildKeepsEachWantedRowWhole(t *testing.T) {
	r := sigtest.Rand(5)
	for trial, count := range []int{0, 0, 1, 63, 64, 64, 128, 129, 1000, 1000} {
		want := map[int]Row[int]{}
		var rows []Row[int]
		for i := range count {
			row := Row[int]{Ref: i, Bits: r.Uint64()}
			for w := 0; w < headWords+2*stageWords && i%5 > 0; w++ {
				row.Projection = append(row.Projection, r.Int32())
			}
			if i%7 > 0 {
				row.Sketch = emd.Sketch{r.Uint32(), r.Uint32()}
			}
			rows = append(rows, row)
			if trial%3 == 0 || r.IntN(4) > 0 {
				want[i] = row
			}
		}
		build := []func(Index[int], func(int) bool) Index[int]{Build[int], BuildInPlace[int]}[trial%2]
		built := build(Index[int]{}.Append(slices.Values(rows)), func(i int) bool { return want[i].Bits != 0 })
		got := map[int]Row[int]{}
		for i := range built.Len() {
			got[built.Row(i).Ref] = built.Row(i)
		}
		if built.Len() != len(want) || !reflect.DeepEqual(got, want) {
			t.Errorf("of %d rows, %d were wanted and %d kept, or some have changed", count, len(want), built.Len())
		}
	}
}

func TestTiesDoNotUpsetASplit(t *testing.T) {
	r := sigtest.Rand(3)
	for _, spread := range []int{1, 3, math.MaxUint16} {
		points := make([]point, 500)
		for i := range points {
			points[i].at[0] = int16(r.IntN(spread))
		}
		moveLowestFirst(points, 192, 0)
		byValue := func(a, b point) int { return int(a.at[0]) - int(b.at[0]) }
		if byValue(slices.MaxFunc(points[:192], byValue), slices.MinFunc(points[192:], byValue)) > 0 {
			t.Errorf("spread %d: not divided", spread)
		}
	}
}
