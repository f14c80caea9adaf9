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
	sketch, quarter := make(Sketch, p.Dims()), p.Total()/4
	for d := range sketch {
		var weights [256]float64
		var present [4]uint64
		for i, word := range p.Words()[d/4*p.Len():][:p.Len()] {
			x := uint8(word >> (d % 4 * 8))
			weights[x] += float64(p.Weight(i))
			present[x/64] |= 1 << (x % 64)
		}
		shift, room, sum := 0, quarter, 0.0
		for high, set := range present {
			for ; set != 0; set &= set - 1 {
				x := 64*high + bits.TrailingZeros64(set)
				weight := weights[x]
				for weight >= room {
					sketch[d] |= uint32((sum+room*float64(x))/quarter+0.5) << shift
					weight, shift, room, sum = weight-room, shift+8, quarter, 0
				}
				room, sum = room-weight, sum+weight*float64(x)
			}
		}
	}
	return sketch
}

// Bounds sets a lower bound on the EMD from s to each sketch of a block, which holds
// a run of len(dst) words for each dimension.
func (s Sketch) Bounds(dst *[vec.Block]float32, block []uint32, ground signature.Ground) {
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
