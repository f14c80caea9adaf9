package index

import (
	"math"
	"testing"

	"github.com/semblance/semblance/core/sqfd"
	"github.com/semblance/semblance/internal/sigtest"
)

func TestNoVectorOrCellRulesOutARowAtItsOwnDistance(t *testing.T) {
	r := sigtest.Rand(4)
	for trial := range 18 {
		k := sigtest.Kernels(0.5)[trial%9]
		w, _ := sqfd.NewWorkspace(k)
		var all []sqfd.Prepared
		for i := range 400 {
			s := sigtest.Floats(r, 1+r.IntN(4), 2)
			for j := range s.Points {
				s.Points[j] = s.Points[j]*float32(1+i/380*50) + float32(trial/9*1000)
			}
			all = append(all, w.Prepare(sigtest.Pack(s)))
		}
		basis, err := TrainVectors(k, all[:200], Size{Landmarks: 48, Directions: trial % 3 * 63})
		if err != nil {
			t.Fatal(k, err)
		}
		projector, rows := basis.NewProjector(), map[int]Vectors{}
		var heads [][]float32
		for i, s := range all {
			if v := projector.Vectors(s); v.Head != nil {
				rows[i] = v
				heads = append(heads, rows[i].Head)
			}
		}
		centres := NewHeads(Centres(heads, 30))
		cells, shut := NewCells(centres), 0
		for _, query := range []int{0, 1, 300, 390} {
			q := projector.VectorQuery(all[query])
			if q == nil {
				continue
			}
			w.SetQuery(all[query])
			for i, v := range rows {
				reach, reached := q.Reach(w.Exact(all[i])), make([]bool, centres.Len())
				cells.Mark(reached, q.Head, reach)
				head := math.Sqrt(float64(NewHeads(v.Head).SquaredGaps(nil, q.Head)[0]))
				ruledOut := head > reach || q.Gap(v.Whole) > reach || !reached[cells.Of(v.Head)]
				if ruledOut || len(v.Whole) != basis.WholeLength() {
					t.Fatalf("%+v: row %d is ruled out: head %v, whole %v, reach %v", k, i, head, q.Gap(v.Whole), reach)
				}
				if !reached[cells.Of(rows[2].Head)] && q.Gap(rows[2].Whole) > reach {
					shut++
				}
			}
		}
		if shut == 0 {
			t.Errorf("%+v: nothing was ruled out", k)
		}
	}
}
