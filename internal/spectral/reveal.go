package spectral

import (
	"cmp"
	"math"
	"slices"
)

// These functions rebuild a spectrum from a window's points, at a share t of the way through
// it. Pitch rises with the index, and loudness is mostly from 0 to 1.

// RevealTimbre lays the points out in the order of their mean times, each for as long as its
// weight, and undoes the cosine transform of the one that is at t.
func RevealTimbre(points [][]float32, weights []float32, t float64) []float64 {
	order, left := make([]int, len(points)), 0.0
	for i, weight := range weights {
		order[i], left = i, left+t*float64(weight)
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(points[a][dimTime], points[b][dimTime]) })
	var point []float32
	for _, i := range order {
		if point, left = points[i], left-float64(weights[i]); left < 0 {
			break
		}
	}
	spectrum, power := make([]float64, melCount), 0.0
	for band := range spectrum {
		for c := range cepstra {
			spectrum[band] += measure(point, dimCepstra+c) * 2 / math.Sqrt(float64(c+1)) * cosine(c, band)
		}
		power += math.Exp(spectrum[band])
	}
	const shownRange = 9 // the natural logarithm of the range of power that is drawn
	for band, x := range spectrum {
		spectrum[band] = 1 + (x-math.Log(power)+measure(point, dimLevel)+1)/shownRange
	}
	return spectrum
}

// RevealFingerprint gives the notes that stand out in the slot at t.
func RevealFingerprint(points [][]float32, t float64) []float64 {
	const strongNote = printRadius / 2
	spectrum := make([]float64, semitones)
	for _, point := range points {
		if math.Round(float64(point[0])/slotSpacing) == min(math.Floor(t*slots), slots-1) {
			for note, x := range point[1:] {
				spectrum[note], spectrum[note+folds] = float64(x-gridMiddle)/strongNote, float64(gridMiddle-x)/strongNote
			}
		}
	}
	return spectrum
}
