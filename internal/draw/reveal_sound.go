package draw

import (
	"image"
	"image/color"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/spectral"
)

const spectrogramWidth = 360

// spectrogram has time to the right and pitch upwards. A moment that no window holds is dark.
func spectrogram(p profile.Profile, it signature.Item) *image.NRGBA {
	spectrum := func(s signature.Packed, t float64) []float64 {
		if p.Features == profile.AudioCopy1 {
			return spectral.RevealFingerprint(unweighted(p, s), t)
		}
		return spectral.RevealTimbre(unweighted(p, s), s.Unpack("").Weights, t)
	}
	height := len(spectrum(it.Windows[0].Signature, 0))
	img := image.NewNRGBA(image.Rect(0, 0, spectrogramWidth, height))
	for x := range spectrogramWidth {
		column := make([]float64, height)
		if number, within := windowAt(it, (float64(x)+0.5)/spectrogramWidth); within >= 0 && within <= 1 {
			column = spectrum(it.Windows[number].Signature, within)
		}
		for band, loudness := range column {
			glow := func(from, to float64) uint8 { return uint8(255 * min(max((loudness-from)/(to-from), 0), 1)) }
			img.SetNRGBA(x, height-1-band, color.NRGBA{glow(0, 0.65), glow(0.35, 1), max(glow(-0.2, 0.6)/3, glow(0.75, 1.1)), 255})
		}
	}
	return img
}
