//go:build goexperiment.simd

package vec

import (
	"simd"
	"unsafe"
)

// Bits is the width of the vectors in use, or 0 for plain Go.
func Bits() int {
	if simd.Emulated() {
		return 0
	}
	return simd.VectorBitSize()
}

// The inner loops go through raw pointers: a bounds check for each load would
// cost as much as the arithmetic. Each kernel checks its lengths once, up front.
//
// The hottest loops call no helper, and put a step of a pointer or a counter on each line of
// arithmetic. The compiler pads a line that holds only inlined calls with no-ops, which can
// cost a fifth of the speed.

type vector = [Pad]float32

func start[T any](s []T) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(s)) }

// floats views the vector that begins i float32s after p.
//
//go:nocheckptr
func floats(p unsafe.Pointer, i int) []float32 { return (*vector)(unsafe.Add(p, 4*i))[:] }

//go:nocheckptr
func words(p unsafe.Pointer, i int) []uint32 { return (*[Pad]uint32)(unsafe.Add(p, 4*i))[:] }

//go:nocheckptr
func ints(p unsafe.Pointer, i int) []int32 { return (*[Pad]int32)(unsafe.Add(p, 4*i))[:] }

func lanes() int {
	var v simd.Float32s
	return v.Len()
}

func load(p unsafe.Pointer, i int) simd.Float32s { return simd.LoadFloat32s(floats(p, i)) }

func splat(x float32) simd.Float32s { return simd.BroadcastFloat32s(x) }

// least is the minimum of numbers that are not negative, whose bits order as they
// do. WebAssembly's own float minimum spends several instructions on NaNs.
func least(a, b simd.Float32s) simd.Float32s {
	return a.ToBits().Min(b.ToBits()).BitsToFloat32()
}

// Go uses the older SSE instructions for scalar floats, and to zero an array. On many processors, going
// between those and wide vectors costs a hundred cycles each way, unless leave has come between. So a kernel
// declares its arrays before its first vector, and does no scalar float arithmetic until it has left.

// total ends a kernel. It sums the lanes of v, by way of an array.
func total(v simd.Float32s, all *vector) float32 {
	v.Store(all[:])
	leave()
	return sumOfLanes(all, v.Len())
}

func sumOfLanes(all *vector, lanes int) (sum float32) {
	for i := 0; i < lanes; i += 4 {
		sum += (all[i] + all[i+1]) + (all[i+2] + all[i+3])
	}
	return sum
}

// smallest returns the least lane of v, by way of an array.
func smallest(v simd.Int32s, all *[Pad]int32) int32 {
	v.Store(all[:])
	low := all[0]
	for i := 0; i < v.Len(); i += 4 {
		low = min(low, min(all[i], all[i+1]), min(all[i+2], all[i+3]))
	}
	return low
}
