package sqfd

import (
	"math"

	"github.com/semblance/semblance/core/internal/vec"
)

// product is ⟨a,b⟩ in float64.
func (w *Workspace) product(a, b *vec.Points) (sum float64) {
	const rows = 16
	onGrid := a.Grid && b.Grid
	w.tile = vec.Resize(w.tile, rows*b.Stride)
	for i, weight := range a.Weights[:a.N] {
		if !onGrid {
			var row float64
			for j, v := range b.Weights[:b.N] {
				row += float64(v) * w.kernel.At(vec.Distance(a, i, b, j, w.ground))
			}
			sum += float64(weight) * row
			continue
		}
		if i%rows == 0 {
			vec.Distances(w.tile, a, i, min(rows, a.N-i), b, w.wholeGround())
		}
		sum += float64(weight) * w.gridRow(w.tile[i%rows*b.Stride:][:b.N], b.Weights)
	}
	return sum
}

// wholeGround is the ground distance before any root: on the grid, a whole number
// that the vector kernels compute exactly.
func (w *Workspace) wholeGround() vec.Ground {
	if w.ground == vec.L2 {
		return vec.L2Squared
	}
	return w.ground
}

func (w *Workspace) gridRow(wholes, weights []float32) (sum float64) {
	weights = weights[:len(wholes)]
	if w.similarity == vec.Decay && w.ground != vec.L2 {
		t := &w.table
		t.fill(w.kernel)
		for j, whole := range wholes {
			d := uint32(int32(whole))
			sum += float64(weights[j]) * (t.factors[0][uint8(d)] * t.factors[1][uint8(d>>8)] * t.factors[2][uint8(d>>16)])
		}
		return sum
	}
	for j, whole := range wholes {
		delta := float64(whole)
		if w.ground == vec.L2 {
			delta = math.Sqrt(delta)
		}
		sum += float64(weights[j]) * w.kernel.At(delta)
	}
	return sum
}

// gaussianTable gives the Gaussian of a whole number below 2²⁴ as a product over
// its three bytes, several times quicker than math.Exp.
type gaussianTable struct{ factors *[3][256]float64 }

func (t *gaussianTable) fill(k Kernel) {
	if t.factors != nil {
		return
	}
	t.factors = new([3][256]float64)
	for place := range t.factors {
		for digit := range 256 {
			t.factors[place][digit] = k.At(float64(digit << (8 * place)))
		}
	}
}
