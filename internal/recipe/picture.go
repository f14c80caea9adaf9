package recipe

import (
	"image"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/feature"
)

type image1 struct{}

func (image1) Cells(w *Workspace, img *image.NRGBA) *feature.Samples {
	return feature.Image1.Apply(&w.Samples, w.Pictures.Appearance(img))
}

func (r image1) Picture(w *Workspace, img *image.NRGBA, p profile.Profile) (signature.Item, error) {
	return signature.NewItem("", w.Signature(r.Cells(w, img), p))
}

// Place gives points the two sides in turn, since the features do not tell left from right.
func (image1) Place(point []float32, number int) feature.Place {
	place := feature.PlaceAppearance(point)
	if number%2 == 1 {
		place.X = 1 - place.X
	}
	return place
}

// Reveal puts each point on both sides, since either is as likely.
func (image1) Reveal(p profile.Profile, it signature.Item) (*image.NRGBA, image.Point) {
	spots := spotsByArea(p, it.Windows[0].Signature)
	for _, mirrored := range spots {
		mirrored.X = 1 - mirrored.X
		spots = append(spots, mirrored)
	}
	return mosaic(spots), pictureSize
}

type imagePrivate1 struct{}

func (imagePrivate1) Cells(w *Workspace, img *image.NRGBA) *feature.Samples {
	return feature.ImagePrivate1.Apply(&w.Samples, w.Pictures.Appearance(img))
}

func (r imagePrivate1) Picture(w *Workspace, img *image.NRGBA, p profile.Profile) (signature.Item, error) {
	return signature.NewItem("", w.Signature(r.Cells(w, img), p))
}

func (imagePrivate1) Place(point []float32, _ int) feature.Place { return feature.PlacePrivate(point) }

func (imagePrivate1) Reveal(p profile.Profile, it signature.Item) (*image.NRGBA, image.Point) {
	return palette(spotsByArea(p, it.Windows[0].Signature)), pictureSize
}

type imageClassic1 struct{}

func (imageClassic1) Cells(w *Workspace, img *image.NRGBA) *feature.Samples {
	return w.Pictures.Classic(img)
}

func (r imageClassic1) Picture(w *Workspace, img *image.NRGBA, p profile.Profile) (signature.Item, error) {
	return signature.NewItem("", w.Signature(r.Cells(w, img), p))
}

func (imageClassic1) Place(point []float32, _ int) feature.Place { return feature.PlaceClassic(point) }

func (imageClassic1) Reveal(p profile.Profile, it signature.Item) (*image.NRGBA, image.Point) {
	return mosaic(spotsByArea(p, it.Windows[0].Signature)), pictureSize
}
