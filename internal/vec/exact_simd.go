//go:build goexperiment.simd

package vec

import (
	"math"
	"simd"
	"unsafe"
)

//go:nocheckptr
func doubles(p unsafe.Pointer, i int) []float64 { return (*[Pad / 2]float64)(unsafe.Add(p, 8*i))[:] }

func wideDistances(dst, coords, point []float64, g Ground) {
	in, n, half := start(coords[:len(dst)*len(point)]), len(dst), lanes()/2
	for j := 0; j < n; j += lanes() {
		var a, b simd.Float64s
		at := j
		for _, value := range point {
			x := simd.BroadcastFloat64s(value)
			p, q := x.Sub(simd.LoadFloat64s(doubles(in, at))), x.Sub(simd.LoadFloat64s(doubles(in, at+half)))
			at += n
			if g == L1 {
				a, b = a.Add(p.Abs()), b.Add(q.Abs())
			} else {
				a, b = p.MulAdd(p, a), q.MulAdd(q, b)
			}
		}
		if g == L2 {
			a, b = a.Sqrt(), b.Sqrt()
		}
		a.Store(dst[j:])
		b.Store(dst[j+half:])
	}
}

func wide(x float64) simd.Float64s { return simd.BroadcastFloat64s(x) }

func wideSum(deltas, weights []float64, s Similarity, c float64) float64 {
	if s == Decay {
		return wideDecay(deltas, weights, c)
	}
	var all [Pad / 2]float64
	var sum simd.Float64s
	for j := 0; j < len(deltas); j += sum.Len() {
		delta, w := simd.LoadFloat64s(deltas[j:]), simd.LoadFloat64s(weights[j:])
		if s == Inverse {
			sum = sum.Add(w.Div(delta.Add(wide(c))))
		} else {
			sum = sum.Sub(w.Mul(delta))
		}
	}
	return wideTotal(sum, &all)
}

// wideTotal is total for float64.
func wideTotal(v simd.Float64s, all *[Pad / 2]float64) (sum float64) {
	v.Store(all[:])
	leave()
	for _, x := range all[:v.Len()] {
		sum += x
	}
	return sum
}

// wideDecay splits the exponent as accumulateDecay does, and takes twelve terms of the series
// of e^x for the part within ±½·ln 2, which leaves only float64's own rounding.
func wideDecay(deltas, weights []float64, c float64) float64 {
	var all [Pad / 2]float64
	var sum simd.Float64s
	rate, lowest, round, ln2 := wide(c), wide(-700), wide(3<<51), wide(math.Ln2)
	one, t2, t3, t4, t5, t6 := wide(1), wide(1.0/2), wide(1.0/6), wide(1.0/24), wide(1.0/120), wide(1.0/720)
	t7, t8, t9 := wide(1.0/5040), wide(1.0/40320), wide(1.0/362880)
	t10, t11, t12 := wide(1.0/3628800), wide(1.0/39916800), wide(1.0/479001600)
	for j := 0; j < len(deltas); j += sum.Len() {
		exponent := simd.LoadFloat64s(deltas[j:]).Mul(rate).Max(lowest)
		whole := exponent.Add(round)
		x := exponent.Sub(whole.Sub(round)).Mul(ln2)
		p := x.MulAdd(t12, t11).MulAdd(x, t10).MulAdd(x, t9).MulAdd(x, t8).MulAdd(x, t7).MulAdd(x, t6)
		p = p.MulAdd(x, t5).MulAdd(x, t4).MulAdd(x, t3).MulAdd(x, t2).MulAdd(x, one).MulAdd(x, one)
		value := p.ToBits().Add(whole.ToBits().ShiftAllLeft(52)).BitsToFloat64()
		sum = value.MulAdd(simd.LoadFloat64s(weights[j:]), sum)
	}
	return wideTotal(sum, &all)
}
