//go:build goexperiment.simd

package vec

import (
	"simd"
	"unsafe"
)

// These kernels keep a tile of four rows by two vectors in registers. Their inner
// loops call no helper, and step a pointer on each line of arithmetic: the
// compiler pads a line that holds only inlined calls with no-ops, which cost a fifth
// of the speed.

// tiling walks the tiles of a matrix, down each pair of vectors in turn.
type tiling struct{ row, column, rows, columns int }

func newTiling(dst []float32, b *Points) tiling {
	return tiling{rows: int(uint32(len(dst)) / uint32(b.Stride)), columns: b.Stride}
}

func (t tiling) more() bool { return t.column < t.columns }

func (t tiling) after(width int) tiling {
	if t.row += 4; t.row >= t.rows {
		t.row, t.column = 0, t.column+width
	}
	return t
}

// second is the offset of the tile's second vector. A last odd one is done twice.
func (t tiling) second(lanes int) int { return min(lanes, t.columns-lanes-t.column) }

//go:nocheckptr
func storeColumn(out unsafe.Pointer, stride int, a, b, c, d simd.Float32s) {
	a.Store((*vector)(out)[:])
	b.Store((*vector)(unsafe.Add(out, 4*stride))[:])
	c.Store((*vector)(unsafe.Add(out, 8*stride))[:])
	d.Store((*vector)(unsafe.Add(out, 12*stride))[:])
}

// tileProducts can turn f·g into |f|²+|g|²−2f·g, which is exact on the grid.
//
//go:nocheckptr
func tileProducts(dst []float32, a *Points, first int, b *Points, asDistances bool) {
	if asDistances && b.Stride == 3*lanes() {
		tileThree(dst, a, first, b)
		return
	}
	for t := newTiling(dst, b); t.more(); t = t.after(2 * lanes()) {
		var s0, s1, s2, s3, t0, t1, t2, t3 simd.Float32s
		xs, ys, next := start(a.Coords[first+t.row:]), start(b.Coords[t.column:]), t.second(lanes())
		// Two dimensions a turn: in WASM, where Go loops through a jump table, that saves a quarter.
		for d, as, bs := a.Dims, 4*a.Stride, 4*b.Stride; d > 0; d -= 2 {
			x := (*[4]float32)(xs)
			y, z := simd.LoadFloat32s((*vector)(ys)[:]), simd.LoadFloat32s((*vector)(unsafe.Add(ys, 4*next))[:])
			x0, x1, x2, x3 := simd.BroadcastFloat32s(x[0]), simd.BroadcastFloat32s(x[1]), simd.BroadcastFloat32s(x[2]), simd.BroadcastFloat32s(x[3])
			s0, s1, s2, s3, xs = x0.MulAdd(y, s0), x1.MulAdd(y, s1), x2.MulAdd(y, s2), x3.MulAdd(y, s3), unsafe.Add(xs, as)
			t0, t1, t2, t3, ys = x0.MulAdd(z, t0), x1.MulAdd(z, t1), x2.MulAdd(z, t2), x3.MulAdd(z, t3), unsafe.Add(ys, bs)
			if d == 1 {
				break
			}
			x = (*[4]float32)(xs)
			y, z = simd.LoadFloat32s((*vector)(ys)[:]), simd.LoadFloat32s((*vector)(unsafe.Add(ys, 4*next))[:])
			x0, x1, x2, x3 = simd.BroadcastFloat32s(x[0]), simd.BroadcastFloat32s(x[1]), simd.BroadcastFloat32s(x[2]), simd.BroadcastFloat32s(x[3])
			s0, s1, s2, s3, xs = x0.MulAdd(y, s0), x1.MulAdd(y, s1), x2.MulAdd(y, s2), x3.MulAdd(y, s3), unsafe.Add(xs, as)
			t0, t1, t2, t3, ys = x0.MulAdd(z, t0), x1.MulAdd(z, t1), x2.MulAdd(z, t2), x3.MulAdd(z, t3), unsafe.Add(ys, bs)
		}
		if asDistances {
			x, minus2 := a.norms[first+t.row:][:4], splat(-2)
			y, z := load(start(b.norms), t.column), load(start(b.norms), t.column+next)
			x0, x1, x2, x3 := splat(x[0]), splat(x[1]), splat(x[2]), splat(x[3])
			s0, s1, s2, s3 = s0.MulAdd(minus2, x0.Add(y)), s1.MulAdd(minus2, x1.Add(y)), s2.MulAdd(minus2, x2.Add(y)), s3.MulAdd(minus2, x3.Add(y))
			t0, t1, t2, t3 = t0.MulAdd(minus2, x0.Add(z)), t1.MulAdd(minus2, x1.Add(z)), t2.MulAdd(minus2, x2.Add(z)), t3.MulAdd(minus2, x3.Add(z))
		}
		out := start(dst[t.row*b.Stride+t.column:])
		storeColumn(out, b.Stride, s0, s1, s2, s3)
		storeColumn(unsafe.Add(out, 4*next), b.Stride, t0, t1, t2, t3)
	}
}

