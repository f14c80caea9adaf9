package redraw

import (
	"cmp"
	"image"
	"math"
	"slices"

	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/internal/detect"
)

// canvas is a grey picture. 0 is mid grey.
type canvas struct {
	width, height int
	values        []float64
}

func newCanvas(width, height int) canvas { return canvas{width, height, make([]float64, width*height)} }

// stamp is a patch with its place on a canvas, in pixels.
type stamp struct {
	*patch
	x, y, radius float64
	angle        uint8
}

// each visits the pixels under a stamp, with its value there and a weight that falls to 0 at its rim.
func (c canvas) each(s stamp, visit func(pixel *float64, value, weight float64)) {
	cos, sin := detect.Direction(int(s.angle))
	for y := max(0, int(s.y-s.radius)); y < min(c.height, int(s.y+s.radius)+1); y++ {
		for x := max(0, int(s.x-s.radius)); x < min(c.width, int(s.x+s.radius)+1); x++ {
			across, down := (float64(x)+0.5-s.x)/s.radius, (float64(y)+0.5-s.y)/s.radius
			if weight := 1 - across*across - down*down; weight > 0 {
				value := s.at(across*float64(cos)+down*float64(sin), down*float64(cos)-across*float64(sin))
				visit(&c.values[y*c.width+x], value, weight)
			}
		}
	}
}

// blend brings the canvas under a stamp towards it, and leaves its mean brightness there as it is.
func (c canvas) blend(s stamp) {
	const strength = 0.6
	var gap, total float64
	c.each(s, func(pixel *float64, value, weight float64) {
		gap += weight * (*pixel - value)
		total += weight
	})
	c.each(s, func(pixel *float64, value, weight float64) {
		*pixel += strength * weight * (value + gap/total - *pixel)
	})
}

func (c canvas) image(contrast float64) *image.NRGBA {
	img := image.NewNRGBA(image.Rect(0, 0, c.width, c.height))
	for i, value := range c.values {
		grey := uint8(127.5 + 127*math.Tanh(contrast*value))
		copy(img.Pix[4*i:], []uint8{grey, grey, grey, 255})
	}
	return img
}

func largestFirst(marks []fingerprint.Mark) []fingerprint.Mark {
	marks = slices.Clone(marks)
	slices.SortStableFunc(marks, func(a, b fingerprint.Mark) int { return cmp.Compare(b.Size, a.Size) })
	return marks
}

// Picture draws marks in their places, in grey.
func Picture(marks []fingerprint.Mark, width, height int) *image.NRGBA {
	side := math.Sqrt(float64(width * height))
	var stamps []stamp
	for _, m := range largestFirst(marks) {
		sigma := side * math.Exp2((float64(m.Size)-detect.UnitSize)/fingerprint.SizeStepsPerOctave)
		x := (float64(m.X) + 0.5) / fingerprint.PositionSteps * float64(width)
		y := (float64(m.Y) + 0.5) / fingerprint.PositionSteps * float64(height)
		stamps = append(stamps, stamp{patchOf(m.Word), x, y, sigma * detect.PatchRadius, m.Angle})
	}
	// Each pass lets a patch's brightness spread further, through those that overlap it.
	const passes = 4
	c := newCanvas(width, height)
	for range passes {
		for _, s := range stamps {
			c.blend(s)
		}
	}
	return c.image(0.55)
}

// Pieces draws marks that have no places, side by side. Their order means nothing.
func Pieces(marks []fingerprint.Mark) *image.NRGBA {
	const cell, most = 20, fingerprint.MaxPictureMarks
	marks = largestFirst(marks[:min(len(marks), most)])
	columns := max(1, int(math.Ceil(math.Sqrt(float64(len(marks))*4/3))))
	c := newCanvas(columns*cell, max(1, (len(marks)+columns-1)/columns)*cell)
	for i, m := range marks {
		x, y := (float64(i%columns)+0.5)*cell, (float64(i/columns)+0.5)*cell
		s := stamp{patchOf(m.Word), x, y, cell / 2, m.Angle}
		c.each(s, func(pixel *float64, value, _ float64) { *pixel = value })
	}
	return c.image(0.55)
}
