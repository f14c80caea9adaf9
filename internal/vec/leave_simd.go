//go:build goexperiment.simd && amd64

package vec

import "simd/archsimd"

// leave clears the upper parts of the vector registers, which Go 1.27 does not. Until
// then each scalar instruction waits for the last one that wrote its register.
func leave() {
	if archsimd.X86.AVX() {
		archsimd.ClearAVXUpperBits()
	}
}