//go:nocheckptr
func tileSquared(dst []float32, a *Points, first int, b *Points) {
	for t := newTiling(dst, b); t.more(); t = t.after(2 * lanes()) {
		var s0, s1, s2, s3, t0, t1, t2, t3 simd.Float32s
		xs, ys, next := start(a.Coords[first+t.row:]), start(b.Coords[t.column:]), t.second(lanes())
		for d, as, bs := a.Dims, 4*a.Stride, 4*b.Stride; d > 0; d-- {
			x := (*[4]float32)(xs)
			y, z := simd.LoadFloat32s((*vector)(ys)[:]), simd.LoadFloat32s((*vector)(unsafe.Add(ys, 4*next))[:])
			x0, x1, x2, x3 := simd.BroadcastFloat32s(x[0]), simd.BroadcastFloat32s(x[1]), simd.BroadcastFloat32s(x[2]), simd.BroadcastFloat32s(x[3])
			y0, y1, y2, y3 := x0.Sub(y), x1.Sub(y), x2.Sub(y), x3.Sub(y)
			s0, s1, s2, s3, xs = y0.MulAdd(y0, s0), y1.MulAdd(y1, s1), y2.MulAdd(y2, s2), y3.MulAdd(y3, s3), unsafe.Add(xs, as)
			z0, z1, z2, z3 := x0.Sub(z), x1.Sub(z), x2.Sub(z), x3.Sub(z)
			t0, t1, t2, t3, ys = z0.MulAdd(z0, t0), z1.MulAdd(z1, t1), z2.MulAdd(z2, t2), z3.MulAdd(z3, t3), unsafe.Add(ys, bs)
		}
		out := start(dst[t.row*b.Stride+t.column:])
		storeColumn(out, b.Stride, s0, s1, s2, s3)
		storeColumn(unsafe.Add(out, 4*next), b.Stride, t0, t1, t2, t3)
	}
}

//go:nocheckptr
func tileL1(dst []float32, a *Points, first int, b *Points) {
	for t := newTiling(dst, b); t.more(); t = t.after(2 * lanes()) {
		var s0, s1, s2, s3, t0, t1, t2, t3 simd.Float32s
		xs, ys, next := start(a.Coords[first+t.row:]), start(b.Coords[t.column:]), t.second(lanes())
		for d, as, bs := a.Dims, 4*a.Stride, 4*b.Stride; d > 0; d-- {
			x := (*[4]float32)(xs)
			y, z := simd.LoadFloat32s((*vector)(ys)[:]), simd.LoadFloat32s((*vector)(unsafe.Add(ys, 4*next))[:])
			x0, x1, x2, x3 := simd.BroadcastFloat32s(x[0]), simd.BroadcastFloat32s(x[1]), simd.BroadcastFloat32s(x[2]), simd.BroadcastFloat32s(x[3])
			s0, s1, s2, s3, xs = s0.Add(x0.Sub(y).Abs()), s1.Add(x1.Sub(y).Abs()), s2.Add(x2.Sub(y).Abs()), s3.Add(x3.Sub(y).Abs()), unsafe.Add(xs, as)
			t0, t1, t2, t3, ys = t0.Add(x0.Sub(z).Abs()), t1.Add(x1.Sub(z).Abs()), t2.Add(x2.Sub(z).Abs()), t3.Add(x3.Sub(z).Abs()), unsafe.Add(ys, bs)
		}
		out := start(dst[t.row*b.Stride+t.column:])
		storeColumn(out, b.Stride, s0, s1, s2, s3)
		storeColumn(unsafe.Add(out, 4*next), b.Stride, t0, t1, t2, t3)
	}
}

// tileThree is tileProducts, as distances, for three vectors, which is the default picture
// signature on AVX-512. In pairs, a quarter of that work would be wasted.
//
//go:nocheckptr
func tileThree(dst []float32, a *Points, first int, b *Points) {
	minus2, norms := splat(-2), start(b.norms)
	for ; len(dst) > 0; dst, first = dst[2*b.Stride:], first+2 {
		var s0, s1, t0, t1, u0, u1 simd.Float32s
		xs, ys := start(a.Coords[first:]), start(b.Coords)
		for d, as := a.Dims, 4*a.Stride; d > 0; d-- {
			x0, x1 := simd.BroadcastFloat32s((*[2]float32)(xs)[0]), simd.BroadcastFloat32s((*[2]float32)(xs)[1])
			x, y, z := simd.LoadFloat32s((*vector)(ys)[:]), simd.LoadFloat32s((*vector)(unsafe.Add(ys, 4*x0.Len()))[:]), simd.LoadFloat32s((*vector)(unsafe.Add(ys, 8*x0.Len()))[:])
			s0, t0, u0, s1, t1, u1, xs, ys = x.MulAdd(x0, s0), y.MulAdd(x0, t0), z.MulAdd(x0, u0), x.MulAdd(x1, s1), y.MulAdd(x1, t1), z.MulAdd(x1, u1), unsafe.Add(xs, as), unsafe.Add(ys, 12*x0.Len())
		}
		out, x0, x1 := start(dst), splat(a.norms[first]), splat(a.norms[first+1])
		x, y, z := load(norms, 0), load(norms, lanes()), load(norms, 2*lanes())
		storeColumn(out, lanes(), s0.MulAdd(minus2, x.Add(x0)), t0.MulAdd(minus2, y.Add(x0)), u0.MulAdd(minus2, z.Add(x0)), s1.MulAdd(minus2, x.Add(x1)))
		t1.MulAdd(minus2, y.Add(x1)).Store(floats(out, 4*lanes()))
		u1.MulAdd(minus2, z.Add(x1)).Store(floats(out, 5*lanes()))
	}
}
