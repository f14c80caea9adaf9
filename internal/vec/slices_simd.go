//go:build goexperiment.simd

package vec

import (
	"simd"
	"unsafe"
)

func mapOp(op Op, dst, a, b []float32) {
	out, x, y, sign := start(dst), start(a), start(b), simd.BroadcastUint32s(1<<31)
	switch op {
	case Add:
		for i := 0; i < len(dst); i += lanes() {
			load(x, i).Add(load(y, i)).Store(floats(out, i))
		}
	case Sub:
		for i := 0; i < len(dst); i += lanes() {
			load(x, i).Sub(load(y, i)).Store(floats(out, i))
		}
	case Mul:
		for i := 0; i < len(dst); i += lanes() {
			load(x, i).Mul(load(y, i)).Store(floats(out, i))
		}
	case Div:
		for i := 0; i < len(dst); i += lanes() {
			load(x, i).Div(load(y, i)).Store(floats(out, i))
		}
	case Max:
		for i := 0; i < len(dst); i += lanes() {
			load(x, i).Abs().ToBits().Max(load(y, i).Abs().ToBits()).BitsToFloat32().Store(floats(out, i))
		}
	case Min:
		for i := 0; i < len(dst); i += lanes() {
			least(load(x, i).Abs(), load(y, i).Abs()).Store(floats(out, i))
		}
	case Sqrt:
		for i := 0; i < len(dst); i += lanes() {
			load(x, i).Abs().Sqrt().Store(floats(out, i))
		}
	case SignedSqrt:
		for i := 0; i < len(dst); i += lanes() {
			load(x, i).Abs().Sqrt().ToBits().Or(load(x, i).ToBits().And(sign)).BitsToFloat32().Store(floats(out, i))
		}
	case Abs:
		for i := 0; i < len(dst); i += lanes() {
			load(x, i).Abs().Store(floats(out, i))
		}
	}
}

func affine(dst, a []float32, scale, offset float32) {
	out, x, s, o := start(dst), start(a), splat(scale), splat(offset)
	for i := 0; i < len(dst); i += lanes() {
		load(x, i).Mul(s).Add(o).Store(floats(out, i))
	}
}

func addScaled(dst, a []float32, scale float32) {
	out, x, s := start(dst), start(a), splat(scale)
	for i := 0; i < len(dst); i += lanes() {
		load(x, i).Mul(s).Add(load(out, i)).Store(floats(out, i))
	}
}

func round(dst, a []float32, low, high float32) {
	lo, hi, r := splat(low), splat(high), splat(rounder)
	for i := 0; i < len(dst); i += lanes() {
		simd.LoadFloat32s(a[i:]).Max(lo).Min(hi).Add(r).Sub(r).Store(dst[i:])
	}
}

func dot(a, b []float32) float32 {
	var all vector
	var even, odd simd.Float32s
	x, y, i := start(a), start(b), 0
	for ; i+2*lanes() <= len(a); i += 2 * lanes() {
		even = load(x, i).MulAdd(load(y, i), even)
		odd = load(x, i+lanes()).MulAdd(load(y, i+lanes()), odd)
	}
	if i < len(a) {
		even = simd.LoadFloat32s(a[i:]).MulAdd(simd.LoadFloat32s(b[i:]), even)
	}
	return total(even.Add(odd), &all)
}

// fourDots takes two rows, x and y, whose sums are s0 to s3 and t0 to t3.
//
//go:nocheckptr
func fourDots(first, second *[4]float32, firstRow, secondRow, vectors []float32) {
	var all [8]vector
	var s0, s1, s2, s3, t0, t1, t2, t3 simd.Float32s
	xs, ys, vs, n := start(firstRow), start(secondRow), start(vectors), len(firstRow)
	for j := 0; j < n; {
		x, y := load(xs, j), load(ys, j)
		a, b, c, d := load(vs, j), load(vs, j+n), load(vs, j+2*n), load(vs, j+3*n)
		s0, s1, s2, s3 = a.MulAdd(x, s0), b.MulAdd(x, s1), c.MulAdd(x, s2), d.MulAdd(x, s3)
		t0, t1, t2, t3, j = a.MulAdd(y, t0), b.MulAdd(y, t1), c.MulAdd(y, t2), d.MulAdd(y, t3), j+x.Len()
	}
	storeColumn(start(all[:]), Pad, s0, s1, s2, s3)
	storeColumn(start(all[4:]), Pad, t0, t1, t2, t3)
	leave()
	for k := range first {
		first[k] = sumOfLanes(&all[k], lanes())
		second[k] = sumOfLanes(&all[4+k], lanes())
	}
}

func keepNearest(best []float32, labels []int32, distances []float32, label int32) {
	bs, ls, ds, l := start(best), start(labels), start(distances), simd.BroadcastInt32s(label)
	for j := 0; j+lanes() <= len(best); j += lanes() {
		d, b := load(ds, j), load(bs, j)
		l.IfElse(d.Less(b), simd.LoadInt32s(ints(ls, j))).Store(ints(ls, j))
		least(d, b).Store(floats(bs, j))
	}
}

func combine(dst, rows, factors []float32, offset float32) {
	out, in, n, i := start(dst), start(rows), len(dst), 0
	for ; i+4*lanes() <= n; i += 4 * lanes() {
		a, b, c, d, at := splat(offset), splat(offset), splat(offset), splat(offset), i
		for _, factor := range factors {
			f := splat(factor)
			// As two lines, this is a sixth slower.
			a, b, c, d, at = load(in, at).Mul(f).Add(a), load(in, at+lanes()).Mul(f).Add(b), load(in, at+2*lanes()).Mul(f).Add(c), load(in, at+3*lanes()).Mul(f).Add(d), at+n
		}
		storeColumn(unsafe.Add(out, 4*i), lanes(), a, b, c, d)
	}
	for ; i+lanes() <= n; i += lanes() {
		sum := splat(offset)
		for d, factor := range factors {
			sum = load(in, d*n+i).Mul(splat(factor)).Add(sum)
		}
		sum.Store(floats(out, i))
	}
}
