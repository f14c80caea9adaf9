//go:build goexperiment.simd && (amd64 || arm64)

// Package width corrects the simd package's choice of vectors on older processors. With AVX
// but not AVX2 and FMA, Go 1.27.3 picks instructions that crash (golang/go#81405). Without a
// carry-less multiply, which no kernel uses, it picks narrow vectors or none.
//
// GODEBUG is the only way to tell it, and is read once. Go initialises packages in order of
// path once their imports are ready, so this one must import nothing that simd does not.
package width

import (
	"runtime"
	"simd/archsimd"
	"syscall"
)

func init() {
	switch x86 := archsimd.X86; {
	case x86.AVX() && (!x86.AVX2() || !x86.FMA()):
		choose("0")
	case x86.AVX2() && !x86.VAES(): // VAES came with the wide carry-less multiply
		choose("+256")
	case runtime.GOARCH == "arm64" && !archsimd.ARM64.PMULL():
		choose("+128")
	}
}

// choose puts the setting first, so that the user's own wins.
func choose(bits string) {
	users, _ := syscall.Getenv("GODEBUG")
	_ = syscall.Setenv("GODEBUG", "simd="+bits+","+users) // fails only for a malformed name
}
