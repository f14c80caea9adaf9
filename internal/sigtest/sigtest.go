// Package sigtest makes signatures for the tests of core.
package sigtest

import (
	"math/rand/v2"

	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/core/sqfd"
)

// Grounds lists every ground distance.
var Grounds = []signature.Ground{signature.L2Squared, signature.L2, signature.L1}

// Rand returns a seeded source.
func Rand(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

// Floats returns n points in the unit cube whose weights sum to about 1.
func Floats(r *rand.Rand, n, dims int) signature.Signature {
	s := signature.Signature{Dims: dims, Points: make([]float32, n*dims), Weights: make([]float32, n)}
	for i := range s.Points {
		s.Points[i] = r.Float32()
	}
	var total float32
	for i := range s.Weights {
		s.Weights[i] = r.Float32() + 0.01
		total += s.Weights[i]
	}
	for i := range s.Weights {
		s.Weights[i] /= total
	}
	return s
}

// Grid returns n points on the grid, around a random centre as a picture's are,
// whose whole weights sum to 1000.
func Grid(r *rand.Rand, n, dims int) signature.Signature {
	s := signature.Signature{Dims: dims, Points: make([]float32, n*dims), Weights: make([]float32, n)}
	for d := range dims {
		low := r.IntN(156)
		for i := range n {
			s.Point(i)[d] = float32(low + r.IntN(100))
		}
	}
	for range 1000 {
		s.Weights[r.IntN(n)]++
	}
	return s
}

// Pack packs a signature that is known to be valid.
func Pack(s signature.Signature) signature.Packed {
	p, err := signature.Pack(s)
	if err != nil {
		panic(err)
	}
	return p
}

// Kernels returns every kernel on every ground distance, each of about the given width.
func Kernels(width float64) (all []sqfd.Kernel) {
	for _, kind := range []sqfd.Kind{sqfd.Gaussian, sqfd.Inverse, sqfd.Minus} {
		for _, ground := range Grounds {
			k := sqfd.Kernel{Kind: kind, Ground: ground, Sigma: width, Alpha: 3 * width}
			if ground == signature.L2Squared {
				k.Alpha = min(max(k.Alpha*width, 1e-9), 1e15)
			}
			all = append(all, k)
		}
	}
	return all
}
