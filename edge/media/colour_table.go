package media

import (
	"fmt"
	"image"
)

// tableSteps is the number of values of each channel in a colour table.
const tableSteps = 33

// colourTable holds the sRGB, in sixteenths, of a lattice of a profile's colours.
// Interpolating in it is ten times quicker than the profile's own pipeline.
type colourTable [tableSteps * tableSteps * tableSteps][3]int32

// colourTable returns nil for sRGB. A folder's files share a few profiles, so tables are kept.
func (e *Extractor) colourTable(l look) *colourTable {
	key := fmt.Sprint(l.cicp, l.gamma, l.primaries) + string(l.icc)
	if table, ok := e.tables[key]; ok {
		return table
	}
	if e.tables == nil || len(e.tables) >= 8 {
		e.tables = map[string]*colourTable{}
	}
	var table *colourTable
	if pipeline := l.pipeline(); pipeline != nil {
		table = new(colourTable)
		level := func(i int) float64 { return float64(i%tableSteps) / (tableSteps - 1) }
		for i := range table {
			r, g, b := pipeline.Transform(level(i/tableSteps/tableSteps), level(i/tableSteps), level(i))
			for c, value := range [3]float64{r, g, b} {
				table[i][c] = int32(min(max(value, 0), 1)*255*16 + 0.5)
			}
		}
	}
	e.tables[key] = table
	return table
}

// convert interpolates in the tetrahedron that holds each pixel.
func (t *colourTable) convert(img *image.NRGBA) {
	type axis struct{ fraction, stride int32 }
	for y := range img.Rect.Dy() {
		for row := img.Pix[y*img.Stride:][:4*img.Rect.Dx()]; len(row) > 0; row = row[4:] {
			var at int32
			split := func(value uint8, stride int32) axis {
				scaled := int32(value) * (tableSteps - 1)
				whole := min(scaled/255, tableSteps-2)
				at += whole * stride
				return axis{scaled - 255*whole, stride}
			}
			a, b, c := split(row[0], tableSteps*tableSteps), split(row[1], tableSteps), split(row[2], 1)
			if a.fraction < b.fraction {
				a, b = b, a
			}
			if b.fraction < c.fraction {
				b, c = c, b
			}
			if a.fraction < b.fraction {
				a, b = b, a
			}
			p, q, r, s := &t[at], &t[at+a.stride], &t[at+a.stride+b.stride], &t[at+a.stride+b.stride+c.stride]
			for k := range 3 {
				sum := p[k]*(255-a.fraction) + q[k]*(a.fraction-b.fraction) + r[k]*(b.fraction-c.fraction) + s[k]*c.fraction
				row[k] = uint8((sum + 255*8) / (255 * 16))
			}
		}
	}
}
