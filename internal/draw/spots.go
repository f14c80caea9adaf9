// Package draw pictures signatures: each point is a disc in its place and colour, with
// an area that follows its weight. Between two signatures it draws the EMD's flow.
package draw

import (
	"image/color"
	"slices"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/feature"
	"github.com/semblance/semblance/internal/spectral"
)

// Spot is a point of a signature as it is drawn.
type Spot struct {
	// X, Y and T are from 0 to 1, with Y downwards. Only a video has T.
	X, Y, T float64
	Colour  color.NRGBA
	// Share is the point's part of the total weight.
	Share float64
}

// Spots returns the spots of each signature of a profile, in the order of its points.
// The user's own points are placed by their first two dimensions, on one scale for all.
func Spots(p profile.Profile, signatures ...signature.Packed) ([][]Spot, error) {
	all := make([][]Spot, len(signatures))
	for k, packed := range signatures {
		if err := p.Check(signature.Item{Profile: p.SignatureName(), Windows: []signature.Window{{Signature: packed}}}); err != nil {
			return nil, err
		}
		s, total := packed.Unpack(""), packed.Total()
		for i, weight := range s.Weights {
			spot := place(p, i, s.Point(i))
			spot.Share = float64(weight) / total
			all[k] = append(all[k], spot)
		}
	}
	if p.Media() == profile.Custom {
		fit(all)
	}
	return all, nil
}

func place(p profile.Profile, i int, point []float32) (spot Spot) {
	if p.Media() == profile.Custom {
		point = append(slices.Clip(point), 0)
		return Spot{X: float64(point[0]), Y: -float64(point[1]), Colour: color.NRGBA{0x3b, 0x72, 0xd9, 255}}
	}
	switch point = unweight(p, point); p.Features {
	case profile.Image1:
		// These features do not tell left from right, so points take the sides in turn.
		side, y, colour := feature.PlaceAppearance(point)
		spot.X, spot.Y, spot.Colour = 0.5+side*float64(1-i%2*2), y, colour
	case profile.ImageClassic1:
		spot.X, spot.Y, spot.Colour = feature.PlaceClassic(point)
	case profile.ImagePrivate1:
		spot.X, spot.Y, spot.Colour = feature.PlacePrivate(point)
	case profile.ImageCopy1:
		spot.X, spot.Y, spot.Colour = feature.PlaceView(point)
	case profile.Audio1:
		spot.X, spot.Y, spot.Colour = spectral.PlaceTimbre(point)
	case profile.AudioCopy1:
		spot.X, spot.Y, spot.Colour = spectral.PlaceFingerprint(point)
	case profile.Video1, profile.VideoClassic1:
		spot.X, spot.Y, spot.T, spot.Colour = feature.PlaceVideo(point)
	case profile.VideoCopy1:
		spot.X, spot.Y, spot.T, spot.Colour = feature.PlacePatch(point)
	}
	return spot
}

// unweight returns a point as it was before the profile's dimension weights.
func unweight(p profile.Profile, point []float32) []float32 {
	point = slices.Clone(point)
	for d, w := range p.Weights {
		if point[d] /= float32(w); w == 0 {
			point[d] = 128
		}
	}
	return point
}

// fit scales and centres spots so that they fill the unit square.
func fit(all [][]Spot) {
	spots := slices.Concat(all...)
	left, right, top, bottom := spots[0].X, spots[0].X, spots[0].Y, spots[0].Y
	for _, s := range spots {
		left, right, top, bottom = min(left, s.X), max(right, s.X), min(top, s.Y), max(bottom, s.Y)
	}
	size := max(right-left, bottom-top, 1e-30)
	for _, spots := range all {
		for i, s := range spots {
			spots[i].X, spots[i].Y = 0.5+(s.X-(left+right)/2)/size, 0.5+(s.Y-(top+bottom)/2)/size
		}
	}
}
