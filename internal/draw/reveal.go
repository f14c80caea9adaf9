package draw

import (
	"cmp"
	"image"
	"image/color"
	"math"
	"slices"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/feature"
)

// A picture or a frame is rebuilt at this size. No signature holds its shape.
const mosaicWidth, mosaicHeight = 64, 48

// Reveal rebuilds what it can of the media that an item was made from: a picture, a
// spectrogram, or a strip of frames. The result is small, and is best enlarged smoothly
// to the given size. docs/privacy.md shows some.
func Reveal(p profile.Profile, it signature.Item) (img *image.NRGBA, size image.Point, err error) {
	if err := p.Check(it); err != nil {
		return nil, size, err
	}
	switch p.Media() {
	case profile.Custom:
		return nil, size, signature.Invalid("profile", "%q is for your own points, which a signature holds as they are", p.Name)
	case profile.Audio:
		return spectrogram(p, it), image.Pt(720, 240), nil
	case profile.Video:
		img, err = strip(p, it)
		return img, image.Pt(stripFrames*192, 144), err
	}
	size = image.Pt(384, 288)
	if p.Features == profile.ImageCopy1 {
		var views []feature.RevealedView
		for _, w := range it.Windows {
			views = append(views, feature.RevealedView{Points: unweighted(p, w.Signature), Part: w.Part})
		}
		return feature.RevealViews(views), size, nil
	}
	spots, err := areas(p, it.Windows[0].Signature)
	if err != nil {
		return nil, size, err
	}
	switch p.Features {
	case profile.ImagePrivate1:
		return palette(spots), size, nil
	case profile.Image1:
		// Either side is as likely, so each point goes on both.
		for _, s := range spots {
			s.X = 1 - s.X
			spots = append(spots, s)
		}
	}
	return mosaic(spots), size, nil
}

// unweighted returns a signature's points as they were before the profile's dimension weights.
func unweighted(p profile.Profile, s signature.Packed) (points [][]float32) {
	all := s.Unpack("")
	for i := range all.Len() {
		points = append(points, unweight(p, all.Point(i)))
	}
	return points
}

// areas returns spots whose shares are in proportion to the samples that they stand for.
func areas(p profile.Profile, s signature.Packed) ([]Spot, error) {
	spots, err := Spots(p, s)
	if err != nil {
		return nil, err
	}
	for i, spot := range spots[0] {
		spots[0][i].Share = math.Pow(spot.Share, 1/p.Power)
	}
	return spots[0], nil
}

func totalShare(spots []Spot) (total float64) {
	for _, s := range spots {
		total += s.Share
	}
	return total
}

// mosaic shares a frame out among spots, so that each covers its own share as near to its
// place as it can. That is a transport problem, which Sinkhorn's scaling solves softly.
func mosaic(spots []Spot) *image.NRGBA {
	const pixels, softness, rounds = mosaicWidth * mosaicHeight, 0.055, 25
	claims, total := make([][pixels]float64, len(spots)), totalShare(spots)
	for k, s := range spots {
		for i := range pixels {
			dx, dy := (float64(i%mosaicWidth)+0.5)/mosaicWidth-s.X, (float64(i/mosaicWidth)+0.5)/mosaicHeight-s.Y
			claims[k][i] = math.Exp(-(dx*dx + dy*dy) / (2 * softness * softness))
		}
	}
	for range rounds {
		var claimed [pixels]float64
		for k, s := range spots {
			var area float64
			for _, claim := range &claims[k] {
				area += claim
			}
			scale := s.Share / total * pixels / max(area, 1e-200)
			for i := range pixels {
				claims[k][i] *= scale
				claimed[i] += claims[k][i]
			}
		}
		for k := range spots {
			for i := range pixels {
				claims[k][i] /= claimed[i]
			}
		}
	}
	img := image.NewNRGBA(image.Rect(0, 0, mosaicWidth, mosaicHeight))
	for i := range pixels {
		var r, g, b float64
		for k, s := range spots {
			r, g, b = r+claims[k][i]*float64(s.Colour.R), g+claims[k][i]*float64(s.Colour.G), b+claims[k][i]*float64(s.Colour.B)
		}
		img.SetNRGBA(i%mosaicWidth, i/mosaicWidth, color.NRGBA{uint8(r + 0.5), uint8(g + 0.5), uint8(b + 0.5), 255})
	}
	return img
}

// palette is a stripe for each spot, lightest first, as wide as its share.
func palette(spots []Spot) *image.NRGBA {
	const width = 384
	slices.SortStableFunc(spots, func(a, b Spot) int { return cmp.Compare(a.Y, b.Y) })
	img, total, covered, x := image.NewNRGBA(image.Rect(0, 0, width, 1)), totalShare(spots), 0.0, 0
	for _, s := range spots {
		for covered += s.Share; float64(x)+0.5 < covered/total*width; x++ {
			img.SetNRGBA(x, 0, s.Colour)
		}
	}
	return img
}

const stripFrames = 4

// windowAt returns the window whose middle is nearest to a share of a recording's length, and
// where in that window the moment is, which is from 0 to 1 if it is inside.
func windowAt(it signature.Item, share float64) (number int, within float64) {
	if !it.Timed() {
		return 0, share
	}
	moment := it.Windows[0].Start + share*(it.Windows[len(it.Windows)-1].End-it.Windows[0].Start)
	within = math.Inf(1)
	for i, w := range it.Windows {
		if at := (moment - w.Start) / (w.End - w.Start); math.Abs(at-0.5) < math.Abs(within-0.5) {
			number, within = i, at
		}
	}
	return number, within
}

// strip rebuilds frames at even steps through a video.
func strip(p profile.Profile, it signature.Item) (*image.NRGBA, error) {
	img := image.NewNRGBA(image.Rect(0, 0, stripFrames*mosaicWidth, mosaicHeight))
	for k := range stripFrames {
		number, within := windowAt(it, (float64(k)+0.5)/stripFrames)
		frame, err := frameAt(p, it.Windows[number].Signature, min(max(within, 0), 1))
		if err != nil {
			return nil, err
		}
		for y := range mosaicHeight {
			for x := range mosaicWidth {
				c := frame.NRGBAAt(x*frame.Rect.Dx()/mosaicWidth, y*frame.Rect.Dy()/mosaicHeight)
				if c.A == 0 || x == mosaicWidth-1 && k < stripFrames-1 {
					c = Ink
				}
				img.SetNRGBA(k*mosaicWidth+x, y, c)
			}
		}
	}
	return img, nil
}

func frameAt(p profile.Profile, s signature.Packed, t float64) (*image.NRGBA, error) {
	if p.Features == profile.VideoCopy1 {
		return feature.RevealPatches(unweighted(p, s), t > 0.5), nil
	}
	spots, err := areas(p, s)
	if err != nil {
		return nil, err
	}
	for i, spot := range spots {
		// A point near either end of the window cannot have lasted long.
		spread := 0.05 + 0.5*min(spot.T, 1-spot.T)
		spots[i].Share *= math.Exp(-(t-spot.T)*(t-spot.T)/(2*spread*spread)) / spread
	}
	return mosaic(spots), nil
}
