package tiffscan

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"io"

	"github.com/hhrutter/tiff"

	"github.com/semblance/semblance/internal/bounded"
)

// The limits of a layout. They keep a small file from asking for much memory or time.
const (
	maxChannels   = 64
	maxRowSamples = 1 << 24
	maxSamples    = 1 << 31
)

// Page is the layout of a picture. It is stored in pieces, which are strips or tiles.
type Page struct {
	Directory
	Size image.Point

	channels, depth int
	// planes is 1 if a pixel's samples are together, and otherwise the number of channels.
	planes                                            int
	compression, photometric, predictor, sampleFormat int
	pieceSize                                         image.Point
	offsetsTag, sizesTag                              int
}

// Page reads the layout, and allocates nothing for the pixels.
func (d Directory) Page() (*Page, error) {
	const separatePlanes = 2
	p := &Page{
		Directory:    d,
		Size:         image.Pt(d.number(tagWidth, 0), d.number(tagHeight, 0)),
		channels:     d.number(tagChannels, max(d.count(tagDepth), 1)),
		depth:        d.number(tagDepth, 1),
		planes:       1,
		compression:  d.number(tagCompression, uncompressed),
		photometric:  d.number(tagPhotometric, whiteIsZero),
		predictor:    d.number(tagPredictor, 1),
		sampleFormat: d.number(tagSampleFormat, unsigned),
		offsetsTag:   tagStripOffsets,
		sizesTag:     tagStripSizes,
	}
	if d.number(tagPlanar, 1) == separatePlanes {
		p.planes = p.channels
	}
	p.pieceSize = p.Size
	if rows := d.number(tagRowsPerStrip, 0); rows > 0 {
		p.pieceSize.Y = min(rows, p.Size.Y)
	}
	if d.number(tagTileWidth, 0) != 0 {
		p.pieceSize = image.Pt(d.number(tagTileWidth, 0), d.number(tagTileHeight, 0))
		p.offsetsTag, p.sizesTag = tagTileOffsets, tagTileSizes
	}
	for _, tag := range []int{tagDepth, tagPalette, p.offsetsTag, p.sizesTag} {
		if f := d.fields[tag]; f.count > 0 && f.values == nil {
			return nil, io.ErrUnexpectedEOF
		}
	}
	if min(p.Size.X, p.Size.Y, p.pieceSize.X, p.pieceSize.Y, p.channels, p.depth) < 1 {
		return nil, errors.New("the picture has no pixels")
	}
	return p, nil
}

// Memory is about the most bytes that decoding the page holds at once.
func (p *Page) Memory() int {
	pixels := p.Size.X * p.Size.Y
	if p.compression == jpegCoded || p.needsLibrary() {
		return 4*pixels + 8*min(p.pieceSize.X, p.Size.X)*min(p.pieceSize.Y, p.Size.Y)
	}
	return 4 * pixels
}

// Decode returns the picture as it is stored. The caller limits its size first. The error is
// [io.ErrUnexpectedEOF] for a file that is cut off, and wraps [errors.ErrUnsupported] only where
// ffmpeg can be trusted to decode the file or else to fail.
func (p *Page) Decode() (image.Image, error) {
	if err := p.checkLimits(); err != nil {
		return nil, err
	}
	if p.needsLibrary() {
		return p.decodeWithLibrary()
	}
	if err := p.checkSamples(); err != nil {
		return nil, err
	}
	out, err := p.newCanvas()
	if err != nil {
		return nil, err
	}
	across, down := ceilDiv(p.Size.X, p.pieceSize.X), ceilDiv(p.Size.Y, p.pieceSize.Y)
	if p.count(p.offsetsTag) < across*down*p.planes {
		return nil, errors.New("it lists too few strips or tiles")
	}
	rows := p.newRowReader()
	for piece := range across * down {
		corner := image.Pt(piece%across*p.pieceSize.X, piece/across*p.pieceSize.Y)
		area := image.Rectangle{corner, corner.Add(p.pieceSize)}.Intersect(out.Bounds())
		for plane := range p.planes {
			if err := rows.begin(plane, plane*across*down+piece, area.Dy()); err != nil {
				return nil, p.explain(err)
			}
		}
		for y := area.Min.Y; y < area.Max.Y; y++ {
			samples, err := rows.next()
			if err != nil {
				return nil, p.explain(err)
			}
			out.paint(out.from(area.Min.X, y), samples[:area.Dx()*p.channels])
		}
	}
	return out.Image, nil
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

func (p *Page) checkLimits() error {
	switch {
	case p.channels > maxChannels:
		return fmt.Errorf("it declares %d channels; the limit is %d", p.channels, maxChannels)
	case p.pieceSize.X > maxRowSamples/p.channels, p.pieceSize.Y > maxSamples:
		return fmt.Errorf("it declares pieces of %v pixels; the limit is %d samples a row", p.pieceSize, maxRowSamples)
	case max(p.Size.X, p.pieceSize.X)*p.Size.Y*p.channels > maxSamples:
		return fmt.Errorf("it declares more samples than the limit of %d", maxSamples)
	}
	return nil
}

// pieceData returns a strip or tile as it is stored. One with no size runs to the end of the file.
func (p *Page) pieceData(index int) ([]byte, error) {
	offset := p.numberAt(p.offsetsTag, index, 0)
	if bounded.Slice(p.file, offset, 0) == nil {
		return nil, io.ErrUnexpectedEOF
	}
	size := p.numberAt(p.sizesTag, index, len(p.file))
	return p.file[offset:][:min(max(size, 0), len(p.file)-offset)], nil
}

// explain says who else might read a page whose pieces could not be decompressed.
func (p *Page) explain(err error) error {
	// The library's fax decoder knows one-dimensional coding alone, and forgives no fault on the line.
	_, unknown := errors.AsType[unknownCompression](err)
	fax := p.compression == group3 || p.compression == group4
	if !unknown && (!fax || errors.Is(err, io.ErrUnexpectedEOF)) {
		return err
	}
	plain := p.offsetSize == 4 && p.offsetsTag == tagStripOffsets && p.sampleFormat == unsigned
	if plain && p.photometric <= paletted {
		return fmt.Errorf("%w: %w", errors.ErrUnsupported, err)
	}
	return needsConverting(err.Error())
}

func needsConverting(cause string) error {
	return fmt.Errorf("%s; ImageMagick can convert it", cause)
}

// needsLibrary is true of the kinds with rules of their own, which the library knows.
func (p *Page) needsLibrary() bool {
	lumaAndChroma := p.photometric == yCbCr && (p.compression == jpegCoded || p.subsampled())
	return p.offsetSize == 4 && (lumaAndChroma || p.compression == oldJPEG || p.compression == faxRuns)
}

// subsampled reports whether pixels of luma and chroma share their chroma.
func (p *Page) subsampled() bool {
	return p.numberAt(tagSubsampling, 0, 2) != 1 || p.numberAt(tagSubsampling, 1, 2) != 1
}

func (p *Page) decodeWithLibrary() (image.Image, error) {
	img, err := tiff.Decode(bytes.NewReader(p.file))
	if _, ok := errors.AsType[tiff.UnsupportedError](err); ok {
		return nil, needsConverting(err.Error())
	}
	// The library shows the runs that fax coding calls white as white, but they only mean zero.
	if grey, ok := img.(*image.Gray); ok && p.compression == faxRuns && p.photometric == blackIsZero {
		invert(grey.Pix)
	}
	return img, err
}

func invert(samples []byte) {
	for i := range samples {
		samples[i] = ^samples[i]
	}
}
