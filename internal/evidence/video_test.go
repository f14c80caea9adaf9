package evidence_test

import (
	"image"
	"image/color"
	"math"
	"slices"
	"testing"

	"golang.org/x/image/draw"
	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/f64"
	"golang.org/x/image/math/fixed"

	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/internal/detect"
	"github.com/semblance/semblance/internal/evidence"
	"github.com/semblance/semblance/internal/sigtest"
	"github.com/semblance/semblance/internal/track"
)

type frameEdit = func(*image.NRGBA) *image.NRGBA

func videoOf(t testing.TB, film sigtest.Film) fingerprint.Fingerprint {
	if testing.Short() {
		t.Skip("making videos is slow without SIMD, and core/extract checks that their marks are the same there")
	}
	t.Helper()
	var detector detect.Detector
	var recorder track.Recorder
	film.Play(track.LooksPerSecond, func(frame *image.NRGBA, seconds float64) {
		recorder.Add(&detector, frame, seconds)
	})
	f, err := recorder.Finish(&detector, film.Seconds)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func stillOf(film sigtest.Film, seconds float64) sigtest.Film {
	return sigtest.Held(film.Frame(seconds), 1.0/track.LooksPerSecond)
}

// compareVideos also checks that a private query is a copy exactly if the whole one is.
func compareVideos(t *testing.T, query, other fingerprint.Fingerprint) fingerprint.Evidence {
	t.Helper()
	stored, _ := other.Stored()
	e := evidence.Prepare(query).Compare(stored)
	private := evidence.Prepare(query.Private(0x123456789abc)).Compare(stored)
	if private.Relation.IsCopy() != e.Relation.IsCopy() {
		t.Errorf("the query gives %+v, but in private %+v", e, private)
	}
	return e
}

// expectVideoSegments takes the start, the end and the query's start of each.
func expectVideoSegments(t *testing.T, e fingerprint.Evidence, want ...[3]float64) {
	t.Helper()
	if len(e.Segments) != len(want) {
		t.Fatalf("the segments are %.1f, not %v", e.Segments, want)
	}
	for i, s := range e.Segments {
		if max(math.Abs(s.Start-want[i][0]), math.Abs(s.End-want[i][1]), math.Abs(s.QueryStart-want[i][2])) > 1 {
			t.Errorf("the segments are %.1f, not %v", e.Segments, want)
		}
	}
}

// placed draws a frame over a backdrop, by a map of its pixels.
func placed(backdrop *image.NRGBA, by f64.Aff3) frameEdit {
	return func(frame *image.NRGBA) *image.NRGBA {
		canvas := sigtest.Cropped(backdrop, 0)
		draw.BiLinear.Transform(canvas, by, frame, frame.Rect, draw.Src, nil)
		return canvas
	}
}

func plainFrame(width, height int, grey uint8) *image.NRGBA {
	img := image.NewNRGBA(image.Rect(0, 0, width, height))
	draw.Draw(img, img.Rect, image.NewUniform(color.Gray{Y: grey}), image.Point{}, draw.Src)
	return img
}

func overBlurredCopy(frame *image.NRGBA) *image.NRGBA {
	tiny, canvas := plainFrame(6, 10, 0), plainFrame(180, 320, 0)
	draw.BiLinear.Scale(tiny, tiny.Rect, frame, image.Rect(76, 0, 148, 126), draw.Src, nil)
	draw.BiLinear.Scale(canvas, canvas.Rect, tiny, tiny.Rect, draw.Src, nil)
	return placed(canvas, f64.Aff3{0.8, 0, 0, 0, 0.8, 110})(frame)
}

func withLogo(frame *image.NRGBA) *image.NRGBA {
	draw.Draw(frame, image.Rect(160, 4, 220, 44), logo, image.Pt(50, 50), draw.Src)
	return frame
}

var (
	logo        = sigtest.Collage(1000)
	inPatterned = placed(sigtest.Cropped(sigtest.Collage(1001), 20), f64.Aff3{0.9, 0, 39, 0, 1.1, 30})
)

func titleCard(lines ...string) sigtest.Film {
	small, card := plainFrame(160, 90, 20), plainFrame(320, 180, 0)
	draw.Draw(small, image.Rect(8, 22, 152, 24), image.White, image.Point{}, draw.Src)
	for i, line := range lines {
		pen := font.Drawer{Dst: small, Src: image.White, Face: basicfont.Face7x13, Dot: fixed.P(10, 18+20*i)}
		pen.DrawString(line)
	}
	draw.BiLinear.Scale(card, card.Rect, small, small.Rect, draw.Src, nil)
	return sigtest.Held(card, 4)
}

func TestAnEditedExcerptOfVideoIsFoundAtItsPlace(t *testing.T) {
	source := sigtest.Shots(1, 18)
	stored, stranger := videoOf(t, source), videoOf(t, sigtest.Shots(2, 9))
	excerpt, black := source.Cut(7.4, 12.4), plainFrame(224, 126, 0)
	for name, query := range map[string]sigtest.Film{
		"clean":     excerpt,
		"cropped":   excerpt.Edited(placed(plainFrame(156, 88, 0), f64.Aff3{1, 0, -50, 0, 1, -10})),
		"turned":    excerpt.Edited(placed(black, f64.Aff3{-1, 0, 224, 0, -1, 126})),
		"mirrored":  excerpt.Edited(placed(black, f64.Aff3{-1, 0, 224, 0, 1, 0})),
		"faster":    excerpt.Faster(1.25),
		"upright":   excerpt.Edited(overBlurredCopy),
		"bordered":  excerpt.Edited(inPatterned),
		"inset":     excerpt.Edited(placed(sigtest.Collage(5), f64.Aff3{0.86, 0, 100, 0, 0.86, 30})),
		"at a tilt": excerpt.Edited(placed(plainFrame(300, 200, 60), f64.Aff3{0.9, 0.12, 30, 0.15, 1.05, 15})),
	} {
		t.Run(name, func(t *testing.T) {
			f := videoOf(t, query)
			e := compareVideos(t, f, stored)
			if e.Relation != fingerprint.Edited || e.QueryCoverage < 0.8 || math.Abs(e.Coverage-5.0/18) > 0.1 {
				t.Errorf("the evidence is %+v", e)
			}
			expectVideoSegments(t, e, [3]float64{7.4, 12.4, 0})
			if e := compareVideos(t, f, stranger); e.Relation != "" {
				t.Errorf("a stranger gives %+v", e)
			}
		})
	}
}

func TestAStillGivesEachTimeThatItIsShown(t *testing.T) {
	scene := sigtest.Shots(1, 6)
	film := sigtest.Shots(2, 4).Then(scene).Then(sigtest.Shots(3, 5)).Then(scene)
	still, video := videoOf(t, stillOf(scene, 4.1)), videoOf(t, film)
	e := compareVideos(t, still, video)
	if e.Relation != fingerprint.Edited || e.Region.IsZero() {
		t.Errorf("the evidence is %+v", e)
	}
	expectVideoSegments(t, e, [3]float64{8.1, 8.1, 0}, [3]float64{19.1, 19.1, 0})
	storedStill, _ := still.Stored()
	expectVideoSegments(t, evidence.Prepare(video).Compare(storedStill), [3]float64{0, 0, 8.1}, [3]float64{0, 0, 19.1})
}

func TestACompilationOfVideosGivesEachPiece(t *testing.T) {
	first, second := sigtest.Shots(1, 24), sigtest.Shots(2, 12)
	query := videoOf(t, first.Cut(15.1, 20.1).Then(second.Cut(3.3, 9.3)).Then(first.Cut(2, 6)))
	expectVideoSegments(t, compareVideos(t, query, videoOf(t, first)), [3]float64{15.1, 20.1, 0}, [3]float64{2, 6, 11})
	expectVideoSegments(t, compareVideos(t, query, videoOf(t, second)), [3]float64{3.3, 9.3, 5})
}

func TestARepeatedVideoAdvertGivesEachOfItsTimes(t *testing.T) {
	for name, advert := range map[string]sigtest.Film{
		"moving": sigtest.Shots(1, 4),
		"still":  sigtest.Held(sigtest.Shots(1, 4).Frame(0), 4),
	} {
		t.Run(name, func(t *testing.T) {
			evening := sigtest.Shots(2, 3.1).Then(advert).Then(sigtest.Shots(3, 5.3)).Then(advert).
				Then(sigtest.Shots(4, 6)).Then(advert)
			e := compareVideos(t, videoOf(t, advert), videoOf(t, evening))
			expectVideoSegments(t, e, [3]float64{3.1, 7.1, 0}, [3]float64{12.4, 16.4, 0}, [3]float64{22.4, 26.4, 0})
		})
	}
}

func TestEpisodesThatShareAnOpeningAreNotCopies(t *testing.T) {
	opening := sigtest.Shots(1, 4)
	episode := func(seed uint64) fingerprint.Fingerprint {
		return videoOf(t, opening.Then(sigtest.Shots(seed, 12)).Edited(withLogo))
	}
	e := compareVideos(t, episode(2), episode(3))
	if e.Relation != fingerprint.Shares || math.Abs(e.Coverage-0.25) > 0.1 {
		t.Errorf("the evidence is %+v", e)
	}
	expectVideoSegments(t, e, [3]float64{0, 4, 0})
}

func TestVideosThatShareOnlyTheirDressingAreNotCopies(t *testing.T) {
	moving := func(seed uint64) sigtest.Film { return sigtest.Shots(seed, 6) }
	held := func(seed uint64) sigtest.Film { return sigtest.Held(moving(seed).Frame(0), 6) }
	black := sigtest.Held(plainFrame(224, 126, 0), 20)
	fourth := titleCard("THE EVENING SHOW", "Episode 4", "A walk by the sea")
	ninth := titleCard("THE EVENING SHOW", "Episode 9", "Bread and butter")
	for name, pair := range map[string][2]sigtest.Film{
		"a logo":               {moving(1).Edited(withLogo), moving(2).Edited(withLogo)},
		"a logo on a slide":    {held(1).Edited(withLogo), held(2).Edited(withLogo)},
		"a border":             {moving(1).Edited(inPatterned), moving(2).Edited(inPatterned)},
		"a border on a slide":  {held(1).Edited(inPatterned), held(2).Edited(inPatterned)},
		"black frames":         {black.Then(moving(1)), black.Then(moving(2))},
		"nothing but black":    {black, black},
		"a style of title":     {fourth, ninth},
		"a still of the title": {stillOf(fourth, 0), ninth},
	} {
		t.Run(name, func(t *testing.T) {
			if e := compareVideos(t, videoOf(t, pair[0]), videoOf(t, pair[1])); e.Relation.IsCopy() {
				t.Errorf("the evidence is %+v", e)
			}
		})
	}
}

func TestOnlyAnUntouchedVideoIsTheSame(t *testing.T) {
	film, card := sigtest.Shots(1, 6), titleCard("THE EVENING SHOW", "Episode 4", "A walk by the sea")
	cropped := func(frame *image.NRGBA) *image.NRGBA { return sigtest.Cropped(frame, 8) }
	smaller := placed(plainFrame(168, 94, 0), f64.Aff3{0.75, 0, 0, 0, 0.75, 0})
	for name, c := range map[string]struct {
		query, stored sigtest.Film
		want          fingerprint.Relation
	}{
		"smaller":      {film.Edited(smaller), film, fingerprint.Same},
		"a title card": {card, card, fingerprint.Same},
		"with a logo":  {film.Edited(withLogo), film, fingerprint.Edited},
		"cropped":      {film.Edited(cropped), film, fingerprint.Edited},
		"faster":       {film.Faster(1.15), film, fingerprint.Edited},
	} {
		t.Run(name, func(t *testing.T) {
			if e := compareVideos(t, videoOf(t, c.query), videoOf(t, c.stored)); e.Relation != c.want {
				t.Errorf("the evidence is %+v", e)
			}
		})
	}
}

func TestAFixedCameraIsToldByWhatHappensBeforeIt(t *testing.T) {
	for name, period := range map[string]float64{"busy": 3, "quiet": 20} {
		t.Run(name, func(t *testing.T) {
			monday := sigtest.FixedCamera(1, 1, period, 44)
			stored, tuesday := videoOf(t, monday), videoOf(t, sigtest.FixedCamera(1, 2, period, 44))
			if e := compareVideos(t, tuesday, stored); e.Relation.IsCopy() {
				t.Errorf("another day gives %+v", e)
			}
			if e := compareVideos(t, stored, stored); e.Relation != fingerprint.Same {
				t.Errorf("the same day gives %+v", e)
			}
			e := compareVideos(t, videoOf(t, monday.Cut(19.1, 25.1)), stored)
			expectVideoSegments(t, e, [3]float64{19.1, 25.1, 0})
		})
	}
}

func TestAShapeOnAFlatGroundIsToldByItsPath(t *testing.T) {
	bouncing := func(speed float64) sigtest.Film {
		return sigtest.Film{Seconds: 8, Frame: func(at float64) *image.NRGBA {
			frame := plainFrame(224, 126, 0)
			corner := image.Pt(int(100+80*math.Sin(speed*at)), int(50+35*math.Cos(at/speed)))
			draw.Draw(frame, image.Rect(0, 0, 26, 20).Add(corner), image.White, image.Point{}, draw.Src)
			return frame
		}}
	}
	stored, _ := videoOf(t, bouncing(0.8)).Stored()
	expectVideoSegments(t, evidence.Prepare(videoOf(t, bouncing(0.8).Cut(2, 7))).Compare(stored), [3]float64{2, 7, 0})
	if e := evidence.Prepare(videoOf(t, bouncing(-1.7))).Compare(stored); e.Relation.IsCopy() {
		t.Errorf("another path gives %+v", e)
	}
}

// A server takes fingerprints that no extraction made.
func TestArbitraryVideoMarksGiveValidEvidence(t *testing.T) {
	extracted := videoOf(t, sigtest.Shots(1, 2)).Marks()
	for seed := range uint64(40) {
		random := sigtest.Rand(seed)
		scrambled := func() fingerprint.Fingerprint {
			header := fingerprint.Header{
				Kind: fingerprint.Video, Form: fingerprint.Query,
				Width: 1 + uint16(random.IntN(2)*223), Height: 126, Ticks: uint32(random.IntN(1 << (4 + seed%14))),
			}
			marks, start := slices.Clone(extracted[:1+random.IntN(len(extracted))]), random.Uint32N(header.Ticks+1)
			for i := range marks {
				marks[i].Time = (start + marks[i].Time*uint32(seed%3)) % (header.Ticks + 1)
				marks[i].Span = uint8(random.IntN(1 + int(seed%2)*31))
			}
			f, err := fingerprint.New(header, marks)
			if err != nil {
				t.Fatal(err)
			}
			return f
		}
		query := scrambled()
		stored, _ := scrambled().Stored()
		for _, form := range []fingerprint.Fingerprint{query, query.Private(random.Uint64())} {
			e := evidence.Prepare(form).Compare(stored)
			valid := min(e.Coverage, e.QueryCoverage) >= 0 && max(e.Coverage, e.QueryCoverage, e.Distance) <= 1
			for _, s := range e.Segments {
				valid = valid && s.Start <= s.End && s.QueryStart <= s.QueryEnd && s.End <= stored.Seconds()+0.01
			}
			if !valid {
				t.Errorf("seed %d gives %+v", seed, e)
			}
		}
	}
}
