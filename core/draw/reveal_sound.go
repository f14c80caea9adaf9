package draw

import (
	"cmp"
	"image"
	"image/color"
	"math"
	"slices"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
)

const spectrogramWidth = 360

// spectrogram has time to the right and pitch upwards. A moment that no window holds is dark.
func spectrogram(p profile.Profile, it signature.Item) *image.NRGBA {
	spectrum, height := timbreAt, melBands
	if p.Features == profile.AudioCopy1 {
		spectrum, height = notesAt, semitones
	}
	img := image.NewNRGBA(image.Rect(0, 0, spectrogramWidth, height))
	for x := range spectrogramWidth {
		column := make([]float64, height)
		if number, within := windowAt(it, (float64(x)+0.5)/spectrogramWidth); within >= 0 && within <= 1 {
			spectrum(column, p, it.Windows[number].Signature, within)
		}
		for band, loudness := range column {
			glow := func(from, to float64) uint8 { return uint8(255 * min(max((loudness-from)/(to-from), 0), 1)) }
			img.SetNRGBA(x, height-1-band, color.NRGBA{glow(0, 0.65), glow(0.35, 1), max(glow(-0.2, 0.6)/3, glow(0.75, 1.1)), 255})
		}
	}
	return img
}

// The dimensions of audio-1 that hold a spectrum and its order, and their steps on the grid.
// docs/sound.md defines them.
const (
	melBands, timbreTime     = 40, 32
	typicalLevel, levelSteps = -3, 3.7
	// shownRange is the natural logarithm of the range of power that is drawn.
	shownRange = 9
)

var cepstrumSteps = [...]float64{18, 16, 21, 20, 14, 16, 16, 16, 16, 16, 14, 14, 14, 14, 14, 14}

// timbreAt lays a window's points out in the order of their mean times, and undoes the
// cosine transform of the one that is at t.
func timbreAt(column []float64, p profile.Profile, s signature.Packed, t float64) {
	points, order := unweighted(p, s), make([]int, s.Len())
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(points[a][timbreTime], points[b][timbreTime]) })
	var point []float32
	left := t * s.Total()
	for _, i := range order {
		if point, left = points[i], left-float64(s.Weight(i)); left < 0 {
			break
		}
	}
	var power float64
	for band := range column {
		for c, steps := range cepstrumSteps {
			k := float64(c + 1)
			column[band] += float64(point[1+c]-128) / steps * 2 / math.Sqrt(k) * math.Cos(math.Pi*k*(float64(band)+0.5)/melBands)
		}
		power += math.Exp(column[band])
	}
	level := float64(point[0]-128)/levelSteps + typicalLevel
	for band, x := range column {
		column[band] = 1 + (x-math.Log(power)+level+1)/shownRange
	}
}

// A point of audio-copy-1 is a slot of time, and then the lower notes less the upper ones.
const semitones, slots, slotSteps, strongNote = 60, 16, 17, 7

// notesAt draws the notes that stand out in the slot at t.
func notesAt(column []float64, p profile.Profile, s signature.Packed, t float64) {
	for _, point := range unweighted(p, s) {
		if math.Round(float64(point[0])/slotSteps) == min(math.Floor(t*slots), slots-1) {
			for note, x := range point[1:] {
				column[note], column[note+semitones/2] = float64(x-128)/strongNote, float64(128-x)/strongNote
			}
		}
	}
}
