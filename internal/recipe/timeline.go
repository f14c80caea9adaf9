package recipe

import (
	"image"
	"image/color"
	"math"

	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/raster"
)

// moment rebuilds what a window held, at a share t of the way through it. A recording is
// revealed as a row of those, with time running to the right.
type moment[T any] func(window signature.Packed, t float64) T

// windowAt returns the window whose middle is nearest to a share of a recording's length, and
// where in that window the moment is, which is from 0 to 1 if it is inside.
func windowAt(it signature.Item, share float64) (s signature.Packed, t float64) {
	first, last := it.Windows[0], it.Windows[len(it.Windows)-1]
	if !it.Timed() {
		return first.Signature, share
	}
	seconds := first.Start + share*(last.End-first.Start)
	s, t = first.Signature, math.Inf(1)
	for _, w := range it.Windows {
		if within := (seconds - w.Start) / (w.End - w.Start); math.Abs(within-0.5) < math.Abs(t-0.5) {
			s, t = w.Signature, within
		}
	}
	return s, t
}

// filmStrip rebuilds frames at even steps through a video.
func filmStrip(it signature.Item, frameAt moment[*image.NRGBA]) (*image.NRGBA, image.Point) {
	const frames = 4
	dark := color.NRGBA{0x33, 0x36, 0x3d, 255}
	img := image.NewNRGBA(image.Rect(0, 0, frames*mosaicWidth, mosaicHeight))
	for k := range frames {
		s, t := windowAt(it, (float64(k)+0.5)/frames)
		frame := frameAt(s, raster.Unit(t))
		for y := range mosaicHeight {
			for x := range mosaicWidth {
				colour := frame.NRGBAAt(x*frame.Rect.Dx()/mosaicWidth, y*frame.Rect.Dy()/mosaicHeight)
				betweenFrames := x == mosaicWidth-1 && k < frames-1
				if betweenFrames || colour.A == 0 {
					colour = dark
				}
				img.SetNRGBA(k*mosaicWidth+x, y, colour)
			}
		}
	}
	return img, img.Rect.Size().Mul(3)
}

// spectrogram has pitch upwards. A moment that no window holds is dark.
func spectrogram(it signature.Item, bandsAt moment[[]float64]) (*image.NRGBA, image.Point) {
	const width = 360
	silence := make([]float64, len(bandsAt(it.Windows[0].Signature, 0)))
	img := image.NewNRGBA(image.Rect(0, 0, width, len(silence)))
	for x := range width {
		bands := silence
		if s, t := windowAt(it, (float64(x)+0.5)/width); 0 <= t && t <= 1 {
			bands = bandsAt(s, t)
		}
		for band, loudness := range bands {
			img.SetNRGBA(x, len(bands)-1-band, glow(loudness))
		}
	}
	return img, image.Pt(720, 240)
}

// glow runs from dark blue, through red and yellow, to white.
func glow(loudness float64) color.NRGBA {
	ramp := func(from, to float64) uint8 { return uint8(255 * raster.Unit((loudness-from)/(to-from))) }
	return color.NRGBA{ramp(0, 0.65), ramp(0.35, 1), max(ramp(-0.2, 0.6)/3, ramp(0.75, 1.1)), 255}
}
