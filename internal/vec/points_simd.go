//go:build goexperiment.simd

package vec

import "simd"

func columnNorms(dst, coords []float32, dims int) {
	in := start(coords[:dims*len(dst)])
	for j := 0; j < len(dst); j += lanes() {
		var sum simd.Float32s
		for d := range dims {
			x := load(in, d*len(dst)+j)
			sum = x.MulAdd(x, sum)
		}
		sum.Store(dst[j:])
	}
}

func spreadBytes(dst []float32, packed []uint32, n, stride int) {
	var last [Pad]uint32
	out, low := start(dst[:4*stride*(len(packed)/n)]), simd.BroadcastUint32s(255)
	for at := 0; len(packed) > 0; at, packed = at+4*stride, packed[n:] {
		for i := 0; i < stride; i += lanes() {
			// Padding may repeat words of the next row: those points have no weight.
			var w simd.Uint32s
			if i+lanes() <= len(packed) {
				w = simd.LoadUint32s(packed[i:])
			} else if i < n {
				// Go 1.27's LoadUint32sPart reads a whole vector, and faults at the end of the heap.
				copy(last[:], packed[i:n])
				w = simd.LoadUint32s(last[:])
			}
			w.And(low).BitsToInt32().ConvertToFloat32().Store(floats(out, at+i))
			w.ShiftAllRight(8).And(low).BitsToInt32().ConvertToFloat32().Store(floats(out, at+stride+i))
			w.ShiftAllRight(16).And(low).BitsToInt32().ConvertToFloat32().Store(floats(out, at+2*stride+i))
			w.ShiftAllRight(24).BitsToInt32().ConvertToFloat32().Store(floats(out, at+3*stride+i))
		}
	}
}

func accumulate(dst, tile, weights []float32, s Similarity, c float32) {
	n := len(dst)
	out, in := start(dst), start(tile[:len(weights)*n])
	if s == Decay {
		accumulateDecay(dst, tile, weights, c)
		return
	}
	offset := splat(c)
	for j := 0; j < n; j += lanes() {
		sum := load(out, j)
		if s == Inverse {
			for r, w := range weights {
				sum = sum.Add(splat(w).Div(offset.Add(load(in, r*n+j))))
			}
		} else {
			for r, w := range weights {
				sum = sum.Sub(splat(w).Mul(load(in, r*n+j)))
			}
		}
		sum.Store(floats(out, j))
	}
}

// accumulateDecay splits the exponent into a whole part, which is added to the
// result's exponent bits, and a part within ±½, which goes through a polynomial
// with a relative error of 2e-7.
func accumulateDecay(dst, tile, weights []float32, c float32) {
	n := len(dst)
	out, in := start(dst), start(tile)
	// Adding 1.5·2²³ leaves the nearest whole number in the low bits.
	rate, farthest, round := splat(-c), splat(decayFloor/c), splat(3<<22)
	p0, p1, p2 := splat(1), splat(0.693146978), splat(0.240222421)
	p3, p4, p5 := splat(0.0555073374), splat(0.00967151281), splat(0.00132647272)
	for j := 0; j < n; j += lanes() {
		sum, at := load(out, j), j
		for _, w := range weights {
			delta := least(load(in, at), farthest)
			whole := delta.MulAdd(rate, round)
			f := delta.MulAdd(rate, round.Sub(whole))
			p := f.MulAdd(p5, p4).MulAdd(f, p3).MulAdd(f, p2).MulAdd(f, p1).MulAdd(f, p0)
			sum = p.ToBits().Add(whole.ToBits().ShiftAllLeft(23)).BitsToFloat32().MulAdd(splat(w), sum)
			at += n
		}
		sum.Store(floats(out, j))
	}
}
