package spectral

import (
	"math"

	"github.com/tphakala/simd/f32"

	"github.com/semblance/semblance/internal/vec"
)

// Bands is triangular filters over a spectrum's bins, in groups for [vec.Filters].
type Bands []bandGroup

type bandGroup struct {
	firstBin int
	taps     []float32 // by bin, then by band
}

// NewBands returns count bands. Band i rises from bin edge(i), peaks at edge(i+1) with the
// height gain(i), and falls to edge(i+2).
func NewBands(count int, edge func(i float64) float64, gain func(i int) float32) (bands Bands) {
	for i := range count {
		peak := edge(float64(i + 1))
		// No band falls between two bins.
		low := min(edge(float64(i)), peak-1)
		high := max(edge(float64(i+2)), peak+1)
		if i%group == 0 {
			bands = append(bands, bandGroup{firstBin: int(math.Ceil(low))})
		}
		for bin := math.Ceil(low); bin < high; bin++ {
			height := min((bin-low)/(peak-low), (high-bin)/(high-peak))
			bands[i/group].setTap(int(bin), i%group, gain(i)*float32(height))
		}
	}
	return bands
}

func (g *bandGroup) setTap(bin, band int, tap float32) {
	row := (bin - g.firstBin) * group
	if missing := row + group - len(g.taps); missing > 0 {
		g.taps = append(g.taps, make([]float32, missing)...)
	}
	g.taps[row+band] = tap
}

// Sum sets dst, whose length is padded, to each band's power, and returns their total.
func (b Bands) Sum(dst, spectrum []float32) float32 {
	for i, g := range b {
		vec.Filters((*[group]float32)(dst[i*group:]), g.taps, spectrum[g.firstBin:])
	}
	return f32.Sum(dst)
}
