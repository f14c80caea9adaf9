package sqfd

import (
	"math"

	"github.com/semblance/semblance/internal/vec"
)

// product is ⟨a,b⟩ in float64.
func (w *Workspace) product(a, b *vec.Points) float64 {
	if w.kernel.Kind != Gaussian {
		return w.wide.Product(a, b, w.ground, w.similarity, w.kernel.Alpha)
	}
	if a.Grid && b.Grid && w.ground != vec.L2 {
		return w.gridProduct(a, b)
	}
	return w.wide.Product(a, b, w.ground, w.similarity, 1/(2*w.kernel.Sigma*w.kernel.Sigma))
}

// gridProduct uses that ground distances on the grid are whole numbers below 2²⁴, which float32
// gives exactly, and whose Gaussian is a product over their three bytes. Where vectors hold only
// two float64s, as in WASM, that is several times quicker.
func (w *Workspace) gridProduct(a, b *vec.Points) (sum float64) {
	if w.gaussians == nil {
		w.gaussians = new([3][256]float64)
		for place := range w.gaussians {
			for digit := range 256 {
				w.gaussians[place][digit] = w.kernel.At(float64(digit << (8 * place)))
			}
		}
	}
	const rows = 16
	w.tile = vec.Resize(w.tile, rows*b.Stride)
	for i, weight := range a.Weights[:a.N] {
		if i%rows == 0 {
			vec.Distances(w.tile, a, i, min(rows, a.N-i), b, w.ground)
		}
		distances := w.tile[i%rows*b.Stride:][:b.N]
		sum += float64(weight) * gridRow(distances, b.Weights, w.gaussians)
	}
	return sum
}

func gridRow(wholes, weights []float32, gaussians *[3][256]float64) (sum float64) {
	weights = weights[:len(wholes)]
	for j, whole := range wholes {
		// Adding 2⁵² leaves the number in the low bits, with no conversion, which WASM checks slowly.
		d := math.Float64bits(float64(whole) + 1<<52)
		sum += float64(weights[j]) * (gaussians[0][uint8(d)] * gaussians[1][uint8(d>>8)] * gaussians[2][uint8(d>>16)])
	}
	return sum
}
