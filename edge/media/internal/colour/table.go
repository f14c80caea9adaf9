package colour

import (
	"fmt"
	"image"
	"iter"
)

// Converter converts pictures to sRGB. A folder's files share a few colour spaces, so it keeps
// what it has worked out for them. Its zero value is ready. It is not safe for concurrent use.
type Converter struct{ tables map[string]*table }

// ToSRGB converts a picture in place.
func (c *Converter) ToSRGB(img *image.NRGBA, from Space) {
	const mostTables = 8
	if codes := from.codes(); codes.IsHDR() {
		newToneMap(codes, encodeSRGB).Apply(img)
		return
	}
	key := fmt.Sprint(from.Codes, from.Gamma, from.Primaries) + string(from.ICC)
	t, known := c.tables[key]
	if !known {
		if c.tables == nil || len(c.tables) >= mostTables {
			c.tables = map[string]*table{}
		}
		t = newTable(from)
		c.tables[key] = t
	}
	if t == nil {
		return
	}
	for row := range rows(img) {
		for at := 0; at < len(row); at += 4 {
			t.convert(row[at : at+3])
		}
	}
}

func rows(img *image.NRGBA) iter.Seq[[]uint8] {
	return func(yield func([]uint8) bool) {
		for y := range img.Rect.Dy() {
			if !yield(img.Pix[y*img.Stride:][:4*img.Rect.Dx()]) {
				return
			}
		}
	}
}

// steps is the number of values of each channel in a table.
const steps = 33

// table holds the sRGB, in sixteenths, of a lattice of a space's colours. Interpolating in it is
// ten times quicker than the profile's own pipeline.
type table [steps * steps * steps][3]int32

// newTable returns nil for sRGB.
func newTable(from Space) *table {
	pipeline := from.pipeline()
	if pipeline == nil {
		return nil
	}
	t := new(table)
	level := func(i int) float64 { return float64(i%steps) / (steps - 1) }
	for i := range t {
		r, g, b := pipeline.Transform(level(i/steps/steps), level(i/steps), level(i))
		for c, value := range [3]float64{r, g, b} {
			t[i][c] = int32(min(max(value, 0), 1)*255*16 + 0.5)
		}
	}
	return t
}

// axis is a direction in the lattice, and how far along one cell a colour lies, out of 255.
type axis struct{ fraction, stride int32 }

// locate returns the offset of the cell that holds a channel's value.
func locate(value uint8, stride int32) (offset int32, within axis) {
	scaled := int32(value) * (steps - 1)
	cell := min(scaled/255, steps-2)
	return cell * stride, axis{scaled - 255*cell, stride}
}

// convert interpolates in the tetrahedron that holds a pixel. Its corners are reached by stepping
// along the axes in order of their fractions, the largest first.
func (t *table) convert(pixel []uint8) {
	red, a := locate(pixel[0], steps*steps)
	green, b := locate(pixel[1], steps)
	blue, c := locate(pixel[2], 1)
	if a.fraction < b.fraction {
		a, b = b, a
	}
	if b.fraction < c.fraction {
		b, c = c, b
	}
	if a.fraction < b.fraction {
		a, b = b, a
	}
	at := red + green + blue
	p, q, r, s := &t[at], &t[at+a.stride], &t[at+a.stride+b.stride], &t[at+a.stride+b.stride+c.stride]
	for k := range 3 {
		sum := p[k]*(255-a.fraction) + q[k]*(a.fraction-b.fraction) + r[k]*(b.fraction-c.fraction) + s[k]*c.fraction
		pixel[k] = uint8((sum + 255*8) / (255 * 16))
	}
}
