package spectral

import (
	"math"

	"github.com/tphakala/simd/f32"

	"github.com/semblance/semblance/internal/vec"
)

// bands is triangular filters over a spectrum's bins, in groups for [vec.Filters].
type bands []bandGroup

type bandGroup struct {
	firstBin int
	taps     []float32
}

// newBands returns n bands. Band i rises from bin edge(i), peaks at edge(i+1) with the
// height gain(i), and falls to edge(i+2).
func newBands(n int, edge func(i float64) float64, gain func(i int) float32) (all bands) {
	for i := range n {
		low, peak, high := edge(float64(i)), edge(float64(i+1)), edge(float64(i+2))
		low, high = min(low, peak-1), max(high, peak+1) // no band falls between two bins
		if i%group == 0 {
			all = append(all, bandGroup{firstBin: int(math.Ceil(low))})
		}
		g := &all[i/group]
		for bin := math.Ceil(low); bin < high; bin++ {
			row := (int(bin) - g.firstBin) * group
			g.taps = append(g.taps, make([]float32, max(0, row+group-len(g.taps)))...)
			g.taps[row+i%group] = gain(i) * float32(min((bin-low)/(peak-low), (high-bin)/(high-peak)))
		}
	}
	return all
}

// sum sets dst, whose length is padded, to each band's power, and returns their total.
func (b bands) sum(dst, spectrum []float32) float32 {
	for i, g := range b {
		vec.Filters((*[group]float32)(dst[i*group:]), g.taps, spectrum[g.firstBin:])
	}
	return f32.Sum(dst)
}
