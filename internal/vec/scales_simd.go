//go:build goexperiment.simd

package vec

import "simd"

func convolve(dst, src []float32, stride int, weights []float32) {
	out, in := start(dst), start(src)
	i := 0
	for ; i+4*lanes() <= len(dst); i += 4 * lanes() {
		var a, b, c, d simd.Float32s
		at := i
		for _, weight := range weights {
			w := splat(weight)
			a = load(in, at).Mul(w).Add(a)
			b = load(in, at+lanes()).Mul(w).Add(b)
			c = load(in, at+2*lanes()).Mul(w).Add(c)
			d = load(in, at+3*lanes()).Mul(w).Add(d)
			at += stride
		}
		a.Store(floats(out, i))
		b.Store(floats(out, i+lanes()))
		c.Store(floats(out, i+2*lanes()))
		d.Store(floats(out, i+3*lanes()))
	}
	for ; i < len(dst); i += lanes() {
		var sum simd.Float32s
		for k, weight := range weights {
			sum = load(in, i+k*stride).Mul(splat(weight)).Add(sum)
		}
		sum.Store(floats(out, i))
	}
}

func hessian(dst, src []float32, stride int, scale float32) {
	out := start(dst)
	above, middle, below := start(src), start(src[stride:]), start(src[2*stride:])
	quarter, factor := splat(0.25), splat(scale)
	for i := 0; i < len(dst); i += lanes() {
		centre := load(middle, i+1)
		twice := centre.Add(centre)
		xx := load(middle, i).Add(load(middle, i+2)).Sub(twice)
		yy := load(above, i+1).Add(load(below, i+1)).Sub(twice)
		falling := load(above, i).Add(load(below, i+2))
		rising := load(above, i+2).Add(load(below, i))
		xy := falling.Sub(rising).Mul(quarter)
		xx.Mul(yy).Sub(xy.Mul(xy)).Abs().Mul(factor).Store(floats(out, i))
	}
}

// peaks compares the values' bits, which order as the values do, as whole numbers.
func peaks(dst []int32, src, under, over []float32, stride int, floor float32) {
	out := start(dst)
	above, middle, below := start(src), start(src[stride:]), start(src[2*stride:])
	lowest, one := splat(floor).ToBits().BitsToInt32(), simd.BroadcastInt32s(1)
	for i := 0; i < len(dst); i += lanes() {
		before := simd.LoadInt32s(ints(above, i)).Max(simd.LoadInt32s(ints(above, i+1)))
		before = before.Max(simd.LoadInt32s(ints(above, i+2))).Max(simd.LoadInt32s(ints(middle, i))).Max(lowest)
		before = before.Max(simd.LoadInt32s(ints(start(under), i))).Max(simd.LoadInt32s(ints(start(over), i)))
		after := simd.LoadInt32s(ints(below, i)).Max(simd.LoadInt32s(ints(below, i+1)))
		after = after.Max(simd.LoadInt32s(ints(below, i+2))).Max(simd.LoadInt32s(ints(middle, i+2)))
		centre := simd.LoadInt32s(ints(middle, i+1))
		one.Masked(centre.Greater(before).And(centre.GreaterEqual(after))).Store(ints(out, i))
	}
}

func polarGradients(lengths, turns, src []float32, stride int) {
	var zero simd.Float32s
	in, slope, bend, nonzero := start(src), splat(turnSlope), splat(turnBend), splat(tiny)
	eighth, half, whole := splat(0.125), splat(0.5), splat(1)
	for i := 0; i < len(lengths); i += lanes() {
		above := i/Pad*stride + i%Pad + 1
		x := load(in, above+stride+1).Sub(load(in, above+stride-1))
		y := load(in, above+2*stride).Sub(load(in, above))
		x.Mul(x).Add(y.Mul(y)).Sqrt().Store(floats(start(lengths), i))
		ratio := y.Abs().Sub(x.Abs()).Div(y.Abs().Add(x.Abs()).Add(nonzero))
		turn := eighth.Add(ratio.Mul(slope.Sub(bend.Mul(ratio.Abs()))))
		turn = half.Sub(turn).IfElse(x.Less(zero), turn)
		whole.Sub(turn).IfElse(y.Less(zero), turn).Store(floats(start(turns), i))
	}
}

// positive replaces what is negative with 0. As whole numbers, the bits of a negative value are negative.
func positive(v simd.Float32s) simd.Float32s {
	var zero simd.Int32s
	return v.ToBits().BitsToInt32().Max(zero).ToBits().BitsToFloat32()
}

func spreadGradients(dst, left, right, above, below []float32) {
	out, n, diagonal := start(dst), len(left), splat(diagonalShare)
	for i := 0; i < n; i += lanes() {
		x := load(start(right), i).Sub(load(start(left), i))
		y := load(start(below), i).Sub(load(start(above), i))
		east, west, south, north := positive(x), positive(x.Neg()), positive(y), positive(y.Neg())
		positive(east.Sub(y.Abs())).Store(floats(out, i))
		least(east, south).Mul(diagonal).Store(floats(out, n+i))
		positive(south.Sub(x.Abs())).Store(floats(out, 2*n+i))
		least(west, south).Mul(diagonal).Store(floats(out, 3*n+i))
		positive(west.Sub(y.Abs())).Store(floats(out, 4*n+i))
		least(west, north).Mul(diagonal).Store(floats(out, 5*n+i))
		positive(north.Sub(x.Abs())).Store(floats(out, 6*n+i))
		least(east, north).Mul(diagonal).Store(floats(out, 7*n+i))
	}
}
