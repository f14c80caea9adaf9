// Package vec holds the vector kernels under every other package of core.
//
// Each kernel exists twice: on the portable simd package (files *_simd.go), and
// in plain Go (files *_plain.go). The plain twin is the tests' reference, and is
// what runs in a build without GOEXPERIMENT=simd.
package vec

import "slices"

// Pad is the widest vector, in float32s. Rows are padded to a multiple of it.
const Pad = 16

// Padded rounds n up to a multiple of Pad.
func Padded(n int) int { return (n + Pad - 1) &^ (Pad - 1) }

// Resize returns s with length n and unspecified content, reusing its memory.
func Resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// Summit is where the parabola through three values peaks, from −½ to ½ about the middle one,
// which is the greatest.
func Summit(before, middle, after float32) float32 {
	bend := (middle - before) + (middle - after)
	if bend <= 0 {
		return 0
	}
	return (after - before) / (bend + bend)
}
