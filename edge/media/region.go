package media

import (
	"context"
	"image"
	"math"

	"github.com/kovidgoyal/imaging"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
)

// Region is a part of a picture, in fractions of its upright width and height, from the top left.
type Region struct{ X, Y, Width, Height float64 }

// Validate reports a region that is empty, or not all within its picture.
func (r Region) Validate() error {
	const edge = 1 + 1e-9 // fractions that should sum to 1 may pass it by their rounding
	if r.X >= 0 && r.Y >= 0 && r.Width > 0 && r.Height > 0 && r.X+r.Width <= edge && r.Y+r.Height <= edge {
		return nil
	}
	return signature.Invalid("region", "must be x, y, width and height within the picture, as fractions from 0 to 1")
}

// largestRegionSource bounds the longer side at which a picture is decoded for the sake of a small region.
const largestRegionSource = 4096

// Region is [Extractor.Item] for a part of a picture, as if it had been cropped to that.
func (e *Extractor) Region(ctx context.Context, f File, p profile.Profile, r Region) (signature.Item, error) {
	if err := r.Validate(); err != nil {
		return signature.Item{}, err
	}
	if !f.Is(profile.Image) || p.Media() != profile.Image {
		return signature.Item{}, signature.Invalid("region", "needs a picture, and a profile for pictures")
	}
	side := int(min(float64(p.LongestSide())/min(r.Width, r.Height), largestRegionSource))
	whole, err := e.readPicture(ctx, f.path, detail{side: side, minSide: side})
	if err != nil {
		return signature.Item{}, err
	}
	left, right := pixelSpan(r.X, r.Width, whole.Rect.Dx())
	top, bottom := pixelSpan(r.Y, r.Height, whole.Rect.Dy())
	return e.Picture(imaging.Crop(whole, image.Rect(left, top, right, bottom).Add(whole.Rect.Min)), p)
}

// pixelSpan turns fractions of some pixels into at least one of them.
func pixelSpan(start, length float64, pixels int) (from, to int) {
	from = min(int(math.Round(start*float64(pixels))), pixels-1)
	to = int(math.Round((start + length) * float64(pixels)))
	return from, max(to, from+1)
}
