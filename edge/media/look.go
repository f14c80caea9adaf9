package media

import (
	"bytes"
	"encoding/binary"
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
	// primaries, if not zero, are the colours of that light's channels.
	primaries meta.Primaries
}

var orientations = map[int]func(image.Image) image.Image{
	2: imaging.FlipH, 3: imaging.Rotate180, 4: imaging.FlipV, 5: imaging.Transpose,
	6: imaging.Rotate270, 7: imaging.Transverse, 8: imaging.Rotate90,
}

// show shrinks a stored picture, and only then turns it and converts its colours.
func (e *Extractor) show(stored image.Image, l look) *image.NRGBA {
	img := e.Shrink(toNRGBA(l.ownChannels(stored)), extract.LongestSide)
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

// ownChannels applies a grey or CMYK profile, whose channels a shrunken picture no longer has.
func (l look) ownChannels(stored image.Image) image.Image {
	const spaceAt = 16
	if string(slice(l.icc, spaceAt, 4)) == "RGB " {
		return stored
	}
	if p := readICC(l.icc); p != nil {
		if converted, err := imaging.ConvertToSRGB(p, imaging.Relative, true, stored); err == nil {
			return converted
		}
	}
	return stored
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

var srgbPrimaries = meta.Primaries{
	Red: meta.XY{X: 0.64, Y: 0.33}, Green: meta.XY{X: 0.3, Y: 0.6}, Blue: meta.XY{X: 0.15, Y: 0.06}, White: meta.XY{X: 0.3127, Y: 0.329},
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
		if l.primaries != (meta.Primaries{}) {
			toXYZ, srgbToXYZ := l.primaries.CalculateRGBtoXYZMatrix(), srgbPrimaries.CalculateRGBtoXYZMatrix()
			toSRGB, _ := srgbToXYZ.Inverted() // sRGB's has an inverse
			pipeline.Append(&toXYZ, &toSRGB)
		}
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
