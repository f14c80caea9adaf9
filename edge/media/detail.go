package media

import (
	"image"

	"github.com/semblance/semblance/core/profile"
)

// detail is how much of a picture is wanted. Some formats can be decoded at a reduced size, in a
// fraction of the time.
type detail struct {
	// side is the longer side to which a larger picture is shrunk.
	side int
	// A reduced decoding must have at least these pixels, and a longer side of at least minSide.
	minPixels, minSide int
}

// signatureDetail has four pixels for each that a signature's features are computed from.
var signatureDetail = detail{side: profile.PictureSide, minPixels: 96_000}

// detailFor returns what a profile needs. A fingerprint's marks depend on the finest details that
// it looks at, so it gets all the pixels that it asks for.
func detailFor(p profile.Profile) detail {
	if p.Fingerprints() || p.Media() == profile.Video {
		return detail{side: p.LongestSide(), minSide: p.LongestSide()}
	}
	return signatureDetail
}

// metBy reports whether a picture of some size still has the detail, at a scale.
func (d detail) metBy(size image.Point, scale float64) bool {
	width, height := scale*float64(size.X), scale*float64(size.Y)
	return width*height >= float64(d.minPixels) && max(width, height) >= float64(d.minSide)
}

// metByThumbnail asks for three pixels in place of four, since a thumbnail has been shrunk with
// care. That admits an iPhone's, of 320×240.
func (d detail) metByThumbnail(size image.Point) bool {
	d.minPixels = d.minPixels * 3 / 4
	return d.metBy(size, 1)
}
