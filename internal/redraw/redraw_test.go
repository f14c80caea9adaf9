package redraw_test

import (
	"image"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/semblance/semblance/internal/detect"
	"github.com/semblance/semblance/internal/redraw"
	"github.com/semblance/semblance/internal/sigtest"
)

func greens(img *image.NRGBA) (values []float64) {
	for i := 1; i < len(img.Pix); i += 4 {
		values = append(values, float64(img.Pix[i]))
	}
	return values
}

// If the patches were not those of the detector's words, a fingerprint would seem to give less away than it does.
func TestAFingerprintIsRedrawnLikeItsPicture(t *testing.T) {
	photo := sigtest.Photo(1, 320, 240)
	drawn := redraw.Picture(new(detect.Detector).Marks(photo, detect.ForPictures()), 320, 240)
	if likeness := stat.Correlation(greens(photo), greens(drawn), nil); !(likeness > 0.6) {
		t.Errorf("the correlation is %.2f", likeness)
	}
}

func TestNoMarksStillGiveAPicture(t *testing.T) {
	if redraw.Pieces(nil).Rect.Empty() || redraw.Picture(nil, 1, 1).Rect.Empty() {
		t.Error("it has no pixels")
	}
}
