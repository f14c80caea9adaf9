package recipe

import (
	"image"

	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/redraw"
)

type imageCopy2 struct{}

func (imageCopy2) Picture(w *Workspace, img *image.NRGBA, p profile.Profile) (signature.Item, error) {
	f, err := w.Detector.Fingerprint(img)
	return signature.Item{Profile: p.Name, Fingerprint: f}, err
}

func (imageCopy2) Reveal(_ profile.Profile, it signature.Item) (*image.NRGBA, image.Point) {
	f := it.Fingerprint
	if f.Form() == fingerprint.Private {
		img := redraw.Pieces(f.Marks())
		return img, img.Rect.Size()
	}
	const longest = 512
	size := fitted(f.Header(), longest)
	img := redraw.Picture(f.Marks(), size.X, size.Y)
	return img, img.Rect.Size()
}

// fitted returns a fingerprint's proportions with a given longer side.
func fitted(h fingerprint.Header, longest int) image.Point {
	width, height := int(h.Width), int(h.Height)
	side := max(width, height)
	return image.Pt(max(1, width*longest/side), max(1, height*longest/side))
}
