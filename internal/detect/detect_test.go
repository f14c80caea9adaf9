package detect_test

import (
	"image"
	"math/bits"
	"slices"
	"testing"

	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/internal/detect"
	"github.com/semblance/semblance/internal/sigtest"
)

func TestAnEarlierPictureLeavesNothingInTheNextOnesMarks(t *testing.T) {
	var used detect.Detector
	r := sigtest.Rand(1)
	sizes := []image.Point{{1, 1}, {768, 1}, {2, 768}, {768, 9}, {13, 13}, {500, 301}, {33, 47}}
	for range 12 {
		sizes = append(sizes, image.Pt(1+r.IntN(300), 1+r.IntN(300)))
	}
	for i, size := range sizes {
		img := sigtest.Photo(uint64(i), size.X, size.Y)
		got, err := used.Fingerprint(img)
		want, _ := new(detect.Detector).Fingerprint(img)
		if err != nil || got != want {
			t.Errorf("%v: %d marks, and %d afresh (%v)", size, got.Len(), want.Len(), err)
		}
	}
}

func TestAMirrorFlipsOnlyTheMaskOfAWord(t *testing.T) {
	var d detect.Detector
	photo := sigtest.Photo(1, 320, 240)
	mirrored := sigtest.Warped(photo, 320, 240, func(x, y float64) (float64, float64) { return 320 - x, y })
	theirs, found := d.Marks(mirrored, detect.ForPictures()), 0
	for _, m := range d.Marks(photo, detect.ForPictures())[:100] {
		if slices.ContainsFunc(theirs, func(o fingerprint.Mark) bool {
			isOpposite := int(m.X+o.X) > fingerprint.PositionSteps-6 && int(m.X+o.X) < fingerprint.PositionSteps+4
			return isOpposite && bits.OnesCount32(m.Word^o.Word^detect.MirrorMask) <= 3
		}) {
			found++
		}
	}
	if found < 70 {
		t.Errorf("only %d of 100 marks were found mirrored", found)
	}
}

func TestABlankPictureHasNoMarks(t *testing.T) {
	if marks := new(detect.Detector).Marks(sigtest.Blank(300, 200), detect.ForPictures()); len(marks) > 0 {
		t.Errorf("%d marks", len(marks))
	}
}

func TestLetteringIsToldFromAPhotograph(t *testing.T) {
	img := sigtest.Photo(1, 400, 400)
	sigtest.Write(img, image.Rect(0, 200, 400, 400), 4, 1)
	var right, all int
	for _, m := range new(detect.Detector).Marks(img, detect.ForPictures()) {
		all++
		if m.Graphic == (m.Y > fingerprint.PositionSteps/2) {
			right++
		}
	}
	if all < 500 || 10*right < 9*all {
		t.Errorf("%d of %d are right", right, all)
	}
}

func BenchmarkFingerprint(b *testing.B) {
	var d detect.Detector
	img := sigtest.Photo(1, 400, 300)
	for b.Loop() {
		if _, err := d.Fingerprint(img); err != nil {
			b.Fatal(err)
		}
	}
}
