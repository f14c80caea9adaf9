package feature

import "image"

// View is the layout of some of a picture: one sample for each cell, with its place, light
// and colour, and five measures of its edges, from 0 to 255.
type View struct {
	*Samples
	// Part marks a view that stands for an edit, and is compared only with whole pictures.
	Part bool
}

const (
	viewSide   = 4  // cells
	canvasSide = 96 // pixels that a picture is resampled to
	patchSide  = 32 // pixels that a view is sampled at
)

// cut places a view: the point (u, v), each from −½ to ½, is at centre + u·across + v·down,
// in a canvas that runs from 0 to 1.
type cut struct{ centre, across, down [2]float32 }

var wholeCut = cut{[2]float32{0.5, 0.5}, [2]float32{1, 0}, [2]float32{0, 1}}

func (c cut) mirrored() cut { return cut{c.centre, [2]float32{-c.across[0], -c.across[1]}, c.down} }
func (c cut) turned() cut   { return cut{c.centre, c.down, c.mirrored().across} }

// cropped is the cut of a given width and height, pushed to the sides by −1, 0 or 1.
func cropped(width, height, x, y float32) cut {
	return cut{[2]float32{(1 + float32(x*(1-width))) / 2, (1 + float32(y*(1-height))) / 2}, [2]float32{width, 0}, [2]float32{0, height}}
}

// edits returns the cuts that people make of a picture whose width is shape times its height.
func edits(shape float32) (cuts []cut) {
	for _, size := range []float32{0.9, 0.81, 0.72, 0.64, 0.57, 0.5} {
		cuts = append(cuts, cropped(size, size, 0, 0))
	}
	for _, size := range []float32{0.91, 0.83, 0.75, 0.68, 0.615, 0.56, 0.505} {
		cuts = append(cuts, cropped(size, size, -1, -1), cropped(size, size, 1, -1), cropped(size, size, -1, 1), cropped(size, size, 1, 1))
	}
	for _, size := range []float32{0.89, 0.8, 0.705, 0.62} {
		cuts = append(cuts, cropped(size, size, 0, -1), cropped(size, size, 0, 1), cropped(size, size, -1, 0), cropped(size, size, 1, 0))
	}
	// One strip cut off, as to lose a caption or a bystander.
	for _, size := range []float32{0.88, 0.78, 0.68} {
		cuts = append(cuts, cropped(1, size, 0, -1), cropped(1, size, 0, 1), cropped(size, 1, -1, 0), cropped(size, 1, 1, 0))
	}
	for _, wanted := range []float32{1, 16.0 / 9, 4.0 / 5} {
		if width, height := min(1, wanted/shape), min(1, shape/wanted); min(width, height) < 0.94 && min(width, height) > 0.4 {
			cuts = append(cuts, cropped(width, height, 0, 0))
		}
	}
	// The cosine and sine of 5° and 10°.
	for _, t := range [][2]float32{{0.9962, 0.0872}, {0.9962, -0.0872}, {0.9848, 0.1736}, {0.9848, -0.1736}} {
		cuts = append(cuts, cut{wholeCut.centre, [2]float32{t[0], t[1] * shape}, [2]float32{-t[1] / shape, t[0]}})
	}
	return cuts
}

// canvas is a picture's light, and its two opponent colours.
type canvas [3]plane

func (e *Pictures) canvas(f frame) canvas {
	c := e.load(f, canvasSide, canvasSide)
	a, b := c.pool(4).opponents()
	return canvas{c.luma().blur(1), a.blur(1), b.blur(1)}
}

// Views passes to visit the views by which a copy of img can be known. The first is of the
// whole picture. Each overwrites the last.
//
// Changes of light and compression barely move a view. Edits that move the picture itself
// each have a view of their own, which the edited picture's whole view will match.
func (e *Pictures) Views(img *image.NRGBA, visit func(View)) {
	defer e.arena.scope()()
	f := newFrame(img)
	subject, _, plain := f.subject()
	if !plain {
		f = f.withoutBars()
		subject, _, plain = f.subject()
	}
	// A subject with fewer pixels than a view is only a mark, and one is much like another.
	plain = plain && min(subject.Rect.Dx(), subject.Rect.Dy()) >= patchSide
	try := func(c canvas, at cut, part bool) {
		if samples, telling := e.view(c, at); telling {
			visit(View{samples, part})
		}
	}
	full := e.canvas(f)
	main := full
	if plain {
		main = e.canvas(subject)
	}
	always := func(c canvas, at cut, part bool) {
		samples, _ := e.view(c, at)
		visit(View{samples, part})
	}
	always(main, wholeCut, false)
	always(main, wholeCut.mirrored(), false)
	for turn, at := 0, wholeCut.turned(); turn < 3; turn, at = turn+1, at.turned() {
		always(main, at, true)
	}
	if plain {
		try(full, wholeCut, false)
	}
	try(canvas{main[0], main[1].times(0), main[2].times(0)}, wholeCut, true)
	for _, at := range edits(float32(f.Rect.Dx()) / float32(f.Rect.Dy())) {
		try(full, at, true)
	}
}
