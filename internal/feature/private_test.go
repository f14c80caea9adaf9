package feature

import (
	"image"
	"slices"
	"testing"

	"github.com/semblance/semblance/internal/sigtest"
)

func TestOnlyThePrivateMapIsBlindToWhereACellIs(t *testing.T) {
	img, r := image.NewNRGBA(image.Rect(0, 0, 90, 60)), sigtest.Rand(1)
	for i := range img.Pix {
		img.Pix[i] = uint8(r.Uint32()) | uint8(i%4/3*255)
	}
	for _, m := range []*Map{Image1, ImagePrivate1} {
		raw := new(Pictures).Appearance(img)
		before := m.Apply(new(Samples), raw)
		for d := range meanPlace {
			row := raw.Row(d)[:raw.N]
			r.Shuffle(len(row), func(i, j int) { row[i], row[j] = row[j], row[i] })
		}
		after := m.Apply(new(Samples), raw)
		same := slices.Equal(before.Coords, after.Coords) && slices.Equal(before.Weights, after.Weights)
		if same != (m == ImagePrivate1) {
			t.Errorf("a map with %d rows: unchanged is %v", len(m.Rows), same)
		}
	}
}
