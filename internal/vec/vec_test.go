package vec

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func fill[T any](n int, next func() T) []T {
	s := make([]T, n)
	for i := range s {
		s[i] = next()
	}
	return s
}

func randomPoints(r *rand.Rand, n, dims int, grid bool) *Points {
	p := new(Points)
	if grid {
		p.SetBytes(n, dims, fill((dims+3)/4*n, r.Uint32))
	} else {
		p.Reset(n, dims)
		copy(p.Coords, fill(len(p.Coords), r.Float32))
	}
	copy(p.Weights, fill(n, r.Float32))
	return p
}

func near(t *testing.T, what string, got, want []float32, tolerance float64) {
	t.Helper()
	for i := range want {
		if !(math.Abs(float64(got[i]-want[i])) <= tolerance*math.Abs(float64(want[i]))) {
			t.Fatalf("%s[%d] = %v, want %v", what, i, got[i], want[i])
		}
	}
}

func TestDistancesMatchFloat64AndAreExactOnTheGrid(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for trial := range 300 {
		dims, grid, g := 1+r.IntN(maxGridDims), trial%2 == 0, Ground(trial%3)
		a, b := randomPoints(r, 1+r.IntN(40), dims, grid), randomPoints(r, 1+r.IntN(70), dims, grid)
		got := make([]float32, a.Stride*b.Stride)
		Distances(got, a, 0, a.N, b, g)
		tolerance := 1e-5
		if grid {
			tolerance = 0
		}
		for i := range a.N {
			j := -1
			want := fill(b.N, func() float32 { j++; return float32(Distance(a, i, b, j, g)) })
			near(t, "distance", got[i*b.Stride:], want, tolerance)
		}
	}
}

func TestPointKernelsMatchTheirPlainTwins(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for range 50 {
		n, dims := 1+r.IntN(70), 1+r.IntN(20)
		a, b := randomPoints(r, 8, dims, true), randomPoints(r, n, dims, true)
		got, want := make([]float32, 8*b.Stride), make([]float32, 8*b.Stride)
		for name, twins := range map[string][2]func([]float32, *Points, int, *Points){
			"squared": {tileSquared, tileSquaredPlain}, "l1": {tileL1, tileL1Plain},
		} {
			twins[0](got, a, 0, b)
			twins[1](want, a, 0, b)
			near(t, name, got, want, 0)
		}
		for _, asDistances := range []bool{false, true} {
			tileProducts(got, a, 0, b, asDistances)
			tileProductsPlain(want, a, 0, b, asDistances)
			near(t, "products", got, want, 0)
		}
		for s := range Minus + 1 {
			x, y := make([]float32, b.Stride), make([]float32, b.Stride)
			accumulate(x, got, a.Weights[:7], s, 1e-4)
			accumulatePlain(y, got, a.Weights[:7], s, 1e-4)
			near(t, "accumulate", x, y, 4e-6)
		}
		columnNormsPlain(want[:b.Stride], b.Coords, dims)
		near(t, "norms", b.norms, want[:b.Stride], 0)
		packed := fill(2*n, r.Uint32)
		spreadBytes(got, packed, n, b.Stride)
		spreadBytesPlain(want, packed, n, b.Stride)
		for d := range 8 {
			near(t, "spread", got[d*b.Stride:], want[d*b.Stride:][:n], 0)
		}
	}
}

// Picture signatures are the same bytes everywhere only while these agree exactly.
func TestSliceKernelsEqualTheirPlainTwins(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	const n = 1024
	signed := fill(n, func() float32 { return float32(r.NormFloat64() * 100) })
	a, b := fill(n, r.Float32), fill(n, r.Float32)
	got, want := make([]float32, n), make([]float32, n)
	for op := range Abs + 1 {
		x := signed
		if op == Min || op == Max {
			x = a
		}
		mapOp(op, got, x, b)
		mapOpPlain(op, want, x, b)
		near(t, "map", got, want, 0)
	}
	affine(got, signed, 0.37, 1.1)
	affinePlain(want, signed, 0.37, 1.1)
	addScaled(got, a, 3.3)
	addScaledPlain(want, a, 3.3)
	near(t, "affine", got, want, 0)
	combine(got[:80], signed[:800], a[:10], 0.3)
	combinePlain(want[:80], signed[:800], a[:10], 0.3)
	near(t, "combine", got, want, 0)
	round(got, signed, -50, 120)
	roundPlain(want, signed, -50, 120)
	near(t, "round", got, want, 0)
	near(t, "dot", []float32{dot(a[:48], b[:48])}, []float32{dotPlain(a[:48], b[:48])}, 1e-6)
	var fours [3][4]float32
	FourDots(fours[:], a[:96], b[:128])
	var plainFours [3][4]float32
	fourDotsPlain(&plainFours[0], &plainFours[1], a[:32], a[32:64], b[:128])
	fourDotsPlain(&plainFours[2], &plainFours[2], a[64:96], a[64:96], b[:128])
	for i := range fours {
		near(t, "four dots", fours[i][:], plainFours[i][:], 1e-6)
	}

	gotLabels, wantLabels := make([]int32, n), make([]int32, n)
	copy(got, a)
	copy(want, a)
	keepNearest(got, gotLabels, b, 7)
	keepNearestPlain(want, wantLabels, b, 7)
	if !slices.Equal(got, want) || !slices.Equal(gotLabels, wantLabels) {
		t.Error("keepNearest differs")
	}
}

