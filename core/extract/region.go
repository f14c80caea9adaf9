package extract

import (
	"image"
	"math"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
)

// Region is a part of a picture, in fractions of its upright width and height, from the top left.
type Region struct{ X, Y, Width, Height float64 }

// LargestRegionSource bounds the longer side at which a picture is read for the sake of a small region.
const LargestRegionSource = 4096

// Validate reports a region that is empty, or not all within its picture.
func (r Region) Validate() error {
	const edge = 1 + 1e-9 // fractions that should sum to 1 may pass it by their rounding
	if r.X >= 0 && r.Y >= 0 && r.Width > 0 && r.Height > 0 && r.X+r.Width <= edge && r.Y+r.Height <= edge {
		return nil
	}
	return signature.Invalid("region", "must be x, y, width and height within the picture, as fractions from 0 to 1")
}

// SourceSide is the longer side of the whole picture at which the region has all the pixels that p wants.
func (r Region) SourceSide(p profile.Profile) int {
	if r.Validate() != nil {
		return p.LongestSide()
	}
	return int(min(float64(p.LongestSide())/min(r.Width, r.Height), LargestRegionSource))
}

// PictureRegion is [Extractor.Picture] for a part of a picture, as if it had been cropped to that.
func (e *Extractor) PictureRegion(whole *image.NRGBA, p profile.Profile, r Region) (signature.Item, error) {
	if p.Media() != profile.Image {
		return signature.Item{}, signature.Invalid("region", "needs a picture, and a profile for pictures")
	}
	if err := r.Validate(); err != nil {
		return signature.Item{}, err
	}
	if whole.Rect.Empty() {
		return e.Picture(whole, p)
	}
	whole = e.Shrink(whole, r.SourceSide(p))
	left, right := pixelSpan(r.X, r.Width, whole.Rect.Dx())
	top, bottom := pixelSpan(r.Y, r.Height, whole.Rect.Dy())
	// The part is copied, since the next shrinking overwrites the last one's result.
	part := image.NewNRGBA(image.Rect(0, 0, right-left, bottom-top))
	for y := range bottom - top {
		copy(part.Pix[y*part.Stride:][:part.Stride], whole.Pix[(top+y)*whole.Stride+4*left:])
	}
	return e.Picture(part, p)
}

// pixelSpan turns fractions of some pixels into at least one of them.
func pixelSpan(start, length float64, pixels int) (from, to int) {
	from = min(int(math.Round(start*float64(pixels))), pixels-1)
	to = int(math.Round((start + length) * float64(pixels)))
	return from, max(to, from+1)
}
