package dupes_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"image/jpeg"
	"math"
	"testing"

	"github.com/semblance/semblance/core/dupes"
	"github.com/semblance/semblance/core/extract"
	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/sigtest"
)

type folder map[string]*image.NRGBA

func (f folder) items(t *testing.T) (p profile.Profile, items []signature.Item) {
	t.Helper()
	p, _ = profile.Named(profile.ImageCopy2)
	var e extract.Extractor
	for id, img := range f {
		it, err := e.Picture(img, p)
		if err != nil {
			t.Fatal(err)
		}
		it.ID = id
		items = append(items, it)
	}
	return p, items
}

func (f folder) pixels(_ context.Context, id string, _ int) (*image.NRGBA, error) { return f[id], nil }

func (f folder) expect(t *testing.T, groups string) dupes.Result {
	t.Helper()
	p, items := f.items(t)
	// A file named "jpeg" is the smallest.
	facts := func(id string) dupes.Facts { return dupes.Facts{Bytes: map[string]int64{"jpeg": -1}[id] + 2} }
	found, err := dupes.Sort(t.Context(), p, items, dupes.Options{Pixels: f.pixels, Facts: facts, Shared: true})
	if got := fmt.Sprint(found.Groups); err != nil || got != groups {
		t.Errorf("got %s, want %s (%v)", got, groups, err)
	}
	return found
}

func compressed(t *testing.T, img *image.NRGBA, quality int) *image.NRGBA {
	t.Helper()
	var file bytes.Buffer
	if err := jpeg.Encode(&file, img, &jpeg.Options{Quality: quality}); err != nil {
		t.Fatal(err)
	}
	decoded, err := jpeg.Decode(&file)
	if err != nil {
		t.Fatal(err)
	}
	img = image.NewNRGBA(img.Rect)
	draw.Draw(img, img.Rect, decoded, image.Point{}, draw.Src)
	return img
}

func TestTheOriginalIsKeptWhateverItsNameAndSize(t *testing.T) {
	photo := sigtest.Photo(1, 320, 240)
	captioned, grey := sigtest.Cropped(photo, 0), sigtest.Cropped(photo, 0)
	sigtest.Write(captioned, image.Rect(0, 190, 320, 240), 5, 1)
	for i := 0; i < len(grey.Pix); i += 4 {
		grey.Pix[i], grey.Pix[i+2] = grey.Pix[i+1], grey.Pix[i+1]
	}
	folder{
		"original": photo, "bars": sigtest.Pasted(sigtest.Blank(320, 360), photo, image.Pt(0, 60)),
		"caption": captioned,
		"crop":    sigtest.Cropped(photo, 30), "grey": grey, "jpeg": compressed(t, photo, 20),
		"large": sigtest.Scaled(photo, 2), "small": sigtest.Scaled(photo, 0.5), "other": sigtest.Photo(2, 320, 240),
	}.expect(t, "[[{original } {bars edited} {caption edited} {crop edited} {grey edited} "+
		"{jpeg same} {large same} {small same}]]")
}

func TestAProductShotIsKeptWithItsWhiteBackground(t *testing.T) {
	shot := sigtest.Pasted(sigtest.Blank(400, 320), sigtest.Photo(4, 250, 170), image.Pt(75, 75))
	folder{"original": shot, "crop": sigtest.Cropped(shot, 40)}.expect(t, "[[{original } {crop edited}]]")
	folder{"original": shot, "jpeg": compressed(t, shot, 60)}.expect(t, "[[{original } {jpeg same}]]")

	// A border that ends just where the picture does was added to it.
	photo := sigtest.Cropped(shot, 75)
	folder{"original": photo, "border": shot}.expect(t, "[[{original } {border edited}]]")
}

func TestABlockyOriginalIsKeptOverASmoothedCopy(t *testing.T) {
	original := compressed(t, sigtest.Photo(7, 320, 240), 20)
	smoothed := sigtest.Warped(original, 320, 240, func(x, y float64) (float64, float64) { return x + 0.5, y })
	f := folder{"original": original, "copy": smoothed}
	p, items := f.items(t)
	facts := func(id string) dupes.Facts { return dupes.Facts{Bytes: map[string]int64{"original": 9, "copy": 2}[id]} }
	found, err := dupes.Sort(t.Context(), p, items, dupes.Options{Pixels: f.pixels, Facts: facts})
	if err != nil || len(found.Groups) != 1 || found.Groups[0][0].ID != "original" {
		t.Errorf("%v (%v)", found.Groups, err)
	}
}

func TestACollageDoesNotJoinItsPhotos(t *testing.T) {
	a, b := sigtest.Photo(1, 320, 240), sigtest.Photo(2, 320, 240)
	collage := sigtest.Pasted(sigtest.Pasted(sigtest.Blank(640, 240), a, image.Point{}), b, image.Pt(320, 0))
	f := folder{"a": a, "a small": sigtest.Scaled(a, 0.75), "b": b, "1 collage": collage}
	if shared := f.expect(t, "[[{a } {a small same}]]").Shared; len(shared) != 3 ||
		shared[0].Relation != fingerprint.Shares {
		t.Errorf("shared: %v", shared)
	}
	p, items := f.items(t)
	if groups, err := dupes.Find(t.Context(), p, items, p.CopyDistance, nil); fmt.Sprint(groups) != "[[a a small]]" {
		t.Errorf("without pixels: %v (%v)", groups, err)
	}
}

