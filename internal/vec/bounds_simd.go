//go:build goexperiment.simd

package vec

import (
	"simd"
	"unsafe"
)

// run is one word of each row of a block.
type run = [Block]int32

// blockDistances takes four vectors at a time, so that on AVX-512 it reads memory in order.
//
//go:nocheckptr
func blockDistances(dst *[Block]float32, block []int32, upper, lower []float32, reach float32) (reached bool) {
	var all [Pad]int32
	in := start(block)
	for i := 0; i < Block; i += 4 * lanes() {
		var a, b, c, d simd.Float32s
		// The first half of the words often shows that no row is near.
		near := true
		for k, end := 0, len(upper)/2; near && k < len(upper); end = len(upper) {
			for at := unsafe.Add(in, 4*(k*Block+i)); k < end; {
				u, l := simd.BroadcastFloat32s(upper[k]), simd.BroadcastFloat32s(lower[k])
				w, x := simd.LoadInt32s((*run)(at)[:]), simd.LoadInt32s((*run)(at)[u.Len():])
				y, z := simd.LoadInt32s((*run)(at)[2*u.Len():]), simd.LoadInt32s((*run)(at)[3*u.Len():])
				e, f := w.ConvertToFloat32().Sub(u), x.ConvertToFloat32().Sub(u)
				g, h := y.ConvertToFloat32().Sub(u), z.ConvertToFloat32().Sub(u)
				a, b, c, d, k = e.MulAdd(e, a), f.MulAdd(f, b), g.MulAdd(g, c), h.MulAdd(h, d), k+1
				e, f = w.ShiftAllLeft(16).ConvertToFloat32().Sub(l), x.ShiftAllLeft(16).ConvertToFloat32().Sub(l)
				g, h = y.ShiftAllLeft(16).ConvertToFloat32().Sub(l), z.ShiftAllLeft(16).ConvertToFloat32().Sub(l)
				a, b, c, d, at = e.MulAdd(e, a), f.MulAdd(f, b), g.MulAdd(g, c), h.MulAdd(h, d), unsafe.Add(at, 4*Block)
			}
			beyond := least(least(a, b), least(c, d)).Sub(splat(reach))
			near = smallest(beyond.ToBits().BitsToInt32(), &all) <= 0
		}
		storeColumn(start(dst[i:]), lanes(), a, b, c, d)
		reached = reached || near
	}
	return reached
}

func rowDistance(row []int32, upper, lower []float32) float32 {
	var all vector
	var s0, s1 simd.Float32s
	in, us, ls := start(row), start(upper), start(lower)
	for d := 0; d+lanes() <= len(row); d += lanes() {
		w := simd.LoadInt32s(ints(in, d))
		u, l := w.ConvertToFloat32().Sub(load(us, d)), w.ShiftAllLeft(16).ConvertToFloat32().Sub(load(ls, d))
		s0, s1 = u.MulAdd(u, s0), l.MulAdd(l, s1)
	}
	return total(s0.Add(s1), &all)
}

func byteDistance(row []int32, q, steps []float32) float32 {
	var all vector
	var s0, s1 simd.Float32s
	in, qs, ss, n, low := start(row), start(q), start(steps), len(row), simd.BroadcastUint32s(255)
	for d := 0; d+lanes() <= n; d += lanes() {
		w := simd.LoadUint32s(words(in, d))
		a := w.And(low).BitsToInt32().ConvertToFloat32().Sub(load(qs, d)).Mul(load(ss, d))
		b := w.ShiftAllRight(8).And(low).BitsToInt32().ConvertToFloat32().Sub(load(qs, d+n)).Mul(load(ss, d+n))
		c := w.ShiftAllRight(16).And(low).BitsToInt32().ConvertToFloat32().Sub(load(qs, d+2*n)).Mul(load(ss, d+2*n))
		e := w.ShiftAllRight(24).BitsToInt32().ConvertToFloat32().Sub(load(qs, d+3*n)).Mul(load(ss, d+3*n))
		s0, s1 = a.MulAdd(a, c.MulAdd(c, s0)), b.MulAdd(b, e.MulAdd(e, s1))
	}
	return total(s0.Add(s1), &all)
}

func boxDistances(dst *[Block]float32, boxes []int32, q []float32) {
	in := start(boxes)
	for i := 0; i < Block; i += lanes() {
		var sum simd.Float32s
		for d, value := range q {
			x, w := splat(value), simd.LoadInt32s(ints(in, d*Block+i))
			gap := x.Sub(x.Min(w.ConvertToFloat32()).Max(w.ShiftAllLeft(16).ConvertToFloat32()))
			sum = gap.MulAdd(gap, sum)
		}
		sum.Store(dst[i:])
	}
}

func sketchDistances(dst *[Block]float32, block, q []uint32, squared bool) {
	in, ones := start(block), simd.BroadcastUint8s(1)
	evens, half := simd.BroadcastUint32s(0x00ff00ff), simd.BroadcastUint32s(0xffff)
	for i := 0; i < Block; i += lanes() {
		var sum simd.Float32s
		for d, word := range q {
			x := simd.BroadcastUint32s(word).ReshapeToUint8s()
			y := simd.LoadUint32s(words(in, d*Block+i)).ReshapeToUint8s()
			g := x.SubSaturated(y).Or(y.SubSaturated(x)).SubSaturated(ones).ReshapeToUint32s()
			// Add the four bytes of each word, two and two.
			g = g.And(evens).Add(g.ShiftAllRight(8).And(evens))
			gaps := g.And(half).Add(g.ShiftAllRight(16)).BitsToInt32().ConvertToFloat32()
			if squared {
				gaps = gaps.Mul(gaps)
			}
			sum = sum.Add(gaps)
		}
		sum.Store(dst[i:])
	}
}

var powersOfTwo = func() (p [32]int32) {
	for i := range p {
		p[i] = 1 << i
	}
	return p
}()

func atMost(values *[Block]float32, limit float32) (set uint64) {
	var lows, highs [Pad]uint32
	var low, high simd.Int32s
	for i, l := 0, splat(limit); i < 32; i += lanes() {
		bit := simd.LoadInt32s(powersOfTwo[i:])
		low = low.Or(bit.Masked(simd.LoadFloat32s(values[i:]).LessEqual(l)))
		high = high.Or(bit.Masked(simd.LoadFloat32s(values[32+i:]).LessEqual(l)))
	}
	low.ToBits().Store(lows[:])
	high.ToBits().Store(highs[:])
	for i := range lanes() {
		set |= uint64(lows[i]) | uint64(highs[i])<<32
	}
	return set
}
