// Package colour converts pictures to sRGB from the colour space that their file declares.
// As in a browser, a declaration that makes no sense is ignored.
package colour

import (
	"bytes"
	"encoding/binary"
	"image"
	"math"

	"github.com/kovidgoyal/imaging"
	"github.com/kovidgoyal/imaging/prism/meta"
	"github.com/kovidgoyal/imaging/prism/meta/icc"

	"github.com/semblance/semblance/internal/bounded"
)

// Space is what stored values mean. The first of its descriptions that is set counts, and the
// zero value is sRGB.
type Space struct {
	Codes Codes
	ICC   []byte
	// Gamma is the power that turns the stored values into light.
	Gamma float64
	// Primaries are the colours of that light's channels, if they are not sRGB's.
	Primaries meta.Primaries
}

// Codes names a colour space by the numbers of ITU-T H.273. The zero value names none.
type Codes struct{ Primaries, Transfer uint8 }

// Some of H.273's numbers.
const (
	BT709       = 1
	Unspecified = 2
	BT2020      = 9
	DisplayP3   = 12
	PQ          = 16
	HLG         = 18

	bt601        = 6
	linear       = 8
	srgbTransfer = 13
)

// IsHDR reports whether the codes describe light brighter than white.
func (c Codes) IsHDR() bool { return c.Transfer == PQ || c.Transfer == HLG }

func (c Codes) codePoints() meta.CodingIndependentCodePoints {
	if c.Primaries == Unspecified {
		c.Primaries = BT709
	}
	// Browsers show video's curves as sRGB's.
	if c.Transfer == BT709 || c.Transfer == Unspecified || c.Transfer == bt601 {
		c.Transfer = srgbTransfer
	}
	return meta.CodingIndependentCodePoints{
		ColorPrimaries: c.Primaries, TransferCharacteristics: c.Transfer, VideoFullRange: 1, IsSet: true,
	}
}

// HasOwnChannels reports a grey or CMYK profile, which must be applied by [Space.FromOwnChannels].
func (s Space) HasOwnChannels() bool {
	const spaceAt = 16
	space := string(bounded.Slice(s.ICC, spaceAt, 4))
	return space == "GRAY" || space == "CMYK"
}

// FromOwnChannels applies a grey or CMYK profile, whose channels a shrunken picture no longer has.
func (s Space) FromOwnChannels(stored image.Image) image.Image {
	if !s.HasOwnChannels() {
		return stored
	}
	profile := readICC(s.ICC)
	if profile == nil {
		return stored
	}
	converted, err := imaging.ConvertToSRGB(profile, imaging.Relative, true, stored)
	if err != nil {
		return stored
	}
	return converted
}

// iccTags returns a profile's tags by name, or nil if any lies outside it.
func iccTags(profile []byte) map[string][]byte {
	const tableAt, entrySize = 132, 12
	if len(profile) < tableAt {
		return nil
	}
	tags := map[string][]byte{}
	for i := range int(binary.BigEndian.Uint32(profile[tableAt-4:])) {
		entry := bounded.Reader(bounded.Slice(profile, tableAt+entrySize*i, entrySize))
		if entry == nil {
			return nil
		}
		name := string(entry.Bytes(4))
		tags[name] = bounded.Slice(profile, entry.BigEndian(4), entry.BigEndian(4))
		if tags[name] == nil {
			return nil
		}
	}
	return tags
}

// readICC checks the tag table first, since the library allocates what that declares.
func readICC(data []byte) *icc.Profile {
	if iccTags(data) == nil {
		return nil
	}
	profile, err := icc.DecodeProfile(bytes.NewReader(data))
	if err != nil {
		return nil
	}
	return profile
}

// codes returns the space's own codes, or else those that a profile for HDR repeats in a tag.
func (s Space) codes() Codes {
	if s.Codes != (Codes{}) {
		return s.Codes
	}
	const codesAt = 8
	if tag := bounded.Slice(iccTags(s.ICC)["cicp"], codesAt, 2); tag != nil {
		return Codes{Primaries: tag[0], Transfer: tag[1]}
	}
	return Codes{}
}

var srgbPrimaries = meta.Primaries{
	Red:   meta.XY{X: 0.64, Y: 0.33},
	Green: meta.XY{X: 0.3, Y: 0.6},
	Blue:  meta.XY{X: 0.15, Y: 0.06},
	White: meta.XY{X: 0.3127, Y: 0.329},
}

// PrimariesOf returns zero for sRGB's primaries, and for any that make no sense. White stays white.
func PrimariesOf(r, g, b meta.XY) meta.Primaries {
	near := func(p, q meta.XY) bool { return max(math.Abs(p.X-q.X), math.Abs(p.Y-q.Y)) <= 0.01 }
	isSRGB := near(r, srgbPrimaries.Red) && near(g, srgbPrimaries.Green) && near(b, srgbPrimaries.Blue)
	area := (g.X-r.X)*(b.Y-r.Y) - (g.Y-r.Y)*(b.X-r.X)
	if isSRGB || math.Abs(area) < 0.01 || min(r.Y, g.Y, b.Y) <= 0 || max(r.Y, g.Y, b.Y) > 1 {
		return meta.Primaries{}
	}
	return meta.Primaries{Red: r, Green: g, Blue: b, White: srgbPrimaries.White}
}

// pipeline returns the conversion to sRGB, or nil if none is needed.
func (s Space) pipeline() *icc.Pipeline {
	if s.Codes != (Codes{}) {
		return s.Codes.codePoints().PipelineToSRGB()
	}
	profile := readICC(s.ICC)
	if profile == nil {
		return s.gammaPipeline()
	}
	if profile.Header.DataColorSpace != icc.ColorSpaceRGB || profile.IsSRGB() {
		return nil
	}
	pipeline, err := profile.CreateTransformerToSRGB(imaging.Relative, true, 3, true, true, true)
	if err != nil {
		return nil
	}
	return pipeline
}

func (s Space) gammaPipeline() *icc.Pipeline {
	if s.Gamma == 0 {
		return nil
	}
	pipeline := new(icc.Pipeline)
	pipeline.Append(icc.NewUniformFunctionTransformer("gamma", func(x float64) float64 { return math.Pow(x, s.Gamma) }))
	if s.Primaries != (meta.Primaries{}) {
		toXYZ := s.Primaries.CalculateRGBtoXYZMatrix()
		srgbToXYZ := srgbPrimaries.CalculateRGBtoXYZMatrix()
		toSRGB, _ := srgbToXYZ.Inverted() // sRGB's has an inverse
		pipeline.Append(&toXYZ, &toSRGB)
	}
	return pipeline.Weld(Codes{BT709, linear}.codePoints().PipelineToSRGB(), false)
}
