// Package redraw draws what a picture's marks give away.
//
// A small network, fitted on photos, gives the patch that a word most likely stands for. With their
// places, the patches are laid over each other, after Weinzaepfel, Jégou and Pérez (2011). A private
// query has no places, and leaves only the separate pieces.
package redraw

import (
	_ "embed"

	"github.com/semblance/semblance/internal/detect"
)

// Hidden is the number of units in the network's hidden layer.
const Hidden = 64

// WeightUnit is what a weight of 1 is stored as.
const WeightUnit = 256

// fitted has a row for each hidden unit and then for each sample of a patch: the weights and then the
// bias, each a little-endian int16. `go run ./bench/copies/fit patches` writes it.
//
//go:embed patches.bin
var fitted string

// patch is the brightness round a detail that faces right, by row. Its mean is about 0 and its spread at most 1.
type patch [detect.PatchSide * detect.PatchSide]float64

func patchOf(word uint32) *patch {
	weights := fitted
	weigh := func(inputs []float64) (sum float64) {
		for i := range len(inputs) + 1 {
			weight := float64(int16(weights[2*i])|int16(weights[2*i+1])<<8) / WeightUnit
			if i < len(inputs) {
				weight *= inputs[i]
			}
			sum += weight
		}
		weights = weights[2*(len(inputs)+1):]
		return sum
	}
	var bits [detect.WordBits]float64
	for i := range bits {
		bits[i] = float64(word>>i&1)*2 - 1
	}
	var hidden [Hidden]float64
	for i := range hidden {
		hidden[i] = max(0, weigh(bits[:]))
	}
	var p patch
	for i := range p {
		p[i] = weigh(hidden[:])
	}
	return &p
}

// at interpolates the patch. Both coordinates are from −1 to 1, exclusive.
func (p *patch) at(x, y float64) float64 {
	const side = detect.PatchSide
	x, y = (x+1)*(side-1)/2, (y+1)*(side-1)/2
	column, row := min(int(x), side-2), min(int(y), side-2)
	across, down := x-float64(column), y-float64(row)
	near := p[row*side+column:]
	upper := near[0] + across*(near[1]-near[0])
	lower := near[side] + across*(near[side+1]-near[side])
	return upper + down*(lower-upper)
}
