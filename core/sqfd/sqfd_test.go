package sqfd_test

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/semblance/semblance/core/emd"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/core/sqfd"
	"github.com/semblance/semblance/internal/sigtest"
)

func distance(t *testing.T, a, b signature.Signature, k sqfd.Kernel) float64 {
	t.Helper()
	d, err := sqfd.Distance(a, b, k)
	if err != nil || math.IsNaN(d) {
		t.Fatal(d, err)
	}
	w, _ := sqfd.NewWorkspace(k)
	w.SetQuery(w.Prepare(sigtest.Pack(a)))
	if low, high := w.Estimate(w.Prepare(sigtest.Pack(b))); !(low <= d && d <= high) {
		t.Fatalf("%+v: the float32 range %v to %v misses %v", k, low, high, d)
	}
	return d
}

func TestReferenceValuesAndTheFloat32Margin(t *testing.T) {
	data, err := os.ReadFile("../testdata/reference.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		var pair struct {
			Name string
			A, B struct {
				Points  [][]float32
				Weights []float32
			}
			Checks []struct {
				Metric, Kernel, Ground string
				Sigma, Alpha, Distance float64
			}
		}
		if err := json.Unmarshal([]byte(line), &pair); err != nil || len(pair.Checks) == 0 {
			t.Fatal(err)
		}
		a, _ := signature.New("", pair.A.Points, pair.A.Weights)
		b, _ := signature.New("", pair.B.Points, pair.B.Weights)
		for _, c := range pair.Checks {
			got, _ := emd.Distance(a, b, signature.Ground(c.Ground))
			if c.Metric == "sqfd" {
				kind, ground := sqfd.Kind(c.Kernel), signature.Ground(c.Ground)
				got = distance(t, a, b, sqfd.Kernel{Kind: kind, Ground: ground, Sigma: c.Sigma, Alpha: c.Alpha})
			}
			if math.Abs(got-c.Distance) > 1e-4*max(1, c.Distance) {
				t.Errorf("%s, %+v: got %v", pair.Name, c, got)
			}
		}
	}
}

func TestIsAMetric(t *testing.T) {
	r := sigtest.Rand(1)
	for trial := range 900 {
		random, scale := sigtest.Floats, 1.0
		if trial%2 == 0 {
			random, scale = sigtest.Grid, 30
		}
		k := sigtest.Kernels(scale * math.Exp(r.NormFloat64()))[trial%9]
		dims := 1 + r.IntN(24)
		a, b, c := random(r, 1+r.IntN(40), dims), random(r, 1+r.IntN(40), dims), random(r, 1+r.IntN(40), dims)
		ab, ba, ac, cb := distance(t, a, b, k), distance(t, b, a, k), distance(t, a, c, k), distance(t, c, b, k)
		if math.Abs(ab-ba) > 1e-9*(1+ab) || ab > (ac+cb)*(1+1e-5) || distance(t, a, a, k) != 0 {
			t.Fatalf("%+v: ab %v, ba %v, ac %v, cb %v", k, ab, ba, ac, cb)
		}
	}
}

func TestGridShortcutEqualsTheGeneralSum(t *testing.T) {
	r := sigtest.Rand(2)
	for _, k := range sigtest.Kernels(40) {
		a, b := sigtest.Grid(r, 30, 19), sigtest.Grid(r, 21, 19)
		want := distance(t, a, b, k)
		for _, points := range [][]float32{a.Points, b.Points} {
			for i := range points {
				points[i] += 0.5
			}
		}
		if got := distance(t, a, b, k); math.Abs(got-want) > 1e-11*want {
			t.Errorf("%+v: %v off the grid, %v on it", k, got, want)
		}
	}
}

func TestExtremeSizesStayInsideTheMargin(t *testing.T) {
	r := sigtest.Rand(3)
	for trial := range 900 {
		size, weight := math.Pow(10, float64(r.IntN(45)-30)), float32(math.Pow(10, float64(r.IntN(45)-30)))
		a, b := sigtest.Floats(r, 5, 3), sigtest.Floats(r, 5, 3)
		for i := range a.Points {
			a.Points[i], b.Points[i] = a.Points[i]*float32(size), b.Points[i]*float32(size)
		}
		for i := range a.Weights {
			a.Weights[i], b.Weights[i] = a.Weights[i]*weight, b.Weights[i]*weight
		}
		distance(t, a, b, sigtest.Kernels(math.Pow(10, float64(r.IntN(24)-9)))[trial%9])
	}
}

func TestRefusals(t *testing.T) {
	a := sigtest.Floats(sigtest.Rand(4), 3, 2)
	heavy, named := a, a
	heavy.Weights, named.Profile = slices.Repeat([]float32{2}, 3), "image-1"
	for want, c := range map[string]struct {
		b signature.Signature
		k sqfd.Kernel
	}{
		"equal totals":     {heavy, sqfd.Kernel{Kind: sqfd.Minus, Ground: signature.L2}},
		`"image-1"`:        {named, sqfd.Default()},
		"2 dimensions":     {sigtest.Floats(sigtest.Rand(4), 3, 5), sqfd.Default()},
		"sigma: is 0":      {a, sqfd.Kernel{Kind: sqfd.Gaussian, Ground: signature.L2}},
		`ground: is "l3"`:  {a, sqfd.Kernel{Kind: sqfd.Minus, Ground: "l3"}},
		`kernel: is "cos"`: {a, sqfd.Kernel{Kind: "cos"}},
	} {
		if _, err := sqfd.Distance(a, c.b, c.k); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func BenchmarkDefaultPicture(b *testing.B) {
	r := sigtest.Rand(5)
	w, _ := sqfd.NewWorkspace(sigtest.Kernels(30)[0])
	w.SetQuery(w.Prepare(sigtest.Pack(sigtest.Grid(r, 48, 19))))
	p := w.Prepare(sigtest.Pack(sigtest.Grid(r, 48, 19)))
	b.Run("float32", func(b *testing.B) {
		for b.Loop() {
			w.Estimate(p)
		}
	})
	b.Run("float64", func(b *testing.B) {
		for b.Loop() {
			w.Exact(p)
		}
	})
}

func ExampleDistance() {
	a, _ := signature.New("", [][]float32{{0, 0}, {1, 0}}, []float32{0.5, 0.5})
	b, _ := signature.New("", [][]float32{{0, 1}}, []float32{1})
	d, _ := sqfd.Distance(a, b, sqfd.Default())
	fmt.Printf("%.4f\n", d)
	// Output: 0.9104
}
