package emd

import (
	"math/bits"

	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/vec"
)

// Sketch summarizes a signature on the grid, with a word for each dimension: the
// four bytes are the means of the quarters of the weight, from lowest to highest.
//
// Along one dimension the cheapest flow keeps the order of the weight, so it moves each
// quarter at least as far as its mean moves. Minkowski's inequality joins the
// dimensions into a lower bound on the EMD between signatures of equal total weight.
type Sketch []uint32

// NewSketch returns the sketch of a signature on the grid.
func NewSketch(p signature.Packed) Sketch {
	sketch := make(Sketch, p.Dims())
	for d := range sketch {
		sketch[d] = quarterMeans(p, d)
	}
	return sketch
}

// quarterMeans returns the word for one dimension.
func quarterMeans(p signature.Packed, d int) (means uint32) {
	// A histogram with a bit for each value in it puts the weight in order.
	var weightAt [256]float64
	var present [4]uint64
	for i, word := range p.Words()[d/4*p.Len():][:p.Len()] {
		x := uint8(word >> (d % 4 * 8))
		weightAt[x] += float64(p.Weight(i))
		present[x/64] |= 1 << (x % 64)
	}
	quarter := p.Total() / 4
	finished := 0       // quarters
	unfilled := quarter // the weight that the current one still needs
	var sum float64     // of its weight × value
	for high, set := range present {
		for ; set != 0; set &= set - 1 {
			x := 64*high + bits.TrailingZeros64(set)
			weight := weightAt[x]
			for weight >= unfilled {
				mean := (sum + unfilled*float64(x)) / quarter
				means |= uint32(mean+0.5) << (8 * finished)
				weight -= unfilled
				finished++
				unfilled, sum = quarter, 0
			}
			unfilled -= weight
			sum += weight * float64(x)
		}
	}
	return means
}

// SketchBlock is how many sketches are bounded at once.
const SketchBlock = vec.Block

// Bounds sets a lower bound on the EMD from s to each sketch of a block, which holds
// a run of len(dst) words for each dimension.
func (s Sketch) Bounds(dst *[SketchBlock]float32, block []uint32, ground signature.Ground) {
	vec.SketchDistances(dst, block, s, ground != signature.L1)
	scale := float32(0.25)
	switch ground {
	case signature.L2:
		vec.Map(vec.Sqrt, dst[:], dst[:], dst[:])
	case signature.L2Squared:
		scale *= scale
	}
	vec.Affine(dst[:], dst[:], scale*(1-1e-4), 0)
}
