//go:build !goexperiment.simd

package main

func peak() (bits int, flops float64) { panic("the benchmarks need GOEXPERIMENT=simd") }
