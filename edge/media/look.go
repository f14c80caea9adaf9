package media

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"math"

	"github.com/kovidgoyal/imaging"
	"github.com/kovidgoyal/imaging/prism/meta"
	"github.com/kovidgoyal/imaging/prism/meta/icc"

	"github.com/semblance/semblance/core/extract"
)

// look is what a file says about how its stored pixels are to be shown. As in a
// browser, a tag that makes no sense is ignored.
type look struct {
	// turns are EXIF orientations, to be applied in order.
	turns []int
	icc   []byte
	cicp  meta.CodingIndependentCodePoints
	// gamma, if not 0, is the power that turns the stored values into light.
	gamma float64
}

var orientations = map[int]func(image.Image) image.Image{
	2: imaging.FlipH, 3: imaging.Rotate180, 4: imaging.FlipV, 5: imaging.Transpose,
	6: imaging.Rotate270, 7: imaging.Transverse, 8: imaging.Rotate90,
}

// show shrinks a stored picture, and only then turns it and converts its colours.
func (e *Extractor) show(stored image.Image, l look) *image.NRGBA {
	if p := readICC(l.icc); p != nil && p.Header.DataColorSpace != icc.ColorSpaceRGB {
		// Grey and CMYK profiles describe channels that the shrunken picture no longer has.
		if converted, err := imaging.ConvertToSRGB(p, imaging.Relative, true, stored); err == nil {
			stored = converted
		}
	}
	img := e.Shrink(toNRGBA(stored), extract.LongestSide)
	if table := e.colourTable(l); table != nil {
		table.convert(img)
	}
	for _, turn := range l.turns {
		if orient := orientations[turn]; orient != nil {
			img = toNRGBA(orient(img))
		}
	}
	return img
}

// readICC checks the tag table first, since the library allocates what that declares.
func readICC(data []byte) *icc.Profile {
	const tableAt, entrySize = 132, 12
	if len(data) < tableAt {
		return nil
	}
	for i := range int(binary.BigEndian.Uint32(data[tableAt-4:])) {
		entry := slice(data, tableAt+entrySize*i, entrySize)
		if entry == nil || slice(data, int(binary.BigEndian.Uint32(entry[4:])), int(binary.BigEndian.Uint32(entry[8:]))) == nil {
			return nil
		}
	}
	p, err := icc.DecodeProfile(bytes.NewReader(data))
	if err != nil {
		return nil
	}
	return p
}

// linear is H.273's number for light as it is.
const linear = 8

func (l look) pipeline() *icc.Pipeline {
	if l.cicp.IsSet {
		return l.cicp.PipelineToSRGB()
	}
	p := readICC(l.icc)
	if p == nil && l.gamma != 0 {
		pipeline := new(icc.Pipeline)
		pipeline.Append(icc.NewUniformFunctionTransformer("gamma", func(x float64) float64 { return math.Pow(x, l.gamma) }))
		return pipeline.Weld(codePoints(1, linear).PipelineToSRGB(), false)
	}
	if p == nil || p.Header.DataColorSpace != icc.ColorSpaceRGB || p.IsSRGB() {
		return nil
	}
	pipeline, err := p.CreateTransformerToSRGB(imaging.Relative, true, 3, true, true, true)
	if err != nil {
		return nil
	}
	return pipeline
}

// tableSteps is the number of values of each channel in a colour table.
const tableSteps = 33

// colourTable holds the sRGB, in sixteenths, of a lattice of a profile's colours.
// Interpolating in it is ten times quicker than the profile's own pipeline.
type colourTable [tableSteps * tableSteps * tableSteps][3]int32

// colourTable returns nil for sRGB. A folder's files share a few profiles, so tables are kept.
func (e *Extractor) colourTable(l look) *colourTable {
	key := fmt.Sprint(l.cicp, l.gamma) + string(l.icc)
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
