package emd_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/semblance/semblance/core/emd"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/sigtest"
)

func ground(g signature.Ground, x, y []float32) (sum float64) {
	for d := range x {
		gap := math.Abs(float64(x[d]) - float64(y[d]))
		if g != signature.L1 {
			gap *= gap
		}
		sum += gap
	}
	if g == signature.L2 {
		return math.Sqrt(sum)
	}
	return sum
}

// checkProof verifies a feasible flow and feasible duals of equal value, which
// together prove the optimum.
func checkProof(t *testing.T, a, b signature.Signature, g signature.Ground) float64 {
	t.Helper()
	plan, err := emd.Transport(a, b, g)
	if err != nil {
		t.Fatal(err)
	}
	totals := [2]float64{sigtest.Pack(a).Total(), sigtest.Pack(b).Total()}
	moved, work, sent := min(totals[0], totals[1]), 0.0, 0.0
	used := [2][]float64{make([]float64, a.Len()), make([]float64, b.Len())}
	for _, m := range plan.Flow {
		if !(m.Weight > 0) {
			t.Fatalf("move of %v", m.Weight)
		}
		used[0][m.From] += m.Weight
		used[1][m.To] += m.Weight
		sent += m.Weight
		work += m.Weight * ground(g, a.Point(m.From), b.Point(m.To))
	}
	if math.Abs(sent-moved) > 1e-11*moved || math.Abs(work/moved-plan.Distance) > 1e-11*plan.Distance {
		t.Fatalf("moved %v of %v at %v, but the distance is %v", sent, moved, work/moved, plan.Distance)
	}
	var dual, size float64
	for side, values := range [2][]float64{plan.From, plan.To} {
		for i, w := range [2]signature.Signature{a, b}[side].Weights {
			if used[side][i] > float64(w)+1e-11*moved {
				t.Fatalf("point %d carries %v of %v", i, used[side][i], w)
			}
			if w > 0 {
				dual, size = dual+float64(w)*values[i], max(size, math.Abs(values[i]))
				if totals[side] > moved && values[i] > 1e-12*(1+size) {
					t.Fatalf("the heavier side has the dual value %v", values[i])
				}
			}
		}
	}
	for i, u := range plan.From {
		for j, v := range plan.To {
			if c := ground(g, a.Point(i), b.Point(j)); u+v > c+1e-12*(c+size) {
				t.Fatalf("duals %v + %v exceed the cost %v", u, v, c)
			}
		}
	}
	if math.Abs(dual-work) > 1e-10*(work+size*moved) {
		t.Fatalf("dual value %v, primal %v", dual, work)
	}
	return plan.Distance
}

// awkward returns signatures with ties, zero weights or unequal totals.
func awkward(r *rand.Rand, style, dims int) signature.Signature {
	s := sigtest.Floats(r, 1+r.IntN(50), dims)
	switch style {
	case 0:
		return sigtest.Grid(r, s.Len(), dims)
	case 1:
		for i := range s.Points {
			s.Points[i] = float32(r.IntN(3))
		}
		for i := range s.Weights {
			s.Weights[i] = 1
		}
	case 2:
		scale := float32(math.Pow(10, float64(r.IntN(7)-3)))
		for i := range s.Weights {
			s.Weights[i] *= scale * float32(max(r.IntN(2), 1-i))
		}
	}
	return s
}

func TestFlowIsFeasibleAndItsDualsProveItOptimal(t *testing.T) {
	r := sigtest.Rand(1)
	for trial := range 1200 {
		dims, g := 1+r.IntN(14), sigtest.Grounds[trial%3]
		a, b := awkward(r, trial%4, dims), awkward(r, trial%4, dims)
		want := checkProof(t, a, b, g)
		s, _ := emd.NewSolver(g)
		s.SetQuery(sigtest.Pack(a))
		for _, limit := range []float64{0, want / 2, want * 0.97, want} {
			got, solved := s.Within(sigtest.Pack(b), limit)
			if solved && got != want || !solved && (got > want || got <= limit) {
				t.Fatalf("trial %d: Within(%v) = %v, %v; the distance is %v", trial, limit, got, solved, want)
			}
		}
	}
}

func TestThousandPointsEndAtTheOptimum(t *testing.T) {
	r := sigtest.Rand(2)
	checkProof(t, sigtest.Floats(r, 1000, 2), sigtest.Floats(r, 1000, 2), signature.L2)
}

func TestSmallCostsSurviveBesideHugeOnes(t *testing.T) {
	r := sigtest.Rand(3)
	for _, g := range sigtest.Grounds {
		a, b := sigtest.Grid(r, 40, 3), sigtest.Grid(r, 40, 3)
		for i := range a.Points {
			a.Points[i], b.Points[i] = a.Points[i]/1024, b.Points[i]/1024
		}
		want := checkProof(t, a, b, g) / 2
		for _, s := range []*signature.Signature{&a, &b} {
			s.Points, s.Weights = append(s.Points, 1e8, 0, 0), append(s.Weights, 1000)
		}
		if got := checkProof(t, a, b, g); math.Abs(got-want) > 1e-6*want {
			t.Errorf("%s: %v with a shared far point, want %v", g, got, want)
		}
	}
}

func TestSolverAllocatesNothingForEachPair(t *testing.T) {
	r := sigtest.Rand(4)
	s, _ := emd.NewSolver(signature.L2)
	s.SetQuery(sigtest.Pack(sigtest.Floats(r, 30, 5)))
	p := sigtest.Pack(sigtest.Floats(r, 40, 5))
	if n := testing.AllocsPerRun(10, func() { s.Distance(p) }); n > 0 {
		t.Errorf("%v allocations", n)
	}
}

func BenchmarkDistance(b *testing.B) {
	for _, n := range []int{16, 32, 64, 128, 512} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			r := sigtest.Rand(5)
			var all [512]signature.Packed
			for i := range all {
				all[i] = sigtest.Pack(sigtest.Floats(r, n, 7))
			}
			s, _ := emd.NewSolver(signature.L2)
			for i := 0; b.Loop(); i++ {
				s.SetQuery(all[i/7%len(all)])
				s.Distance(all[i%len(all)])
			}
		})
	}
}

func ExampleTransport() {
	a, _ := signature.New("", [][]float32{{0, 0}}, []float32{1})
	b, _ := signature.New("", [][]float32{{3, 4}}, []float32{1})
	plan, _ := emd.Transport(a, b, signature.L2)
	fmt.Println(plan.Distance, plan.Flow)
	// Output: 5 [{0 0 1}]
}
