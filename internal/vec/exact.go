package vec

import "math"

// Wide is scratch space for a kernel sum in float64.
type Wide struct{ coords, weights, point, deltas []float64 }

// Product returns Σ_f Σ_g a(f)·b(g)·s(f,g). For [Decay], s is e^(−cδ) here.
func (w *Wide) Product(a, b *Points, g Ground, s Similarity, c float64) (sum float64) {
	if s == Decay {
		c *= -math.Log2E // the kernels take 2^(cδ)
	}
	w.coords = widen(w.coords, b.Coords[:b.Dims*b.Stride])
	w.weights = widen(w.weights, b.Weights)
	w.point = Resize(w.point, a.Dims)
	w.deltas = Resize(w.deltas, b.Stride)
	for i, weight := range a.Weights[:a.N] {
		for d := range w.point {
			w.point[d] = float64(a.Coords[d*a.Stride+i])
		}
		wideDistances(w.deltas, w.coords, w.point[:b.Dims], g)
		leave()
		sum += float64(weight) * wideSum(w.deltas, w.weights, s, c)
	}
	return sum
}

func widen(dst []float64, src []float32) []float64 {
	dst = Resize(dst, len(src))
	for i, x := range src {
		dst[i] = float64(x)
	}
	return dst
}
