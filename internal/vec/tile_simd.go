//go:build goexperiment.simd

package vec

import (
	"simd"
	"unsafe"
)

// These kernels keep a tile in registers: four points of one set, broadcast to a, b, c and d,
// against two vectors of the other, y and z. The sums s0 to s3 go with y, and t0 to t3 with z.
// xs and ys point at the current dimension of each set, and move on by dx and dy bytes.

// tiling walks the tiles of a matrix, down each pair of vectors in turn.
type tiling struct{ row, column, rows, columns int }

func newTiling(dst []float32, columns *Points) tiling {
	return tiling{rows: int(uint32(len(dst)) / uint32(columns.Stride)), columns: columns.Stride}
}

func (t tiling) more() bool { return t.column < t.columns }

func (t tiling) after(width int) tiling {
	t.row += 4
	if t.row >= t.rows {
		t.row = 0
		t.column += width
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
func tileProducts(dst []float32, rows *Points, first int, columns *Points, asDistances bool) {
	if asDistances && columns.Stride == 3*lanes() {
		tileThree(dst, rows, first, columns)
		return
	}
	for t := newTiling(dst, columns); t.more(); t = t.after(2 * lanes()) {
		out := unsafe.Add(start(dst), 4*(t.row*columns.Stride+t.column))
		productTile(out, rows, first+t.row, columns, t.column, t.second(lanes()), asDistances)
	}
}

// productTile is a function of its own so that its loop has the registers to itself.
//
//go:nocheckptr
func productTile(out unsafe.Pointer, rows *Points, row int, columns *Points, column, next int, asDistances bool) {
	var s0, s1, s2, s3, t0, t1, t2, t3 simd.Float32s
	xs, ys := unsafe.Add(start(rows.Coords), 4*row), unsafe.Add(start(columns.Coords), 4*column)
	dx, dy, dz := 4*rows.Stride, 4*columns.Stride, 4*next
	// Two dimensions a turn save a quarter in WASM. The break also keeps the compiler from loading both at
	// once, for which it has too few registers.
	for left := rows.Dims; left > 0; left -= 2 {
		x := (*[4]float32)(xs)
		y, z := simd.LoadFloat32s((*vector)(ys)[:]), simd.LoadFloat32s((*vector)(unsafe.Add(ys, dz))[:])
		a, b := simd.BroadcastFloat32s(x[0]), simd.BroadcastFloat32s(x[1])
		s0, t0, s1, t1, ys = a.MulAdd(y, s0), a.MulAdd(z, t0), b.MulAdd(y, s1), b.MulAdd(z, t1), unsafe.Add(ys, dy)
		a, b = simd.BroadcastFloat32s(x[2]), simd.BroadcastFloat32s(x[3])
		s2, t2, s3, t3, xs = a.MulAdd(y, s2), a.MulAdd(z, t2), b.MulAdd(y, s3), b.MulAdd(z, t3), unsafe.Add(xs, dx)
		if left == 1 {
			break
		}
		x = (*[4]float32)(xs)
		y, z = simd.LoadFloat32s((*vector)(ys)[:]), simd.LoadFloat32s((*vector)(unsafe.Add(ys, dz))[:])
		a, b = simd.BroadcastFloat32s(x[0]), simd.BroadcastFloat32s(x[1])
		s0, t0, s1, t1, ys = a.MulAdd(y, s0), a.MulAdd(z, t0), b.MulAdd(y, s1), b.MulAdd(z, t1), unsafe.Add(ys, dy)
		a, b = simd.BroadcastFloat32s(x[2]), simd.BroadcastFloat32s(x[3])
		s2, t2, s3, t3, xs = a.MulAdd(y, s2), a.MulAdd(z, t2), b.MulAdd(y, s3), b.MulAdd(z, t3), unsafe.Add(xs, dx)
	}
	if asDistances {
		x, minus2 := (*[4]float32)(unsafe.Add(start(rows.norms), 4*row)), splat(-2)
		y, z := load(start(columns.norms), column), load(start(columns.norms), column+next)
		a, b, c, d := splat(x[0]), splat(x[1]), splat(x[2]), splat(x[3])
		s0, t0 = s0.MulAdd(minus2, a.Add(y)), t0.MulAdd(minus2, a.Add(z))
		s1, t1 = s1.MulAdd(minus2, b.Add(y)), t1.MulAdd(minus2, b.Add(z))
		s2, t2 = s2.MulAdd(minus2, c.Add(y)), t2.MulAdd(minus2, c.Add(z))
		s3, t3 = s3.MulAdd(minus2, d.Add(y)), t3.MulAdd(minus2, d.Add(z))
	}
	storeColumn(out, columns.Stride, s0, s1, s2, s3)
	storeColumn(unsafe.Add(out, dz), columns.Stride, t0, t1, t2, t3)
}

//go:nocheckptr
func tileSquared(dst []float32, rows *Points, first int, columns *Points) {
	for t := newTiling(dst, columns); t.more(); t = t.after(2 * lanes()) {
		var s0, s1, s2, s3, t0, t1, t2, t3 simd.Float32s
		xs, ys, next := start(rows.Coords[first+t.row:]), start(columns.Coords[t.column:]), t.second(lanes())
		for left, dx, dy := rows.Dims, 4*rows.Stride, 4*columns.Stride; left > 0; left-- {
			x := (*[4]float32)(xs)
			y, z := simd.LoadFloat32s((*vector)(ys)[:]), simd.LoadFloat32s((*vector)(unsafe.Add(ys, 4*next))[:])
			a, b := simd.BroadcastFloat32s(x[0]), simd.BroadcastFloat32s(x[1])
			c, d := simd.BroadcastFloat32s(x[2]), simd.BroadcastFloat32s(x[3])
			e, f, g, h := a.Sub(y), b.Sub(y), c.Sub(y), d.Sub(y)
			s0, s1, s2, s3, xs = e.MulAdd(e, s0), f.MulAdd(f, s1), g.MulAdd(g, s2), h.MulAdd(h, s3), unsafe.Add(xs, dx)
			e, f, g, h = a.Sub(z), b.Sub(z), c.Sub(z), d.Sub(z)
			t0, t1, t2, t3, ys = e.MulAdd(e, t0), f.MulAdd(f, t1), g.MulAdd(g, t2), h.MulAdd(h, t3), unsafe.Add(ys, dy)
		}
		out := start(dst[t.row*columns.Stride+t.column:])
		storeColumn(out, columns.Stride, s0, s1, s2, s3)
		storeColumn(unsafe.Add(out, 4*next), columns.Stride, t0, t1, t2, t3)
	}
}

//go:nocheckptr
func tileL1(dst []float32, rows *Points, first int, columns *Points) {
	for t := newTiling(dst, columns); t.more(); t = t.after(2 * lanes()) {
		var s0, s1, s2, s3, t0, t1, t2, t3 simd.Float32s
		xs, ys, next := start(rows.Coords[first+t.row:]), start(columns.Coords[t.column:]), t.second(lanes())
		for left, dx, dy := rows.Dims, 4*rows.Stride, 4*columns.Stride; left > 0; {
			x := (*[4]float32)(xs)
			y, z := simd.LoadFloat32s((*vector)(ys)[:]), simd.LoadFloat32s((*vector)(unsafe.Add(ys, 4*next))[:])
			a, b := simd.BroadcastFloat32s(x[0]), simd.BroadcastFloat32s(x[1])
			c, d := simd.BroadcastFloat32s(x[2]), simd.BroadcastFloat32s(x[3])
			s0, s1, s2, xs = s0.Add(a.Sub(y).Abs()), s1.Add(b.Sub(y).Abs()), s2.Add(c.Sub(y).Abs()), unsafe.Add(xs, dx)
			t0, t1, t2, ys = t0.Add(a.Sub(z).Abs()), t1.Add(b.Sub(z).Abs()), t2.Add(c.Sub(z).Abs()), unsafe.Add(ys, dy)
			s3, t3, left = s3.Add(d.Sub(y).Abs()), t3.Add(d.Sub(z).Abs()), left-1
		}
		out := start(dst[t.row*columns.Stride+t.column:])
		storeColumn(out, columns.Stride, s0, s1, s2, s3)
		storeColumn(unsafe.Add(out, 4*next), columns.Stride, t0, t1, t2, t3)
	}
}

// tileThree is tileProducts, as distances, for two points against three vectors, which is the
// default picture signature on AVX-512. In pairs, a quarter of that work would be wasted.
//
//go:nocheckptr
func tileThree(dst []float32, rows *Points, first int, columns *Points) {
	minus2, norms := splat(-2), start(columns.norms)
	for ; len(dst) > 0; dst, first = dst[2*columns.Stride:], first+2 {
		var s0, s1, t0, t1, u0, u1 simd.Float32s
		xs, ys := start(rows.Coords[first:]), start(columns.Coords)
		for left, dx := rows.Dims, 4*rows.Stride; left > 0; left-- {
			a, b := simd.BroadcastFloat32s((*[2]float32)(xs)[0]), simd.BroadcastFloat32s((*[2]float32)(xs)[1])
			x, y := simd.LoadFloat32s((*vector)(ys)[:]), simd.LoadFloat32s((*vector)(unsafe.Add(ys, 4*a.Len()))[:])
			z := simd.LoadFloat32s((*vector)(unsafe.Add(ys, 8*a.Len()))[:])
			s0, t0, u0, xs = x.MulAdd(a, s0), y.MulAdd(a, t0), z.MulAdd(a, u0), unsafe.Add(xs, dx)
			s1, t1, u1, ys = x.MulAdd(b, s1), y.MulAdd(b, t1), z.MulAdd(b, u1), unsafe.Add(ys, 12*a.Len())
		}
		a, b := splat(rows.norms[first]), splat(rows.norms[first+1])
		x, y, z := load(norms, 0), load(norms, lanes()), load(norms, 2*lanes())
		s0, t0, u0 = s0.MulAdd(minus2, x.Add(a)), t0.MulAdd(minus2, y.Add(a)), u0.MulAdd(minus2, z.Add(a))
		out := start(dst)
		storeColumn(out, lanes(), s0, t0, u0, s1.MulAdd(minus2, x.Add(b)))
		t1.MulAdd(minus2, y.Add(b)).Store(floats(out, 4*lanes()))
		u1.MulAdd(minus2, z.Add(b)).Store(floats(out, 5*lanes()))
	}
}