func TestCollagesWithATileInCommonAreNotGrouped(t *testing.T) {
	for seed := uint64(10); seed < 50; seed += 10 {
		tile := sigtest.Photo(seed, 250, 180)
		first := sigtest.Pasted(sigtest.Photo(seed+1, 400, 300), tile, image.Pt(10, 10))
		second := sigtest.Pasted(sigtest.Photo(seed+2, 400, 300), tile, image.Pt(130, 100))
		f := folder{"first": first, "first small": sigtest.Scaled(first, 0.75), "second": second}
		if shared := f.expect(t, "[[{first } {first small same}]]").Shared; len(shared) == 0 {
			t.Errorf("seed %d: the tile is not listed as shared", seed)
		}
	}
}

func TestCropsThatDoNotMeetStayWithTheirOriginal(t *testing.T) {
	photo := sigtest.Photo(3, 480, 240)
	half := func(left int) *image.NRGBA { return sigtest.Pasted(sigtest.Blank(230, 240), photo, image.Pt(-left, 0)) }
	folder{"left": half(0), "right": half(250), "whole": photo}.expect(t, "[[{whole } {left edited} {right edited}]]")
}

func TestOneChangedLetterPartsTwoDocuments(t *testing.T) {
	page := sigtest.Blank(500, 600)
	sigtest.Write(page, image.Rect(20, 20, 480, 580), 3, 1)
	changed := sigtest.Cropped(page, 0)
	sigtest.Write(changed, image.Rect(170, 290, 183, 310), 3, 2)
	folder{"a": page, "a small": compressed(t, sigtest.Scaled(page, 0.75), 70), "b": changed}.expect(t,
		"[[{a } {a small same}]]")
}

func TestASecondShotIsNoCopy(t *testing.T) {
	scene := sigtest.Photo(4, 320, 240)
	moved := sigtest.Warped(scene, 320, 240, func(x, y float64) (float64, float64) {
		return x + 1.5*math.Sin(x/40)*math.Cos(y/30), y
	})
	if shared := (folder{"a": scene, "b": moved}).expect(t, "[]").Shared; len(shared) != 1 {
		t.Errorf("shared: %v", shared)
	}
}

func TestBlankPicturesAreNotCopies(t *testing.T) {
	folder{"a": sigtest.Blank(100, 100), "b": sigtest.Blank(100, 100)}.expect(t, "[]")
}

func TestAFailureToReadPixelsIsReported(t *testing.T) {
	photo, broken := sigtest.Photo(5, 160, 120), errors.New("broken")
	p, items := folder{"a": photo, "b": photo}.items(t)
	_, err := dupes.Sort(t.Context(), p, items, dupes.Options{
		Pixels: func(context.Context, string, int) (*image.NRGBA, error) { return nil, broken },
	})
	if !errors.Is(err, broken) {
		t.Error(err)
	}
}

func TestMoreCopiesThanAnItemIsComparedWithAreStillOneGroup(t *testing.T) {
	p, one := folder{"": sigtest.Photo(6, 160, 120)}.items(t)
	var items []signature.Item
	for i := range 300 {
		one[0].ID = fmt.Sprint(i)
		items = append(items, one[0])
	}
	if groups, err := dupes.Find(t.Context(), p, items, p.CopyDistance, nil); err != nil || len(groups) != 1 ||
		len(groups[0]) != 300 {
		t.Errorf("%d groups (%v)", len(groups), err)
	}
}

func TestAnOpeningDoesNotJoinItsEpisodes(t *testing.T) {
	const rate = 11025
	p, _ := profile.Named(profile.AudioCopy2)
	tune := func(seed uint64, seconds float64) []float32 {
		return sigtest.Melody{Seed: seed}.Samples(rate, 0, seconds)
	}
	var items []signature.Item
	for id, samples := range map[string][]float32{
		"opening": tune(1, 8), "one": append(tune(1, 8), tune(2, 40)...), "two": append(tune(1, 8), tune(3, 40)...),
		"two, cut": tune(3, 20),
	} {
		sound, _ := extract.NewSound(p, rate)
		if err := sound.Write(samples); err != nil {
			t.Fatal(err)
		}
		it, err := sound.Item()
		if err != nil {
			t.Fatal(err)
		}
		it.ID = id
		items = append(items, it)
	}
	found, err := dupes.Sort(t.Context(), p, items, dupes.Options{})
	if got := fmt.Sprint(found.Groups); err != nil || got != "[[{two } {two, cut edited}]]" {
		t.Errorf("%s (%v)", got, err)
	}
}

func TestTheLargestOfVeryManyCopiesIsKept(t *testing.T) {
	p, items := folder{"photo": sigtest.Photo(1, 200, 150)}.items(t)
	for i := range 400 {
		items = append(items, items[0])
		items[len(items)-1].ID = fmt.Sprintf("copy %03d", i)
	}
	found, err := dupes.Sort(t.Context(), p, items, dupes.Options{Facts: func(id string) dupes.Facts {
		if id == "photo" {
			return dupes.Facts{Width: 400, Height: 300}
		}
		return dupes.Facts{Width: 200, Height: 150}
	}})
	if err != nil || len(found.Groups) != 1 || len(found.Groups[0]) != 401 || found.Groups[0][0].ID != "photo" {
		t.Errorf("%d groups, %v: %.200s", len(found.Groups), err, fmt.Sprint(found.Groups))
	}
}
