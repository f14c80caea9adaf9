//go:build goexperiment.simd

package vec

import (
	"simd"
	"unsafe"
)

//go:nocheckptr
func filters(dst, taps, signal []float32) {
	const row = 4 * Pad // bytes
	for j := 0; j < Pad; j += lanes() {
		var a, b, c, d simd.Float32s
		at, rest := start(taps[j:]), signal
		// Some rows are always left to the second loop, so that at stays within taps.
		for ; len(rest) > 4; rest = rest[4:] {
			a = simd.LoadFloat32s((*vector)(at)[:]).MulAdd(simd.BroadcastFloat32s(rest[0]), a)
			b = simd.LoadFloat32s((*vector)(unsafe.Add(at, row))[:]).MulAdd(simd.BroadcastFloat32s(rest[1]), b)
			c = simd.LoadFloat32s((*vector)(unsafe.Add(at, 2*row))[:]).MulAdd(simd.BroadcastFloat32s(rest[2]), c)
			d = simd.LoadFloat32s((*vector)(unsafe.Add(at, 3*row))[:]).MulAdd(simd.BroadcastFloat32s(rest[3]), d)
			at = unsafe.Add(at, 4*row)
		}
		for i, x := range rest {
			a = load(at, i*Pad).MulAdd(splat(x), a)
		}
		a.Add(b).Add(c.Add(d)).Store(dst[j:])
	}
}
