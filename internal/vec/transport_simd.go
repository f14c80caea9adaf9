//go:build goexperiment.simd

package vec

import (
	"math"
	"simd"
	"unsafe"
)

var counting = [Pad]int32{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}

// cheapest goes down two vectors of columns at a time, v and w, whose costs x and y lie at the
// places p and q. A last odd one is done twice.
//
//go:nocheckptr
func cheapest(costs, rows, columns []int32, mask int32) int32 {
	var all [Pad]int32
	cs, vs, n := start(costs), start(columns), len(columns)
	best, keep, step := simd.BroadcastInt32s(math.MaxInt32), simd.BroadcastInt32s(^mask), simd.BroadcastInt32s(int32(n))
	for j := 0; j < n; j += 2 * lanes() {
		next, at := min(lanes(), n-lanes()-j), j
		v, w := simd.LoadInt32s(ints(vs, j)), simd.LoadInt32s(ints(vs, j+next))
		p := simd.LoadInt32s(counting[:]).Add(simd.BroadcastInt32s(int32(j)))
		q := p.Add(simd.BroadcastInt32s(int32(next)))
		for i := 0; i < len(rows); {
			u, x := simd.BroadcastInt32s(rows[i]), simd.LoadInt32s((*[Pad]int32)(unsafe.Add(cs, 4*at))[:])
			y := simd.LoadInt32s((*[Pad]int32)(unsafe.Add(cs, 4*(at+next)))[:])
			x, y, i = x.Add(v).Sub(u).And(keep).Or(p), y.Add(w).Sub(u).And(keep).Or(q), i+1
			best, p, q, at = x.Min(y).Min(best), p.Add(step), q.Add(step), at+n
		}
	}
	return smallest(best, &all)
}

func quantize(dst []int32, a []float32, scale float32) {
	out, in, s := start(dst), start(a), splat(scale)
	for i := 0; i+lanes() <= len(dst); i += lanes() {
		load(in, i).Mul(s).ConvertToInt32().Store(ints(out, i))
	}
}

func largest(a []float32) float32 {
	var all [Pad]int32
	var high simd.Int32s
	for i := 0; i+lanes() <= len(a); i += lanes() {
		high = high.Max(simd.LoadInt32s(ints(start(a), i)))
	}
	bits := -smallest(high.Neg(), &all)
	leave()
	return math.Float32frombits(uint32(bits))
}

func reduceRows(rows, columns, costs, prices []float32) {
	var all [Pad]int32
	cs, ps, n, huge := start(costs), start(prices), len(columns), splat(math.MaxFloat32)
	for i := range rows {
		low := huge
		for j := 0; j < n; j += lanes() {
			low = least(low, load(cs, i*n+j).Add(load(ps, j)))
		}
		rows[i] = math.Float32frombits(uint32(smallest(low.ToBits().BitsToInt32(), &all)))
	}
	for j := 0; j < n; j += lanes() {
		low := huge
		for i, u := range rows {
			low = low.Min(load(cs, i*n+j).Sub(splat(u)))
		}
		low.Store(columns[j:])
	}
}

func columnMinima(dst, rows []float32) {
	in := start(rows)
	for j := 0; j < len(dst); j += lanes() {
		// Two chains, from the top and from the bottom, hide the minimum's latency.
		low := simd.LoadFloat32s(rows[j:]).ToBits()
		other := low
		for top, bottom := j, len(rows)-len(dst)+j; top <= bottom; {
			low, top = low.Min(simd.LoadUint32s(words(in, top))), top+len(dst)
			other, bottom = other.Min(simd.LoadUint32s(words(in, bottom))), bottom-len(dst)
		}
		low = low.Min(other)
		low.BitsToFloat32().Store(dst[j:])
	}
}
