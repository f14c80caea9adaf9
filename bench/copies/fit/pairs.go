package main

import (
	"bytes"
	"image"
	"image/color"
	"image/jpeg"
	"math"
	"math/rand/v2"

	"golang.org/x/image/draw"
	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/f64"
	"golang.org/x/image/math/fixed"

	"github.com/semblance/semblance/bench/internal/must"
	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/internal/detect"
)

type descriptor = [detect.Dims]float32

// pair is one detail, before and after an edit.
type pair struct{ original, edited descriptor }

// place is a mark's, in pixels and radians.
type place struct{ x, y, sigma, angle float64 }

func placeOf(m fingerprint.Mark, size image.Point) place {
	octaves := (float64(m.Size) - detect.UnitSize) / fingerprint.SizeStepsPerOctave
	return place{
		x:     (float64(m.X) + 0.5) / fingerprint.PositionSteps * float64(size.X),
		y:     (float64(m.Y) + 0.5) / fingerprint.PositionSteps * float64(size.Y),
		sigma: math.Exp2(octaves) * math.Sqrt(float64(size.X*size.Y)),
		angle: 2 * math.Pi * float64(m.Angle) / fingerprint.AngleSteps,
	}
}

// movedBy returns where a transform takes p. An angle is a gradient's, and turns as a normal does.
func (p place) movedBy(t f64.Aff3) place {
	sin, cos := math.Sincos(p.angle)
	return place{
		x:     t[0]*p.x + t[1]*p.y + t[2],
		y:     t[3]*p.x + t[4]*p.y + t[5],
		sigma: p.sigma * math.Sqrt(t[0]*t[4]-t[1]*t[3]),
		angle: math.Atan2(t[0]*sin-t[1]*cos, t[4]*cos-t[3]*sin),
	}
}

func (p place) near(q place) bool {
	x, y := p.x-q.x, p.y-q.y
	return x*x+y*y < 0.5*p.sigma*p.sigma && math.Abs(math.Log2(p.sigma/q.sigma)) < 0.3 &&
		math.Cos(p.angle-q.angle) > 0.95
}

func pairsOf(d *detect.Detector, photo *image.NRGBA, edits int, random *rand.Rand) (pairs []pair) {
	stored := detect.ForPictures()
	stored.Spare = 0
	marks, descriptors := d.Describe(photo, stored)
	for range edits {
		edited, t := edit(photo, random)
		editedMarks, editedDescriptors := d.Describe(edited, detect.ForPictures())
		places := make([]place, len(editedMarks))
		for j, m := range editedMarks {
			places[j] = placeOf(m, edited.Rect.Size())
		}
		for i, m := range marks {
			moved := placeOf(m, photo.Rect.Size()).movedBy(t)
			for j := range places {
				if moved.near(places[j]) {
					pairs = append(pairs, pair{descriptors[i].Descriptor, editedDescriptors[j].Descriptor})
					break
				}
			}
		}
	}
	return pairs
}

// edit turns, stretches, shrinks, crops, tones and compresses a photo, and returns where its pixels went.
func edit(photo *image.NRGBA, random *rand.Rand) (*image.NRGBA, f64.Aff3) {
	between := func(low, high float64) float64 { return low + (high-low)*random.Float64() }
	width, height := float64(photo.Rect.Dx()), float64(photo.Rect.Dy())
	zoom, stretch, frame := between(0.5, 1.1), between(0.83, 1.2), between(0.7, 1.3)
	sin, cos := math.Sincos(between(0, 2*math.Pi))
	warped := image.NewRGBA(image.Rect(0, 0, int(width*zoom*frame), int(height*zoom*frame)))
	t := f64.Aff3{zoom * stretch * cos, -zoom / stretch * sin, 0, zoom * stretch * sin, zoom / stretch * cos, 0}
	t[2] = float64(warped.Rect.Dx())/2 - t[0]*width/2 - t[1]*height/2
	t[5] = float64(warped.Rect.Dy())/2 - t[3]*width/2 - t[4]*height/2
	draw.BiLinear.Transform(warped, t, photo, photo.Rect, draw.Src, nil)

	retouch(warped, random)
	var file bytes.Buffer
	must.Do(jpeg.Encode(&file, warped, &jpeg.Options{Quality: int(between(30, 90))}))
	edited := image.NewNRGBA(warped.Rect)
	draw.Draw(edited, edited.Rect, must.Get(jpeg.Decode(&file)), image.Point{}, draw.Src)
	return edited, t
}

// retouch changes a picture's tones, darkens its corners, and may write over it.
func retouch(img *image.RGBA, random *rand.Rand) {
	var tones [256]float64
	gamma, darkening := 0.6+random.Float64(), max(0, 1.6*random.Float64()-0.7)
	for i := range tones {
		tones[i] = 255 * math.Pow(float64(i)/255, gamma)
	}
	size := img.Rect.Size()
	for i, value := range img.Pix {
		if i%4 < 3 {
			x, y := float64(i/4%size.X)/float64(size.X)-0.5, float64(i/4/size.X)/float64(size.Y)-0.5
			img.Pix[i] = uint8(tones[value] * (1 - 2*darkening*(x*x+y*y)))
		}
	}
	if random.IntN(4) == 0 {
		ink := color.NRGBA{255, 255, 255, uint8(80 + random.IntN(176))}
		write(img, ink, size.X/(10+random.IntN(10)), 3, random)
	}
}

// photosPerPage mixes in pages of text, whose details would otherwise get too few distinct words.
const photosPerPage = 10

func page(random *rand.Rand) *image.NRGBA {
	img := image.NewNRGBA(image.Rect(0, 0, 500, 500))
	paper, ink := color.White, color.Black
	if random.IntN(3) == 0 {
		paper, ink = ink, paper
	}
	draw.Draw(img, img.Rect, image.NewUniform(paper), image.Point{}, draw.Src)
	write(img, ink, 10+random.IntN(30), 1.2+random.Float64(), random)
	return img
}

// write fills a picture with lines of random letters, spacing times their height apart.
func write(img draw.Image, ink color.Color, height int, spacing float64, random *rand.Rand) {
	alphabet := []string{"etaoinshrdlucmfwypgb    ", "ETAOINSHRDLUCMFWY0123456789     "}[random.IntN(2)]
	typeface := must.Get(opentype.Parse([][]byte{goregular.TTF, gobold.TTF}[random.IntN(2)]))
	face := must.Get(opentype.NewFace(typeface, &opentype.FaceOptions{Size: float64(height), DPI: 72}))
	pen := font.Drawer{Dst: img, Src: image.NewUniform(ink), Face: face}
	for y := height; y < img.Bounds().Dy(); y += 1 + int(spacing*float64(height)) {
		pen.Dot = fixed.P(height, y)
		for pen.Dot.X.Round() < img.Bounds().Dx() {
			pen.DrawString(string(alphabet[random.IntN(len(alphabet))]))
		}
	}
}
