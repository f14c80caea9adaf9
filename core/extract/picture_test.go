package extract_test

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"slices"
	"strings"
	"testing"

	"github.com/semblance/semblance/core/extract"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/sigtest"
)

var pictureProfiles = []string{"image", "image-classic", "image-copy-1", "image-private"}

func painted(w, h int, paint func(x, y int) color.NRGBA) *image.NRGBA {
	img := image.NewNRGBA(image.Rect(0, 0, w, h))
	for y := range h {
		for x := range w {
			img.SetNRGBA(x, y, paint(x, y))
		}
	}
	return img
}

func flat(w, h int, c color.NRGBA) *image.NRGBA {
	return painted(w, h, func(_, _ int) color.NRGBA { return c })
}

// discs is a busy picture made with whole numbers alone, so that it is the same everywhere.
func discs(seed uint64, w, h int) *image.NRGBA {
	r, img := sigtest.Rand(seed), flat(w, h, color.NRGBA{90, 110, 80, 255})
	for range 60 {
		cx, cy, radius, c := r.IntN(w), r.IntN(h), 2+r.IntN(w/5), r.Uint32()
		for y := max(0, cy-radius); y < min(h, cy+radius); y++ {
			for x := max(0, cx-radius); x < min(w, cx+radius); x++ {
				if (x-cx)*(x-cx)+(y-cy)*(y-cy) < radius*radius {
					grain := uint8((x*int(c>>24&7) + y*int(c>>27&7)) * 400 / w % 32)
					channel := func(shift int) uint8 { return uint8(c>>shift)%220 + grain }
					img.SetNRGBA(x, y, color.NRGBA{channel(0), channel(8), channel(16), 255})
				}
			}
		}
	}
	return img
}

// pictures extracts with one profile, and one extractor, as a host does.
type pictures struct {
	*testing.T
	profile profile.Profile
	e       *extract.Extractor
}

func forPictures(t *testing.T, names []string, test func(pictures)) {
	for _, name := range names {
		p, _ := profile.Named(name)
		t.Run(name, func(t *testing.T) { test(pictures{t, p, new(extract.Extractor)}) })
	}
}

func (t pictures) item(img *image.NRGBA) signature.Item {
	t.Helper()
	it, err := t.e.Picture(img, t.profile)
	if err == nil {
		err = t.profile.Check(it)
	}
	if err != nil {
		t.Fatal(err)
	}
	return it
}

func (t pictures) distance(a, b signature.Item) float64 {
	t.Helper()
	result, err := refine.Compare(a, b, t.profile, refine.SQFD)
	if err != nil {
		t.Fatal(err)
	}
	return result.Distance
}

func TestDefaultSignatureFitsAKilobyte(t *testing.T) {
	forPictures(t, []string{"image"}, func(t pictures) {
		it := t.item(discs(1, 384, 256))
		data, err := it.Windows[0].Signature.Unpack(it.Profile).MarshalBinary()
		if err != nil || len(data) > 1000 || it.Windows[0].Signature.Len() != t.profile.K {
			t.Errorf("%d bytes, %v", len(data), err)
		}
	})
}

func TestOddPicturesGiveValidDistinctSignatures(t *testing.T) {
	black, white := color.NRGBA{0, 0, 0, 255}, color.NRGBA{255, 255, 255, 255}
	shape := func(ink color.NRGBA, inside func(x, y int) bool) *image.NRGBA {
		return painted(100, 100, func(x, y int) (c color.NRGBA) {
			if inside(x-50, y-50) {
				c = ink
			}
			return c
		})
	}
	ring := func(x, y int) bool { return x*x+y*y < 1600 && x*x+y*y > 900 }
	cross := func(x, y int) bool { return max(x*x, y*y) < 1600 && min(x*x, y*y) < 49 }
	forPictures(t, pictureProfiles, func(t pictures) {
		var items []signature.Item
		for i, img := range []*image.NRGBA{
			flat(50, 40, color.NRGBA{0, 0, 255, 255}), flat(50, 40, white), flat(50, 40, black),
			flat(1, 1, color.NRGBA{200, 0, 0, 255}),
			discs(1, 10_000, 3), discs(2, 10, 10_000),
			shape(black, ring), shape(black, cross), shape(white, ring), shape(white, cross),
		} {
			items = append(items, t.item(img))
			for j, other := range items[:i] {
				if d := t.distance(items[i], other); d <= max(10, t.profile.CopyDistance) {
					t.Errorf("pictures %d and %d are %v apart", j, i, d)
				}
			}
		}
	})
}

func TestHiddenColoursAndLayoutInMemoryCountForNothing(t *testing.T) {
	forPictures(t, pictureProfiles, func(t pictures) {
		plain := product(1, 200, 150, color.NRGBA{})
		hidden := discs(2, 230, 240).SubImage(image.Rect(20, 30, 220, 230)).(*image.NRGBA)
		for y := range 200 {
			for x := range 200 {
				c := plain.NRGBAAt(x, y)
				if c.A == 0 {
					c, c.A = hidden.NRGBAAt(x+20, y+30), 0
				}
				hidden.SetNRGBA(x+20, y+30, c)
			}
		}
		a, b := t.item(plain), t.item(hidden)
		if !slices.Equal(signature.AppendItem(nil, a), signature.AppendItem(nil, b)) {
			t.Error("the signatures differ")
		}
	})
}

