package draw_test

import (
	"image"
	"image/color"
	"math"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/semblance/semblance/core/extract"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/draw"
	"github.com/semblance/semblance/internal/sigtest"
)

func TestRevealRebuildsALayoutUnlessTheProfileIsPrivate(t *testing.T) {
	img, r := image.NewNRGBA(image.Rect(0, 0, 160, 120)), sigtest.Rand(1)
	for i := range 160 * 120 {
		grain := uint8(r.IntN(40))
		halves := []color.NRGBA{{50 + grain, 100 + grain, 200 + grain, 255}, {170 + grain, 60 + grain, 30 + grain, 255}}
		img.SetNRGBA(i%160, i/160, halves[i/160/60])
	}
	for _, name := range []string{"image", "image-classic", "image-copy-1", "image-private"} {
		p, _ := profile.Named(name)
		it, _ := new(extract.Extractor).Picture(img, p)
		got, _, err := draw.Reveal(p, it)
		if err != nil {
			t.Fatal(err)
		}
		size := got.Rect.Size()
		first, second := got.NRGBAAt(size.X/2, size.Y/4), got.NRGBAAt(size.X/2, size.Y*3/4)
		if name == "image-private" {
			first, second = got.NRGBAAt(0, 0), got.NRGBAAt(size.X-1, 0) // the blue is the lighter
		}
		if first.B <= first.R || second.B >= second.R || size.Y == 1 != (name == "image-private") {
			t.Errorf("%s: %v and %v in %v", name, first, second, size)
		}
	}
}

func TestRevealTakesAnyValidSignaturesOfEveryProfile(t *testing.T) {
	r := sigtest.Rand(2)
	for _, name := range append(profile.Names(), profile.ImageCopy1, profile.AudioCopy1, profile.VideoCopy1) {
		p, _ := profile.Named(name)
		if p.Fingerprints() {
			continue
		}
		for _, windows := range []int{1, 6, 7, 30, 70} {
			it := signature.Item{Profile: p.SignatureName()}
			for i := range windows {
				w := signature.Window{Signature: sigtest.Pack(sigtest.Grid(r, 1+r.IntN(4), max(1, p.Dims())))}
				if windows > 6 && p.Media() != profile.Image {
					w.Start = r.Float64() * float64(i)
					w.End = w.Start + math.Pow(10, 3*r.NormFloat64()) + 1e-6
				}
				it.Windows = append(it.Windows, w)
			}
			img, _, err := draw.Reveal(p, it)
			if (err != nil) != (p.Media() == profile.Custom) || err == nil && !img.Opaque() {
				t.Errorf("%s with %d windows: %v", name, windows, err)
			}
		}
	}
}

func TestRevealShowsTheHigherOfTwoTonesHigher(t *testing.T) {
	const rate = 16000
	samples := make([]float32, 3*rate)
	for i := range samples {
		samples[i] = float32(math.Sin(2 * math.Pi * []float64{300, 2000}[2*i/len(samples)] * float64(i) / rate))
	}
	for _, name := range []string{"audio", "audio-copy-1"} {
		p, _ := profile.Named(name)
		sound, _ := extract.NewSound(p, rate)
		_ = sound.Write(samples)
		it, _ := sound.Item()
		img, _, err := draw.Reveal(p, it)
		if err != nil {
			t.Fatal(err)
		}
		brightest := func(x int) (best int) {
			light := func(y int) int { return int(img.NRGBAAt(x, y).R) + int(img.NRGBAAt(x, y).G) }
			for y := range img.Rect.Dy() {
				if light(y) > light(best) {
					best = y
				}
			}
			return best
		}
		early, late := brightest(img.Rect.Dx()/4), brightest(img.Rect.Dx()*3/4)
		if early < img.Rect.Dy()/2 || late > img.Rect.Dy()/3 {
			t.Errorf("%s: rows %d and %d of %d", name, early, late, img.Rect.Dy())
		}
	}
}

func TestRevealShowsAVideosFramesUnlessItsQueryIsPrivate(t *testing.T) {
	p, _ := profile.Named(profile.VideoCopy2)
	reveal := func(film sigtest.Film, private bool) *image.NRGBA {
		video, _ := new(extract.Extractor).Video(p)
		film.Play(extract.VideoFrameRate, func(frame *image.NRGBA, seconds float64) { _ = video.Add(frame, seconds) })
		it, _ := video.Finish(film.Seconds)
		if private {
			it.Fingerprint = it.Fingerprint.Private(1)
		} else {
			it, _ = it.Stored()
		}
		img, _, err := draw.Reveal(p, it)
		if err != nil || !img.Opaque() {
			t.Fatalf("the picture is not opaque, or %v", err)
		}
		return img
	}
	photo := sigtest.Photo(1, 256, 144)
	likeness := func(img *image.NRGBA) float64 {
		var shown, drawn []float64
		for y := range min(photo.Rect.Dy(), img.Rect.Dy()) {
			for x := range min(photo.Rect.Dx(), img.Rect.Dx()) {
				shown = append(shown, float64(photo.NRGBAAt(x, y).G))
				drawn = append(drawn, float64(img.NRGBAAt(x, y).G))
			}
		}
		return stat.Correlation(shown, drawn, nil)
	}
	film := sigtest.Held(photo, 2)
	stored, private := likeness(reveal(film, false)), likeness(reveal(film, true))
	if !(stored > 0.5 && private < 0.2) {
		t.Errorf("the correlation is %.2f, and %.2f for a private query", stored, private)
	}
	reveal(sigtest.Held(image.NewNRGBA(image.Rect(0, 0, 3, 90)), 1), false)
}
