package sigtest

import (
	"image"
	"image/draw"
	"math"
)

// Film is a made-up video, which can be looked at at any time.
type Film struct {
	Seconds float64
	// Frame returns a new picture.
	Frame func(seconds float64) *image.NRGBA
}

// FilmSize is that of the frames of [Shots] and [FixedCamera].
var FilmSize = image.Pt(224, 126)

func viewOf(img *image.NRGBA, corner, size image.Point) *image.NRGBA {
	view := image.NewNRGBA(image.Rectangle{Max: size})
	draw.Draw(view, view.Rect, img, corner, draw.Src)
	return view
}

// Shots returns a film that cuts every three seconds, to a pan over another [Collage].
func Shots(seed uint64, seconds float64) Film {
	const shotSeconds = 3
	collages := map[int]*image.NRGBA{}
	return Film{Seconds: seconds, Frame: func(at float64) *image.NRGBA {
		shot, progress := math.Modf(at / shotSeconds)
		if collages[int(shot)] == nil {
			collages[int(shot)] = Collage(seed<<16 + uint64(shot))
		}
		collage := collages[int(shot)]
		travel := collage.Rect.Size().Sub(FilmSize)
		corner := image.Pt(int(progress*float64(travel.X)), int(progress*progress*float64(travel.Y)))
		return viewOf(collage, corner, FilmSize)
	}}
}

// FixedCamera returns a film of one place. A new passer-by crosses it in the first three seconds of
// every period, and they differ from day to day. The camera's noise makes every frame differ.
func FixedCamera(place, day uint64, period, seconds float64) Film {
	const crossingSeconds, noise = 3, 4
	backdrop, size := Collage(place), image.Pt(56, 56)
	passers := map[int]*image.NRGBA{}
	return Film{Seconds: seconds, Frame: func(at float64) *image.NRGBA {
		frame := viewOf(backdrop, image.Point{}, FilmSize)
		number := int(at / period)
		if progress := math.Mod(at, period) / crossingSeconds; progress < 1 {
			seed := day<<32 + uint64(number)
			if passers[number] == nil {
				passers[number] = viewOf(Collage(seed), image.Pt(100, 100), size)
			}
			corner := image.Pt(int(progress*float64(FilmSize.X-size.X)), Rand(seed).IntN(FilmSize.Y-size.Y))
			draw.Draw(frame, image.Rectangle{corner, corner.Add(size)}, passers[number], image.Point{}, draw.Src)
		}
		random := Rand(day<<32 + uint64(at*100))
		for i := 1; i < len(frame.Pix); i += 4 {
			frame.Pix[i] ^= uint8(random.Uint32() % noise)
		}
		return frame
	}}
}

// Held returns a film that shows one picture.
func Held(img *image.NRGBA, seconds float64) Film {
	return Film{Seconds: seconds, Frame: func(float64) *image.NRGBA { return Cropped(img, 0) }}
}

// Cut returns a stretch of f.
func (f Film) Cut(from, to float64) Film {
	return Film{Seconds: to - from, Frame: func(at float64) *image.NRGBA { return f.Frame(from + at) }}
}

// Then returns f followed by another film.
func (f Film) Then(next Film) Film {
	return Film{Seconds: f.Seconds + next.Seconds, Frame: func(at float64) *image.NRGBA {
		if at < f.Seconds {
			return f.Frame(at)
		}
		return next.Frame(at - f.Seconds)
	}}
}

// Edited returns f with an edit, which may draw on its argument, made to every frame.
func (f Film) Edited(edit func(*image.NRGBA) *image.NRGBA) Film {
	return Film{Seconds: f.Seconds, Frame: func(at float64) *image.NRGBA { return edit(f.Frame(at)) }}
}

// Faster returns f at some times its speed.
func (f Film) Faster(rate float64) Film {
	return Film{Seconds: f.Seconds / rate, Frame: func(at float64) *image.NRGBA { return f.Frame(at * rate) }}
}

// Play visits the frames of f, at some number a second.
func (f Film) Play(rate float64, visit func(frame *image.NRGBA, seconds float64)) {
	for i := 0.0; i/rate < f.Seconds; i++ {
		visit(f.Frame(i/rate), i/rate)
	}
}
