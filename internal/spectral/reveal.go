package spectral

import (
	"cmp"
	"image/color"
	"math"
	"slices"

	"github.com/semblance/semblance/internal/feature"
	"github.com/semblance/semblance/internal/raster"
)

// measure takes a dimension of a timbre point off the grid.
func measure(point []float32, dim int) float64 {
	return float64((point[dim]-GridMiddle)/placings[dim].steps + placings[dim].typical)
}

// PlaceTimbre puts noise on the left and steady tones on the right, and bright sounds
// at the top. The colour is the next three terms of the spectrum's envelope.
func PlaceTimbre(point []float32) feature.Place {
	channel := func(cepstrum int) uint8 {
		return uint8(40 + 200*raster.Unit(0.5+float64(point[dimCepstra+cepstrum]-GridMiddle)/70))
	}
	return feature.Place{
		X:      raster.Unit(0.15 + 0.8*measure(point, dimSteadiness)),
		Y:      raster.Unit(0.6 + measure(point, dimCepstra)/4),
		Colour: color.NRGBA{channel(1), channel(2), channel(3), 255},
	}
}

// RevealTimbre rebuilds a spectrum from a window's points, at a share t of the way through it,
// by undoing the cosine transform. Pitch rises with the index, and loudness is mostly from 0 to 1.
func RevealTimbre(points [][]float32, weights []float32, t float64) []float64 {
	point := pointAt(points, weights, t)
	spectrum := make([]float64, melCount)
	var power float64
	for band := range spectrum {
		for c := range cepstra {
			spectrum[band] += measure(point, dimCepstra+c) * 2 / math.Sqrt(float64(c+1)) * cosine(c, band)
		}
		power += math.Exp(spectrum[band])
	}
	const shownRange = 9 // the natural logarithm of the range of power that is drawn
	for band, logPower := range spectrum {
		spectrum[band] = 1 + (logPower-math.Log(power)+measure(point, dimLevel)+1)/shownRange
	}
	return spectrum
}

// pointAt lays the points out in the order of their mean times, each for as long as its weight,
// and returns the one at a share t of the way.
func pointAt(points [][]float32, weights []float32, t float64) []float32 {
	order := make([]int, len(points))
	var weightAhead float64
	for i, weight := range weights {
		order[i] = i
		weightAhead += t * float64(weight)
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(points[a][dimTime], points[b][dimTime]) })
	for _, i := range order {
		weightAhead -= float64(weights[i])
		if weightAhead < 0 {
			return points[i]
		}
	}
	return points[order[len(order)-1]]
}
