package copy1

import (
	"image"

	"github.com/semblance/semblance/internal/feature"
	"github.com/semblance/semblance/internal/raster"
)

// View is the layout of some of a picture: one sample for each cell, with its place, light
// and colour, and five measures of its edges, from 0 to 255.
type View struct {
	*feature.Samples
	// Part marks a view that stands for an edit, and is compared only with whole pictures.
	Part bool
}

const (
	viewSide   = 4  // cells
	canvasSide = 96 // pixels that a picture is resampled to
	patchSide  = 32 // pixels that a view is sampled at
	// placeSteps is how many steps of the grid span a view.
	placeSteps = 340
)

// Views passes to visit the views by which a copy of img can be known, with their samples in
// dst. The first is of the whole picture.
//
// Changes of light and compression barely move a view. Edits that move the picture itself
// each have a view of their own, which the edited picture's whole view will match.
func Views(w *raster.Workspace, dst *feature.Samples, img *image.NRGBA, visit func(View)) {
	defer w.Release(w.Mark())
	frame := raster.NewFrame(img)
	subject, _, plain := frame.Subject()
	if !plain {
		frame = frame.WithoutBars()
		subject, _, plain = frame.Subject()
	}
	// A subject with fewer pixels than a view is only a mark, and one is much like another.
	hasSubject := plain && min(subject.Rect.Dx(), subject.Rect.Dy()) >= patchSide
	full := newCanvas(w, frame)
	main := full
	if hasSubject {
		main = newCanvas(w, subject)
	}

	const asWhole, asPart = false, true
	always := func(c canvas, at cut, part bool) {
		c.measure(dst, at)
		visit(View{dst, part})
	}
	ifDistinctive := func(c canvas, at cut, part bool) {
		if distinctive := c.measure(dst, at); distinctive {
			visit(View{dst, part})
		}
	}
	always(main, wholeCut, asWhole)
	always(main, wholeCut.mirrored(), asWhole)
	turned := wholeCut
	for range 3 {
		turned = turned.turned()
		always(main, turned, asPart)
	}
	if hasSubject {
		ifDistinctive(full, wholeCut, asWhole)
	}
	grey := canvas{main.light, main.red.Times(0), main.yellow.Times(0)}
	ifDistinctive(grey, wholeCut, asPart)
	for _, at := range edits(float32(frame.Rect.Dx()) / float32(frame.Rect.Dy())) {
		ifDistinctive(full, at, asPart)
	}
}

// PlaceView places a point of a [View], whose light and colour are relative to its own.
func PlaceView(point []float32) feature.Place {
	at := func(d int) float64 { return float64(point[d]) - 128 }
	return feature.Place{
		X:      raster.Unit(0.5 + at(0)/placeSteps),
		Y:      raster.Unit(0.5 + at(1)/placeSteps),
		Colour: raster.FromOpponents(0.5+at(2)/110, at(3)/160, at(4)/160),
	}
}

// xy is a place or a direction, in a canvas that runs from 0 to 1.
type xy [2]float32

// cut places a view: the point (u, v), each from −½ to ½, is at centre + u·across + v·down.
type cut struct{ centre, across, down xy }

var wholeCut = cut{centre: xy{0.5, 0.5}, across: xy{1, 0}, down: xy{0, 1}}

func (c cut) mirrored() cut { return cut{c.centre, xy{-c.across[0], -c.across[1]}, c.down} }
func (c cut) turned() cut   { return cut{c.centre, c.down, c.mirrored().across} }

// cropped is the cut of a given width and height, pushed to the sides by −1, 0 or 1.
func cropped(width, height float32, push xy) cut {
	centre := xy{(1 + float32(push[0]*(1-width))) / 2, (1 + float32(push[1]*(1-height))) / 2}
	return cut{centre, xy{width, 0}, xy{0, height}}
}

// edits returns the cuts that people make of a picture whose width is shape times its height.
func edits(shape float32) (cuts []cut) {
	middle, top, bottom, left, right := xy{}, xy{0, -1}, xy{0, 1}, xy{-1, 0}, xy{1, 0}
	zoom := func(sizes []float32, pushes ...xy) {
		for _, size := range sizes {
			for _, push := range pushes {
				cuts = append(cuts, cropped(size, size, push))
			}
		}
	}
	zoom([]float32{0.9, 0.81, 0.72, 0.64, 0.57, 0.5}, middle)
	zoom([]float32{0.91, 0.83, 0.75, 0.68, 0.615, 0.56, 0.505}, xy{-1, -1}, xy{1, -1}, xy{-1, 1}, xy{1, 1})
	zoom([]float32{0.89, 0.8, 0.705, 0.62}, top, bottom, left, right)
	// One strip cut off, as to lose a caption or a bystander.
	for _, size := range []float32{0.88, 0.78, 0.68} {
		cuts = append(cuts, cropped(1, size, top), cropped(1, size, bottom))
		cuts = append(cuts, cropped(size, 1, left), cropped(size, 1, right))
	}
	for _, newShape := range []float32{1, 16.0 / 9, 4.0 / 5} {
		width, height := min(1, newShape/shape), min(1, shape/newShape)
		if kept := min(width, height); 0.4 < kept && kept < 0.94 {
			cuts = append(cuts, cropped(width, height, middle))
		}
	}
	// Tilts of 5° and 10°, each way.
	for _, tilt := range []xy{{0.9962, 0.0872}, {0.9962, -0.0872}, {0.9848, 0.1736}, {0.9848, -0.1736}} {
		cos, sin := tilt[0], tilt[1]
		cuts = append(cuts, cut{wholeCut.centre, xy{cos, sin * shape}, xy{-sin / shape, cos}})
	}
	return cuts
}
