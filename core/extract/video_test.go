package extract_test

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/semblance/semblance/core/extract"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
	drawing "github.com/semblance/semblance/internal/draw"
)

// footage gives the frame that shows at a time.
type footage func(seconds float64) *image.NRGBA

func paintFrame(w, h int, at func(x, y int) color.NRGBA) *image.NRGBA {
	img := image.NewNRGBA(image.Rect(0, 0, w, h))
	for i := range w * h {
		img.SetNRGBA(i%w, i/w, at(i%w, i/w))
	}
	return img
}

// landscape is a pan, at any size, over random hills of colour. It uses whole
// numbers alone, so that it is the same on every machine.
func landscape(seed uint64, w, h int) footage {
	random := rand.New(rand.NewPCG(seed, 0))
	var hills [12][256][3]int
	for i := range 12 * 256 {
		light := random.IntN(150)
		hills[i/256][i%256] = [3]int{light + random.IntN(80), light + random.IntN(80), light + random.IntN(80)}
	}
	return func(seconds float64) *image.NRGBA {
		return paintFrame(w, h, func(x, y int) color.NRGBA {
			u, v := (2*x+1)*16*128/w+int(seconds*400), (2*y+1)*10*128/h
			var c [3]uint8
			for k := range c {
				along := func(row int) int {
					return hills[row][u/256%256][k]*(256-u%256) + hills[row][(u/256+1)%256][k]*(u%256)
				}
				c[k] = uint8((along(v/256)*(256-v%256) + along(v/256+1)*(v%256)) >> 16)
			}
			return color.NRGBA{c[0], c[1], c[2], 255}
		})
	}
}

func flatFootage(c color.NRGBA, w, h int) footage {
	return func(float64) *image.NRGBA { return paintFrame(w, h, func(int, int) color.NRGBA { return c }) }
}

func (f footage) from(offset float64) footage {
	return func(seconds float64) *image.NRGBA { return f(seconds + offset) }
}

func (f footage) then(at float64, g footage) footage {
	return func(seconds float64) *image.NRGBA {
		if seconds < at {
			return f(seconds)
		}
		return g(seconds - at)
	}
}

func (f footage) edited(edit func(*image.NRGBA) *image.NRGBA) footage {
	return func(seconds float64) *image.NRGBA { return edit(f(seconds)) }
}

func (f footage) item(t *testing.T, p profile.Profile, seconds, rate float64) signature.Item {
	t.Helper()
	video, err := new(extract.Extractor).Video(p)
	for i := 0.0; i < seconds*rate && err == nil; i++ {
		err = video.Add(f(i/rate), i/rate)
	}
	if err != nil {
		t.Fatal(err)
	}
	it, err := video.Finish(seconds)
	err = errors.Join(err, p.Check(it))
	if err != nil {
		t.Fatal(err)
	}
	return it
}

func eachVideoProfile(t *testing.T, test func(*testing.T, profile.Profile)) {
	for _, name := range []string{profile.Video1, profile.VideoClassic1, profile.VideoCopy1} {
		p, _ := profile.Named(name)
		t.Run(name, func(t *testing.T) { test(t, p) })
	}
}