// product is a round thing of some size, off centre on a square background.
func product(seed uint64, side, size int, background color.NRGBA) *image.NRGBA {
	surface, corner := discs(seed, 120, 120), (side-size)/3
	return painted(side, side, func(x, y int) color.NRGBA {
		u, v := (x-corner+size)*120/size-120, (y-corner+size)*120/size-120
		if (u-60)*(u-60)+(v-60)*(v-60) < 3600 {
			return surface.NRGBAAt(u, v)
		}
		return background
	})
}

func TestProductsRankByTheProductAndAreNotCopies(t *testing.T) {
	white := color.NRGBA{255, 255, 255, 255}
	forPictures(t, []string{"image", "image-copy-1"}, func(t pictures) {
		var small, large []signature.Item
		for seed := range uint64(8) {
			small = append(small, t.item(product(seed, 400, 90, white)))
			large = append(large, t.item(product(seed, 260, 240, color.NRGBA{})))
		}
		for i := range small {
			own := t.distance(small[i], large[i])
			for j := range small {
				if other := t.distance(small[i], small[j]); j != i && other <= max(own, t.profile.CopyDistance) {
					t.Errorf("product %d is %v from itself, and %v from %d in the same layout", i, own, other, j)
				}
			}
		}
	})
}

func TestEditedPicturesAreCopies(t *testing.T) {
	forPictures(t, []string{"image-copy-1"}, func(t pictures) {
		img := discs(1, 300, 200)
		original := t.item(img)
		barred, captioned := flat(300, 280, color.NRGBA{A: 255}), discs(1, 300, 200)
		draw.Draw(barred, img.Rect.Add(image.Pt(0, 40)), img, image.Point{}, draw.Src)
		for x := 60; x < 240; x += 8 {
			draw.Draw(captioned, image.Rect(x, 172, x+3, 190), image.White, image.Point{}, draw.Src)
		}
		for name, edited := range map[string]*image.NRGBA{
			"mirrored": painted(300, 200, func(x, y int) color.NRGBA { return img.NRGBAAt(299-x, y) }),
			"turned":   painted(200, 300, func(x, y int) color.NRGBA { return img.NRGBAAt(y, 199-x) }),
			"grey": painted(300, 200, func(x, y int) color.NRGBA {
				return color.NRGBAModel.Convert(color.GrayModel.Convert(img.At(x, y))).(color.NRGBA)
			}),
			"mirrored, trimmed": painted(240, 160, func(x, y int) color.NRGBA { return img.NRGBAAt(269-x, y+20) }),
			"cropped":           img.SubImage(image.Rect(90, 60, 300, 200)).(*image.NRGBA),
			"square":            img.SubImage(image.Rect(50, 0, 250, 200)).(*image.NRGBA),
			"without its foot":  img.SubImage(image.Rect(0, 0, 300, 160)).(*image.NRGBA),
			"small":             t.e.Shrink(img, 90),
			"letterboxed":       barred,
			"captioned":         captioned,
		} {
			if d := t.distance(t.item(edited), original); d > t.profile.CopyDistance {
				t.Errorf("%s: %v", name, d)
			}
		}
		for seed := range uint64(10) {
			if d := t.distance(t.item(discs(2+seed, 300, 200)), original); d < 1.5*t.profile.CopyDistance {
				t.Errorf("an unrelated picture is only %v away", d)
			}
		}
	})
}

func TestVectorsAreScaledAndClustered(t *testing.T) {
	p := profile.Default(profile.Custom)
	p.K, p.Weights = 2, []float64{2, 0.5}
	p, _ = profile.Define(p)
	it, err := new(extract.Extractor).Vectors([][]float32{{0, 1}, {1, 1}, {0.5, 4}, {100, 100}}, p)
	if err != nil || p.Check(it) != nil {
		t.Fatal(err)
	}
	s := it.Windows[0].Signature.Unpack("")
	if !slices.Equal(s.Points, []float32{1, 1, 200, 50}) || !slices.Equal(s.Weights, []float32{0.75, 0.25}) {
		t.Errorf("got %v", s)
	}
	_, err = new(extract.Extractor).Vectors([][]float32{{0, 1}, {1}}, p)
	if err == nil || !strings.Contains(err.Error(), "vectors[1]") {
		t.Errorf("ragged rows: %v", err)
	}
}

func BenchmarkPicture(b *testing.B) {
	img := discs(1, 384, 256)
	for _, name := range pictureProfiles {
		p, _ := profile.Named(name)
		b.Run(name, func(b *testing.B) {
			var e extract.Extractor
			for b.Loop() {
				_, _ = e.Picture(img, p)
			}
		})
	}
}

func ExampleExtractor_Picture() {
	var e extract.Extractor
	it, _ := e.Picture(discs(1, 384, 256), profile.Default(profile.Image))
	fmt.Println(it.Profile, it.Windows[0].Signature.Len(), it.Windows[0].Signature.Total())
	// Output: image-1 48 1000
}
