package recipe

import (
	"image"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
)

type imageCopy2 struct{}

func (imageCopy2) Picture(w *Workspace, img *image.NRGBA, p profile.Profile) (signature.Item, error) {
	f, err := w.Detector.Fingerprint(img)
	return signature.Item{Profile: p.Name, Fingerprint: f}, err
}