func nearestWindows(t *testing.T, query, stored signature.Item, p profile.Profile) refine.Result {
	t.Helper()
	r, err := refine.Compare(query, stored, p, refine.SQFD)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestVideoExcerptFindsItsSourceAndPlace(t *testing.T) {
	eachVideoProfile(t, func(t *testing.T, p profile.Profile) {
		random := rand.New(rand.NewPCG(1, 1))
		for seed := range uint64(4) {
			source, other := landscape(seed, 128, 72).item(t, p, 12, 4), landscape(seed+10, 128, 72).item(t, p, 12, 4)
			offset := 8 * random.Float64()
			excerpt := landscape(seed, 96, 54).from(offset).item(t, p, 4, 4)
			r, stranger := nearestWindows(t, excerpt, source, p), nearestWindows(t, excerpt, other, p)
			if r.Distance >= stranger.Distance || math.Abs(r.Start-r.QueryStart-offset) > 1 {
				t.Errorf("excerpt from %.2f s: %+v; an unrelated clip is at %v", offset, r, stranger.Distance)
			}
		}
	})
}

func inBars(x, y int, c color.NRGBA) func(*image.NRGBA) *image.NRGBA {
	return func(img *image.NRGBA) *image.NRGBA {
		out := flatFootage(c, img.Rect.Dx()+2*x, img.Rect.Dy()+2*y)(0)
		draw.Draw(out, img.Rect.Add(image.Pt(x, y)), img, image.Point{}, draw.Src)
		return out
	}
}

func subtitled(img *image.NRGBA) *image.NRGBA {
	for x := 24; x < img.Rect.Dx()-24; x += 5 {
		draw.Draw(img, image.Rect(x, img.Rect.Dy()-12, x+3, img.Rect.Dy()-4), image.White, image.Point{}, draw.Src)
	}
	return img
}

var videoBlack, videoWhite = color.NRGBA{A: 255}, color.NRGBA{255, 255, 255, 255}

func TestVideoCopyMatchesEditsAndNotStrangers(t *testing.T) {
	p, _ := profile.Named("video-copy-1")
	source, other := landscape(1, 128, 72), landscape(2, 128, 72)
	stored := source.item(t, p, 4, 4)
	for name, edit := range map[string]func(*image.NRGBA) *image.NRGBA{
		"letterbox":        inBars(0, 20, videoBlack),
		"white pillarbox":  inBars(30, 0, videoWhite),
		"border":           inBars(16, 16, videoBlack),
		"caption":          subtitled,
		"caption in a bar": func(img *image.NRGBA) *image.NRGBA { return subtitled(inBars(0, 20, videoBlack)(img)) },
		"mirror": func(img *image.NRGBA) *image.NRGBA {
			return paintFrame(128, 72, func(x, y int) color.NRGBA { return img.NRGBAAt(127-x, y) })
		},
	} {
		if d := nearestWindows(t, source.edited(edit).item(t, p, 4, 4), stored, p).Distance; d > p.CopyDistance {
			t.Errorf("%s: the copy is at %v", name, d)
		}
		d := nearestWindows(t, other.edited(edit).item(t, p, 4, 4), source.edited(edit).item(t, p, 4, 4), p).Distance
		if d <= p.CopyDistance {
			t.Errorf("%s: an unrelated clip with the same edit is at %v", name, d)
		}
	}
}

func TestVideoCopyHasWindowsInStepAtEveryOffset(t *testing.T) {
	p, _ := profile.Named("video-copy-1")
	shared := landscape(1, 32, 18)
	stored := landscape(2, 32, 18).then(5, shared).item(t, p, 10, 4)
	for ticks := 20.0; ticks < 33; ticks++ {
		query := landscape(3, 32, 18).then(ticks/4, shared).item(t, p, ticks/4+5, 4)
		if r := nearestWindows(t, query, stored, p); r.Distance != 0 || r.QueryStart-r.Start != ticks/4-5 {
			t.Errorf("shared from %v s: %+v", ticks/4, r)
		}
	}
}

func TestVideosDoNotMatchByTheirBlackStretches(t *testing.T) {
	eachVideoProfile(t, func(t *testing.T, p profile.Profile) {
		black := flatFootage(videoBlack, 64, 36)
		faded := func(seed uint64) signature.Item {
			return black.then(4, landscape(seed, 64, 36)).then(8, black).item(t, p, 12, 4)
		}
		a := faded(1)
		if d := nearestWindows(t, a, faded(2), p).Distance; d <= p.CopyDistance {
			t.Errorf("distance %v", d)
		}
		if first, last := a.Windows[0], a.Windows[len(a.Windows)-1]; first.End <= 4 || last.Start >= 8 {
			t.Errorf("the first window ends at %v and the last starts at %v", first.End, last.Start)
		}
	})
}

func TestFlatAndTinyVideosAreValidAndDistinct(t *testing.T) {
	eachVideoProfile(t, func(t *testing.T, p profile.Profile) {
		for _, size := range [][2]int{{1, 1}, {128, 1}, {3, 128}, {128, 72}} {
			blue := flatFootage(color.NRGBA{B: 255, A: 255}, size[0], size[1]).item(t, p, 0.04, 25)
			white := flatFootage(videoWhite, size[0], size[1]).item(t, p, 30, 1)
			if d := nearestWindows(t, blue, white, p).Distance; d <= p.CopyDistance {
				t.Errorf("%v: distance %v", size, d)
			}
			if blue.Windows[0].End != 0.04 || len(white.Windows) != 1 || white.Windows[0].End != 30 {
				t.Errorf("%v: one frame ends at %v; a still has %d windows",
					size, blue.Windows[0].End, len(white.Windows))
			}
		}
	})
}

func TestVideoIsTheSameAtAnyFrameRate(t *testing.T) {
	eachVideoProfile(t, func(t *testing.T, p profile.Profile) {
		slides := footage(func(seconds float64) *image.NRGBA { return landscape(uint64(seconds), 64, 36)(0) })
		want := signature.AppendItem(nil, slides.item(t, p, 5, 4))
		for _, rate := range []float64{1, 7, 30} {
			if !slices.Equal(signature.AppendItem(nil, slides.item(t, p, 5, rate)), want) {
				t.Errorf("differs at %v frames a second", rate)
			}
		}
	})
}

func TestVideoWindowsAreSmallAndLeaveNoGap(t *testing.T) {
	eachVideoProfile(t, func(t *testing.T, p profile.Profile) {
		it, end := landscape(1, 64, 36).item(t, p, 20.6, 4), 0.0
		for _, w := range it.Windows {
			data, _ := w.Signature.Unpack(p.Name).MarshalBinary()
			if len(data) > 1024 || w.Start > 0 && w.Start >= end {
				t.Errorf("a window of %d bytes starts at %v; the last ended at %v", len(data), w.Start, end)
			}
			end = w.End
		}
		if end != 20.6 || len(it.Windows) > 30 {
			t.Errorf("%d windows end at %v", len(it.Windows), end)
		}
	})
}

func TestVideoRefusesBadFramesAndKeepsTheRest(t *testing.T) {
	var e extract.Extractor
	if _, err := e.Video(profile.Default(profile.Image)); !errors.Is(err, signature.ErrInvalid) {
		t.Errorf("a profile for pictures: %v", err)
	}
	video, _ := e.Video(profile.Default(profile.Video))
	if _, err := video.Finish(1); !errors.Is(err, signature.ErrInvalid) {
		t.Errorf("no frames: %v", err)
	}
	frame := landscape(1, 64, 36)(0)
	if err := video.Add(frame, 1); err != nil {
		t.Fatal(err)
	}
	for i, err := range []error{
		video.Add(frame, 0.5),
		video.Add(frame, math.NaN()),
		video.Add(frame, extract.MaxVideoSeconds+1),
		video.Add(new(image.NRGBA), 2),
	} {
		if !errors.Is(err, signature.ErrInvalid) {
			t.Errorf("case %d: %v", i, err)
		}
	}
	if it, err := video.Finish(0); err != nil || it.Windows[0].Start != 0 || it.Windows[0].End != 1.25 {
		t.Errorf("got %+v, %v", it, err)
	}
}

func TestVideoPointsAreDrawnWhereAndAsTheyShow(t *testing.T) {
	eachVideoProfile(t, func(t *testing.T, p profile.Profile) {
		top, bottom := color.NRGBA{200, 60, 50, 255}, color.NRGBA{50, 90, 180, 255}
		halves := footage(func(float64) *image.NRGBA {
			return paintFrame(64, 36, func(_, y int) color.NRGBA { return []color.NRGBA{top, bottom}[y/18] })
		})
		spots, err := drawing.Spots(p, halves.item(t, p, 2, 4).Windows[0].Signature)
		if err != nil {
			t.Fatal(err)
		}
		checked := 0
		for _, point := range spots[0] {
			if min(point.X, point.Y, point.T) < 0 || max(point.X, point.Y, point.T) > 1 {
				t.Fatalf("got %+v", point)
			}
			if math.Abs(point.Y-0.5) < 0.1 {
				continue
			}
			want, got := []color.NRGBA{top, bottom}[int(1.99*point.Y)], point.Colour
			checked++
			gap := func(a, b uint8) int { return int(max(a, b) - min(a, b)) }
			if gap(got.R, want.R)+gap(got.G, want.G)+gap(got.B, want.B) > 40 {
				t.Errorf("at y = %.2f the colour is %v", point.Y, got)
			}
		}
		if checked < 4 {
			t.Errorf("only %d points are clear of the middle", checked)
		}
	})
}

func ExampleExtractor_Video() {
	var e extract.Extractor
	video, _ := e.Video(profile.Default(profile.Video))
	frame := image.NewNRGBA(image.Rect(0, 0, extract.VideoFrameSide, 72))
	for i := range 3 * extract.VideoFrameRate {
		draw.Draw(frame, image.Rect(0, 0, 10*(i+1), 30), image.White, image.Point{}, draw.Src)
		_ = video.Add(frame, float64(i)/extract.VideoFrameRate)
	}
	item, _ := video.Finish(3)
	last := item.Windows[len(item.Windows)-1]
	fmt.Println(item.Profile, last.Start, last.End)
	// Output: video-1 1 3
}
