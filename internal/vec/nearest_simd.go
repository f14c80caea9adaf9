//go:build goexperiment.simd

package vec

import (
	"simd"
	"unsafe"
)

// pairBytes writes a row for each dimension, in which word i holds a coordinate of point i and of
// point i+apart, and then a row of their halved squared lengths.
func pairBytes(dst, packed []uint32, n, apart, stride int) {
	out, in, rows := start(dst), start(packed), len(dst)/stride-1
	half, low := simd.BroadcastUint32s(0xffff), simd.BroadcastUint32s(0x00ff00ff)
	for i := 0; i < stride; i += lanes() {
		var sum simd.Uint16s
		for d, at := 0, i; d < rows; d, at = d+4, at+n {
			a, b := simd.LoadUint32s(words(in, at)), simd.LoadUint32s(words(in, at+apart))
			front, back := a.And(half).Or(b.ShiftAllLeft(16)), a.ShiftAllRight(16).Or(b.AndNot(half))
			w, x, y, z := front.And(low), front.ShiftAllRight(8).And(low), back.And(low), back.ShiftAllRight(8).And(low)
			column := unsafe.Add(out, 4*(d*stride+i))
			storeColumn(column, stride, w.BitsToFloat32(), x.BitsToFloat32(), y.BitsToFloat32(), z.BitsToFloat32())
			sum = sum.Add(halfSquare(w)).Add(halfSquare(x)).Add(halfSquare(y)).Add(halfSquare(z))
		}
		sum.ReshapeToUint32s().Store(words(out, rows*stride+i))
	}
}

func halfSquare(x simd.Uint32s) simd.Uint16s {
	y := x.ReshapeToUint16s()
	return y.Mul(y).ShiftAllRight(1)
}

// nearestSquares keeps a tile in registers: three vectors of the query, s, t and u, against three
// pairs of points, numbered 0 to 2.
//
//go:nocheckptr
func nearestSquares(dst []float32, query, pairs []uint32, dims, count, stride int) {
	halves, width := pairs[len(pairs)-stride:], 4*lanes()
	for j := 0; j < len(dst); j += nearestTile * lanes() {
		lowS := simd.BroadcastUint16s(0xffff)
		lowT, lowU := lowS, lowS
		for i := 0; i < count; i += nearestTile {
			xs, ys, h := start(pairs[i:]), start(query[j:]), (*[3]uint32)(halves[i:])
			s0 := simd.BroadcastUint32s(h[0]).ReshapeToUint16s()
			s1 := simd.BroadcastUint32s(h[1]).ReshapeToUint16s()
			s2 := simd.BroadcastUint32s(h[2]).ReshapeToUint16s()
			t0, t1, t2, u0, u1, u2 := s0, s1, s2, s0, s1, s2
			for d, xStep, yStep := dims, 4*stride, 4*len(dst); d > 0; {
				s, t := simd.LoadUint16s((*shorts)(ys)[:]), simd.LoadUint16s((*shorts)(unsafe.Add(ys, width))[:])
				u := simd.LoadUint16s((*shorts)(unsafe.Add(ys, 2*width))[:])
				x := simd.BroadcastUint32s((*[3]uint32)(xs)[0]).ReshapeToUint16s()
				s0, t0, u0, ys = s0.Sub(x.Mul(s)), t0.Sub(x.Mul(t)), u0.Sub(x.Mul(u)), unsafe.Add(ys, yStep)
				x = simd.BroadcastUint32s((*[3]uint32)(xs)[1]).ReshapeToUint16s()
				s1, t1, u1, d = s1.Sub(x.Mul(s)), t1.Sub(x.Mul(t)), u1.Sub(x.Mul(u)), d-1
				x = simd.BroadcastUint32s((*[3]uint32)(xs)[2]).ReshapeToUint16s()
				s2, t2, u2, xs = s2.Sub(x.Mul(s)), t2.Sub(x.Mul(t)), u2.Sub(x.Mul(u)), unsafe.Add(xs, xStep)
			}
			// The query's last row holds its halved squared lengths.
			s := simd.LoadUint16s((*shorts)(ys)[:])
			t := simd.LoadUint16s((*shorts)(unsafe.Add(ys, width))[:])
			u := simd.LoadUint16s((*shorts)(unsafe.Add(ys, 2*width))[:])
			lowS = lowS.Min(s0.Add(s)).Min(s1.Add(s).Min(s2.Add(s)))
			lowT = lowT.Min(t0.Add(t)).Min(t1.Add(t).Min(t2.Add(t)))
			lowU = lowU.Min(u0.Add(u)).Min(u1.Add(u).Min(u2.Add(u)))
		}
		nearerSquare(lowS, dims).Store(dst[j:])
		nearerSquare(lowT, dims).Store(dst[j+lanes():])
		nearerSquare(lowU, dims).Store(dst[j+2*lanes():])
	}
}

type shorts = [2 * Pad]uint16

// nearerSquare turns the lesser half of each word into a bound on a squared distance.
func nearerSquare(x simd.Uint16s, dims int) simd.Float32s {
	both := x.ReshapeToUint32s()
	low := both.ShiftAllRight(16).Min(both.And(simd.BroadcastUint32s(0xffff))).BitsToInt32()
	return low.Add(low).Sub(simd.BroadcastInt32s(int32(dims))).Max(simd.BroadcastInt32s(0)).ConvertToFloat32()
}
