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
	width, height := int(f.Header().Width), int(f.Header().Height)
	side := max(width, height)
	img := redraw.Picture(f.Marks(), max(1, width*longest/side), max(1, height*longest/side))
	return img, img.Rect.Size()
}
