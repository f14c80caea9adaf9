package evidence_test

import (
	"image"
	"math"
	"testing"

	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/internal/detect"
	"github.com/semblance/semblance/internal/evidence"
	"github.com/semblance/semblance/internal/sigtest"
)

func queryOfPicture(t *testing.T, img *image.NRGBA) fingerprint.Fingerprint {
	t.Helper()
	f, err := new(detect.Detector).Fingerprint(img)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// comparePictures returns the evidence of a search, and that of a match.
func comparePictures(t *testing.T, query, original *image.NRGBA) (open, private fingerprint.Evidence) {
	t.Helper()
	f := queryOfPicture(t, query)
	stored, _ := queryOfPicture(t, original).Stored()
	return evidence.Prepare(f).Compare(stored), evidence.Prepare(f.Private(0x0123456789abcdef)).Compare(stored)
}

func captioned(img *image.NRGBA, seed uint64) *image.NRGBA {
	img = sigtest.Cropped(img, 0)
	sigtest.Write(img, image.Rect(0, 0, 320, 44), 5, seed)
	sigtest.Write(img, image.Rect(0, 196, 320, 240), 5, seed+1)
	return img
}

func inApp(img *image.NRGBA) *image.NRGBA {
	screen := sigtest.Blank(360, 720)
	sigtest.Write(screen, screen.Rect, 4, 7)
	return sigtest.Pasted(screen, img, image.Pt(20, 150))
}

func TestEditsAreCopiesAndTheSameEditsOfAnotherPhotoAreNot(t *testing.T) {
	warp := func(source func(x, y float64) (float64, float64)) func(*image.NRGBA) *image.NRGBA {
		return func(img *image.NRGBA) *image.NRGBA { return sigtest.Warped(img, 320, 240, source) }
	}
	edits := map[string]func(*image.NRGBA) *image.NRGBA{
		"crop":    func(img *image.NRGBA) *image.NRGBA { return sigtest.Cropped(img, 40) },
		"mirror":  warp(func(x, y float64) (float64, float64) { return 320 - x, y }),
		"turn":    warp(func(x, y float64) (float64, float64) { return 0.8*x - 0.6*y + 100, 0.6*x + 0.8*y - 70 }),
		"stretch": warp(func(x, y float64) (float64, float64) { return x * 0.75, y }),
		"caption": func(img *image.NRGBA) *image.NRGBA { return captioned(img, 1) },
		"app":     inApp,
	}
	photo, other := sigtest.Photo(1, 320, 240), sigtest.Photo(2, 320, 240)
	for name, edit := range edits {
		open, private := comparePictures(t, edit(photo), photo)
		if open.Relation != fingerprint.Edited || open.Distance > fingerprint.CopyDistance ||
			!private.Relation.IsCopy() {
			t.Errorf("%s: %+v, and privately %+v", name, open, private)
		}
		open, private = comparePictures(t, edit(other), edit(photo))
		if open.Relation.IsCopy() || open.Distance <= fingerprint.CopyDistance || private.Relation.IsCopy() {
			t.Errorf("%s of another photo: %+v, and privately %+v", name, open, private)
		}
	}
}

func TestOnePhotoUnderTwoCaptionsIsEdited(t *testing.T) {
	photo := sigtest.Photo(3, 320, 240)
	if e, _ := comparePictures(t, captioned(photo, 1), captioned(photo, 5)); e.Relation != fingerprint.Edited {
		t.Errorf("%+v", e)
	}
}

func TestDocumentsWithOneHeadingAndOtherWordsOnlyShare(t *testing.T) {
	page := func(seed uint64) *image.NRGBA {
		img := sigtest.Blank(400, 500)
		sigtest.Write(img, image.Rect(20, 20, 380, 300), 5, 1)
		sigtest.Write(img, image.Rect(20, 300, 380, 480), 5, seed)
		return img
	}
	if open, private := comparePictures(t, page(2), page(3)); open.Relation != fingerprint.Shares ||
		private.Relation.IsCopy() {
		t.Errorf("%+v, and privately %+v", open, private)
	}
	if open, private := comparePictures(t, sigtest.Scaled(page(2), 0.75),
		page(2)); open.Relation != fingerprint.Same || !private.Relation.IsCopy() {
		t.Errorf("a smaller copy: %+v, and privately %+v", open, private)
	}
}

func TestRegionsAndCoveragesAreNotSwapped(t *testing.T) {
	photo := sigtest.Photo(4, 320, 240)
	e, private := comparePictures(t, inApp(photo), photo)
	want := fingerprint.Region{{20.0 / 360, 150.0 / 720}, {340.0 / 360, 150.0 / 720}, {340.0 / 360, 390.0 / 720},
		{20.0 / 360, 390.0 / 720}}
	whole := fingerprint.Region{{0, 0}, {1, 0}, {1, 1}, {0, 1}}
	for i := range 8 {
		if math.Abs(e.QueryRegion[i/2][i%2]-want[i/2][i%2]) > 0.01 ||
			math.Abs(e.Region[i/2][i%2]-whole[i/2][i%2]) > 0.01 {
			t.Fatalf("the regions are %v and %v", e.QueryRegion, e.Region)
		}
	}
	if e.Coverage < 0.9 || math.Abs(e.QueryCoverage-0.29) > 0.03 || !private.Region.IsZero() {
		t.Errorf("%+v, and privately %+v", e, private)
	}
}

func TestAStoredFingerprintStillFindsItsCopies(t *testing.T) {
	photo := sigtest.Photo(5, 320, 240)
	query, _ := queryOfPicture(t, sigtest.Cropped(photo, 30)).Stored()
	stored, _ := queryOfPicture(t, photo).Stored()
	if e := evidence.Prepare(query).Compare(stored); e.Relation != fingerprint.Edited {
		t.Errorf("%+v", e)
	}
}

// Fingerprints come from clients, so their marks need not be any that a picture could have.
func TestDegenerateMarksGiveNoPanicAndNoNaN(t *testing.T) {
	r := sigtest.Rand(1)
	related := 0
	for range 400 {
		words, xs, ys, sizes := 1+r.IntN(40), 1<<r.IntN(10), 1<<r.IntN(10), 1<<r.IntN(7)
		marks := make([]fingerprint.Mark, r.IntN(fingerprint.MaxStoredPictureMarks))
		for i := range marks {
			marks[i] = fingerprint.Mark{
				Word: uint32(r.IntN(words)) * 0x12345679, X: uint16(r.IntN(xs)), Y: uint16(r.IntN(ys)),
				Size: uint8(r.IntN(sizes)),
			}
		}
		var sides [2]fingerprint.Fingerprint
		for i := range sides {
			h := fingerprint.Header{Kind: fingerprint.Picture, Form: fingerprint.Stored, Width: 1 << r.IntN(16),
				Height: 1 << r.IntN(16)}
			if r.IntN(2) == 0 {
				h.Height = h.Width
			}
			sides[i], _ = fingerprint.New(h, marks)
		}
		for _, query := range []fingerprint.Fingerprint{sides[0], sides[0].Private(r.Uint64())} {
			e := evidence.Prepare(query).Compare(sides[1])
			sum := e.Distance + e.Coverage + e.QueryCoverage
			for i := range 8 {
				sum += e.Region[i/2][i%2] + e.QueryRegion[i/2][i%2]
			}
			if math.IsNaN(sum) || math.IsInf(sum, 0) || e.Coverage > 1 || e.QueryCoverage > 1 {
				t.Fatalf("%+v", e)
			}
			if e.Relation != "" {
				related++
			}
		}
	}
	if related < 50 {
		t.Errorf("only %d pairs were aligned", related)
	}
}
