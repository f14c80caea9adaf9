package tiffscan

import (
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"math"

	"github.com/kovidgoyal/imaging/colorconv"
)

// The values of the photometric tag.
const (
	whiteIsZero = 0
	blackIsZero = 1
	rgb         = 2
	paletted    = 3
	cmyk        = 5
	yCbCr       = 6
	cieLab      = 8
	iccLab      = 9
)

// The meanings of the first extra channel.
const (
	notAlpha           = 0
	premultipliedAlpha = 1
	straightAlpha      = 2
)

// canvas is the picture that is being decoded.
type canvas struct {
	image.Image
	// from returns its bytes from a pixel on.
	from func(x, y int) []byte
	// paint writes a run of pixels there.
	paint func(dst []byte, samples []uint16)
}

// newCanvas keeps grey and CMYK as they are, since a colour profile for them needs those channels.
func (p *Page) newCanvas() (canvas, error) {
	colours, toRGB := p.colourModel()
	if toRGB == nil || p.channels < colours {
		cause := fmt.Sprintf("it has %d channels in colour model %d", p.channels, p.photometric)
		return canvas{}, needsConverting(cause)
	}
	alpha := notAlpha
	if p.channels > colours {
		alpha = p.number(tagExtraChannels, premultipliedAlpha)
	}
	bounds := image.Rectangle{Max: p.Size}
	switch {
	case alpha == notAlpha && p.photometric <= blackIsZero:
		return p.greyCanvas(bounds), nil
	case alpha == notAlpha && p.photometric == cmyk:
		img := image.NewCMYK(bounds)
		return canvas{img, pixelsOf(img.Pix, img.PixOffset), p.highBytes(4)}, nil
	}
	img := image.NewNRGBA(bounds)
	out := canvas{Image: img, from: pixelsOf(img.Pix, img.PixOffset)}
	if alpha == premultipliedAlpha {
		out.Image = (*image.RGBA)(img)
	}
	hasAlpha := alpha == premultipliedAlpha || alpha == straightAlpha
	out.paint = func(dst []byte, samples []uint16) {
		for at := 0; at < len(samples); at += p.channels {
			dst[0], dst[1], dst[2] = toRGB(samples[at:])
			dst[3] = 255
			if hasAlpha {
				dst[3] = high(samples[at+colours])
			}
			dst = dst[4:]
		}
	}
	return out, nil
}

func pixelsOf(pix []byte, offset func(x, y int) int) func(x, y int) []byte {
	return func(x, y int) []byte { return pix[offset(x, y):] }
}

func high(sample uint16) uint8 { return uint8(sample >> 8) }

// highBytes paints the first channels of each pixel, at eight bits.
func (p *Page) highBytes(channels int) func([]byte, []uint16) {
	flip := p.flip()
	return func(dst []byte, samples []uint16) {
		for pixel := range len(samples) / p.channels {
			for c := range channels {
				dst[pixel*channels+c] = high(samples[pixel*p.channels+c] ^ flip)
			}
		}
	}
}

// flip has the bits to invert in a sample so that zero is black.
func (p *Page) flip() uint16 {
	if p.photometric == whiteIsZero {
		return math.MaxUint16
	}
	return 0
}

func (p *Page) greyCanvas(bounds image.Rectangle) canvas {
	if p.depth <= 8 {
		img := image.NewGray(bounds)
		return canvas{img, pixelsOf(img.Pix, img.PixOffset), p.highBytes(1)}
	}
	img := image.NewGray16(bounds)
	flip := p.flip()
	return canvas{img, pixelsOf(img.Pix, img.PixOffset), func(dst []byte, samples []uint16) {
		for pixel := range len(samples) / p.channels {
			binary.BigEndian.PutUint16(dst[2*pixel:], samples[pixel*p.channels]^flip)
		}
	}}
}

// colourModel returns how many channels hold a pixel's colour, and how to read them, or nil.
func (p *Page) colourModel() (channels int, toRGB func(pixel []uint16) (r, g, b uint8)) {
	switch {
	case p.photometric == whiteIsZero, p.photometric == blackIsZero:
		flip := p.flip()
		return 1, func(s []uint16) (r, g, b uint8) {
			grey := high(s[0] ^ flip)
			return grey, grey, grey
		}
	case p.photometric == rgb, p.photometric == yCbCr && p.compression == jpegCoded && p.planes == 1:
		return 3, func(s []uint16) (r, g, b uint8) { return high(s[0]), high(s[1]), high(s[2]) }
	case p.photometric == yCbCr && !p.subsampled():
		return 3, func(s []uint16) (r, g, b uint8) { return color.YCbCrToRGB(high(s[0]), high(s[1]), high(s[2])) }
	case p.photometric == paletted && p.depth <= 16 && p.count(tagPalette) >= 3:
		palette := p.palette()
		return 1, func(s []uint16) (r, g, b uint8) {
			colour := palette[s[0]>>(16-p.depth)]
			return colour[0], colour[1], colour[2]
		}
	case p.photometric == cmyk:
		return 4, func(s []uint16) (r, g, b uint8) {
			return color.CMYKToRGB(high(s[0]), high(s[1]), high(s[2]), high(s[3]))
		}
	case p.photometric == cieLab, p.photometric == iccLab:
		return 3, labReader(p.photometric == cieLab)
	}
	return 0, nil
}

// palette reads a tag that holds all the reds, then the greens, then the blues.
func (p *Page) palette() [][3]uint8 {
	palette := make([][3]uint8, 1<<p.depth)
	stored := p.count(tagPalette) / 3
	for i := range min(stored, len(palette)) {
		for c := range 3 {
			palette[i][c] = uint8(p.numberAt(tagPalette, c*stored+i, 0) >> 8)
		}
	}
	return palette
}

// labReader reads L*a*b*, whose a* and b* are either signed or raised by 128.
func labReader(isSigned bool) func([]uint16) (r, g, b uint8) {
	converter := colorconv.NewStandardConvertColor()
	chroma := func(sample uint16) float64 {
		if isSigned {
			return float64(int8(high(sample)))
		}
		return float64(high(sample)) - 128
	}
	level := func(x float64) uint8 { return uint8(min(max(x, 0), 1)*255 + 0.5) }
	return func(s []uint16) (uint8, uint8, uint8) {
		r, g, b := converter.LabToSRGBClamp(100*float64(s[0])/math.MaxUint16, chroma(s[1]), chroma(s[2]))
		return level(r), level(g), level(b)
	}
}
