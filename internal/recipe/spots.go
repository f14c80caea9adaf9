package recipe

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

// Spot is a point of a signature as it is drawn.
type Spot struct {
	feature.Place
	// Share is the point's part of the total weight.
	Share float64
}

// Spots places the points of a signature that is valid for a profile, in their order. The user's
// own points are placed by their first two dimensions, in their own units.
func Spots(p profile.Profile, s signature.Packed) []Spot {
	placer, ok := Of(p).(Placer)
	if !ok {
		placer = ownPoints{}
		p.Weights = nil // they are drawn as they are stored
	}
	total := s.Total()
	spots := make([]Spot, s.Len())
	for i, point := range unweighted(p, s) {
		spots[i] = Spot{placer.Place(point, i), float64(s.Weight(i)) / total}
	}
	return spots
}

type ownPoints struct{}

func (ownPoints) Place(point []float32, _ int) feature.Place {
	var xy [2]float32
	copy(xy[:], point)
	return feature.Place{X: float64(xy[0]), Y: -float64(xy[1]), Colour: color.NRGBA{0x3b, 0x72, 0xd9, 255}}
}

// unweighted returns a signature's points as they were before the profile's dimension weights.
func unweighted(p profile.Profile, s signature.Packed) [][]float32 {
	points := slices.Collect(slices.Chunk(s.Unpack("").Points, s.Dims()))
	for _, point := range points {
		for d, weight := range p.Weights {
			if weight == 0 {
				point[d] = 128 // nothing is known of it
			} else {
				point[d] /= float32(weight)
			}
		}
	}
	return points
}

// spotsByArea returns spots whose shares are in proportion to the samples that they stand for.
func spotsByArea(p profile.Profile, s signature.Packed) []Spot {
	spots := Spots(p, s)
	for i, spot := range spots {
		spots[i].Share = math.Pow(spot.Share, 1/p.Power)
	}
	return spots
}

func totalShare(spots []Spot) (total float64) {
	for _, s := range spots {
		total += s.Share
	}
	return total
}

// A picture or a frame is rebuilt at this size. No signature holds its shape.
const (
	mosaicWidth, mosaicHeight = 64, 48
	mosaicPixels              = mosaicWidth * mosaicHeight
)

// pictureSize is the size at which a rebuilt picture is shown.
var pictureSize = image.Point{384, 288}

// mosaic shares a frame out among spots, and gives each pixel the mix of their colours.
func mosaic(spots []Spot) *image.NRGBA {
	claims := shareOut(spots)
	img := image.NewNRGBA(image.Rect(0, 0, mosaicWidth, mosaicHeight))
	for i := range mosaicPixels {
		var r, g, b float64
		for k, s := range spots {
			r += claims[k][i] * float64(s.Colour.R)
			g += claims[k][i] * float64(s.Colour.G)
			b += claims[k][i] * float64(s.Colour.B)
		}
		img.SetNRGBA(i%mosaicWidth, i/mosaicWidth, color.NRGBA{uint8(r + 0.5), uint8(g + 0.5), uint8(b + 0.5), 255})
	}
	return img
}

// shareOut returns how much of each pixel each spot claims, so that it covers its own share as
// near to its place as it can. That is a transport problem, which Sinkhorn's scaling solves softly.
func shareOut(spots []Spot) [][mosaicPixels]float64 {
	const softness, rounds = 0.055, 25
	claims := make([][mosaicPixels]float64, len(spots))
	for k, s := range spots {
		for i := range mosaicPixels {
			dx := (float64(i%mosaicWidth)+0.5)/mosaicWidth - s.X
			dy := (float64(i/mosaicWidth)+0.5)/mosaicHeight - s.Y
			claims[k][i] = math.Exp(-(dx*dx + dy*dy) / (2 * softness * softness))
		}
	}
	total := totalShare(spots)
	for range rounds {
		// Scale each spot to its share, and then each pixel to one whole.
		var claimed [mosaicPixels]float64
		for k, s := range spots {
			var area float64
			for _, claim := range &claims[k] {
				area += claim
			}
			scale := s.Share / total * mosaicPixels / max(area, 1e-200)
			for i := range mosaicPixels {
				claims[k][i] *= scale
				claimed[i] += claims[k][i]
			}
		}
		for k := range spots {
			for i := range mosaicPixels {
				claims[k][i] /= claimed[i]
			}
		}
	}
	return claims
}

// palette is a stripe for each spot, lightest first, as wide as its share.
func palette(spots []Spot) *image.NRGBA {
	slices.SortStableFunc(spots, func(a, b Spot) int { return cmp.Compare(a.Y, b.Y) })
	img := image.NewNRGBA(image.Rect(0, 0, pictureSize.X, 1))
	total := totalShare(spots)
	var covered float64
	x := 0
	for _, s := range spots {
		covered += s.Share
		for ; float64(x)+0.5 < covered/total*float64(pictureSize.X); x++ {
			img.SetNRGBA(x, 0, s.Colour)
		}
	}
	return img
}