func TestBoundKernelsMatchTheirPlainTwins(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	coordinate := func() float32 { return float32(int32(r.Uint32())) }
	block := fill(16*Block, func() int32 { return int32(r.Uint32()) })
	upper, lower := fill(16, coordinate), fill(16, coordinate)
	var got, want [Block]float32
	blockDistancesPlain(&want, block, upper, lower, 0)
	for _, share := range []float32{0.3, 0.999, 1.001, 1.2} {
		reach := share * slices.Min(want[:])
		anyNear := blockDistances(&got, block, upper, lower, reach)
		if anyNear != (share > 1) || AtMost(&got, reach) != AtMost(&want, reach) {
			t.Fatalf("within %v of the nearest: got %v, want %v", share, got, want)
		}
	}
	blockDistances(&got, block, upper, lower, math.MaxFloat32)
	near(t, "block", got[:], want[:], 1e-5)
	near(t, "row", []float32{rowDistance(block[:16], upper, lower)},
		[]float32{rowDistancePlain(block[:16], upper, lower)}, 1e-5)
	bytes, steps := fill(64, func() float32 { return 255 * r.Float32() }), fill(64, r.Float32)
	near(t, "bytes", []float32{byteDistance(block[:16], bytes, steps)},
		[]float32{byteDistancePlain(block[:16], bytes, steps)}, 1e-5)
	for i, w := range block {
		block[i] = Pair(max(int16(w), int16(w>>16)), min(int16(w), int16(w>>16)))
	}
	boxDistances(&got, block, upper)
	boxDistancesPlain(&want, block, upper)
	near(t, "box", got[:], want[:], 1e-5)
	if atMost(&got, got[9]) != atMostPlain(&got, got[9]) {
		t.Error("atMost differs")
	}
	sketches, q := fill(9*Block, r.Uint32), fill(9, r.Uint32)
	for _, squared := range []bool{false, true} {
		sketchDistances(&got, sketches, q, squared)
		sketchDistancesPlain(&want, sketches, q, squared)
		near(t, "sketch", got[:], want[:], 0)
	}
}

func TestTransportKernelsEqualTheirPlainTwins(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 5))
	for range 50 {
		costs, prices := fill(5*48, r.Float32), fill(48, r.Float32)
		got, want := make([]int32, len(costs)), make([]int32, len(costs))
		quantize(got, costs, 1<<20)
		quantizePlain(want, costs, 1<<20)
		rows := fill(5, func() int32 { return r.Int32N(1 << 20) })
		columns := fill(48, func() int32 { return r.Int32N(1 << 20) })
		if !slices.Equal(got, want) || largest(costs) != largestPlain(costs) ||
			cheapest(got, rows, columns, 255) != cheapestPlain(got, rows, columns, 255) {
			t.Fatal("quantize, largest or cheapest differs")
		}
		x, y := make([]float32, 53), make([]float32, 53)
		reduceRows(x[:5], x[5:], costs, prices)
		reduceRowsPlain(y[:5], y[5:], costs, prices)
		near(t, "reduce", x, y, 0)
		columnMinima(x[:48], costs)
		columnMinimaPlain(y[:48], costs)
		near(t, "minima", x, y, 0)
	}
}

func TestWideKernelsMatchTheirPlainTwins(t *testing.T) {
	r := rand.New(rand.NewPCG(6, 6))
	for trial := range 90 {
		coords, point, weights := fill(5*32, r.NormFloat64), fill(5, r.NormFloat64), fill(32, r.Float64)
		got, want, s, c := make([]float64, 32), make([]float64, 32), Similarity(trial/3%3), 3*r.Float64()
		wideDistances(got, coords, point, Ground(trial%3))
		wideDistancesPlain(want, coords, point, Ground(trial%3))
		a, b := wideSum(got, weights, s, c), wideSumPlain(want, weights, s, c)
		if !(math.Abs(a-b) <= 2e-14*math.Abs(b)) {
			t.Fatalf("trial %d: got %v, want %v", trial, a, b)
		}
	}
}
