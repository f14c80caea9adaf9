package spectral

import (
	"image/color"
	"math"
)

func unit(x float64) float64 { return min(max(x, 0), 1) }

// measure takes a dimension of a timbre point off the grid.
func measure(point []float32, dim int) float64 {
	return float64((point[dim]-gridMiddle)/placings[dim].steps + placings[dim].typical)
}

// PlaceTimbre puts noise on the left and steady tones on the right, and bright sounds
// at the top. The colour is the next three terms of the spectrum's envelope.
func PlaceTimbre(point []float32) (x, y float64, colour color.NRGBA) {
	var rgb [3]uint8
	for c := range rgb {
		rgb[c] = uint8(40 + 200*unit(0.5+float64(point[dimCepstra+1+c]-gridMiddle)/70))
	}
	return unit(0.15 + 0.8*measure(point, dimSteadiness)), unit(0.6 + measure(point, dimCepstra)/4), color.NRGBA{rgb[0], rgb[1], rgb[2], 255}
}

// PlaceFingerprint puts time from left to right, and the note that stands out most from
// bottom to top. The hue is that note's place in its octave.
func PlaceFingerprint(point []float32) (x, y float64, colour color.NRGBA) {
	var note int
	var strongest float32
	for n := range semitones {
		if strength := (point[1+n%folds] - gridMiddle) * float32(1-2*(n/folds)); strength > strongest {
			note, strongest = n, strength
		}
	}
	var rgb [3]uint8
	for c := range rgb {
		rgb[c] = uint8(140 + 100*math.Cos(2*math.Pi*(float64(note)/12-float64(c)/3)))
	}
	return unit((float64(point[0])/slotSpacing + 0.5) / slots), 1 - (float64(note)+0.5)/semitones, color.NRGBA{rgb[0], rgb[1], rgb[2], 255}
}
