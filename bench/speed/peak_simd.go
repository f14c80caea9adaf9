//go:build goexperiment.simd

package main

import "simd"

// peak returns the vector width, and the float32 operations a second of a loop that is nothing
// but independent multiply-adds.
func peak() (bits int, flops float64) {
	const rounds, chains = 1 << 20, 12
	seconds := each(4, func(int) { multiplyAdds(rounds) })
	return simd.VectorBitSize(), float64(rounds*chains*2*simd.VectorBitSize()/32) / seconds
}

var sink [16]float32

func multiplyAdds(rounds int) {
	x, y := simd.BroadcastFloat32s(0.5), simd.BroadcastFloat32s(sink[0]+1)
	// Each chain starts from the last, so that the compiler cannot merge them.
	a := x.Add(y)
	b := a.Add(y)
	c, d := b.Add(y), b.Add(x)
	e, f, g, h := c.Add(a), c.Add(b), d.Add(a), d.Add(b)
	i, j, k, l := e.Add(x), f.Add(x), g.Add(x), h.Add(x)
	for rounds > 0 { // on one line, so that the compiler adds no no-ops: see internal/vec/simd.go
		a, b, c, d, e, f, g, h, i, j, k, l, rounds = a.MulAdd(x, y), b.MulAdd(x, y), c.MulAdd(x, y), d.MulAdd(x, y), e.MulAdd(x, y), f.MulAdd(x, y), g.MulAdd(x, y), h.MulAdd(x, y), i.MulAdd(x, y), j.MulAdd(x, y), k.MulAdd(x, y), l.MulAdd(x, y), rounds-1
	}
	a.Add(b).Add(c).Add(d).Add(e).Add(f).Add(g).Add(h).Add(i).Add(j).Add(k).Add(l).Store(sink[:])
}
