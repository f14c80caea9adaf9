package tiffscan

import (
	"bytes"
	oldlzw "compress/lzw"
	"compress/zlib"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"image/jpeg"
	"io"
	"math/bits"
	"slices"

	"golang.org/x/image/ccitt"
	"golang.org/x/image/tiff/lzw"

	"github.com/semblance/semblance/internal/bounded"
)

// The values of the compression tag.
const (
	uncompressed = 1
	faxRuns      = 2
	group3       = 3
	group4       = 4
	lzwCoded     = 5
	oldJPEG      = 6
	jpegCoded    = 7
	deflated     = 8
	packBits     = 32773
	oldDeflated  = 32946
)

type unknownCompression int

func (c unknownCompression) Error() string {
	names := map[unknownCompression]string{
		group3: "two-dimensional fax coding", 34712: "JPEG 2000", 34925: "LZMA", 50000: "Zstandard", 50001: "WebP",
	}
	if name, ok := names[c]; ok {
		return "it is compressed by " + name
	}
	return fmt.Sprintf("it is compressed by method %d", int(c))
}

// decompress returns the bytes of a piece that has a number of rows. It may reuse the reader of
// the last piece, which matters where each row is a strip.
func (p *Page) decompress(data []byte, rows int, last io.Reader) (io.Reader, error) {
	const lowBitFirst, twoDimensional = 2, 1
	if p.compression == jpegCoded {
		return p.decodeJPEG(data)
	}
	var in io.Reader = bytes.NewReader(data)
	if p.number(tagFillOrder, 1) == lowBitFirst {
		in = reversedBits{in}
	}
	// A fax's "white" runs are zeros, whichever colour the photometric tag then gives to zero.
	whiteAsZero := &ccitt.Options{Invert: true}
	switch p.compression {
	case uncompressed, 0:
		return in, nil
	case group3:
		if p.number(tagGroup3Options, 0)&twoDimensional == 0 {
			return ccitt.NewReader(in, ccitt.MSB, ccitt.Group3, p.pieceSize.X, rows, whiteAsZero), nil
		}
	case group4:
		return ccitt.NewReader(in, ccitt.MSB, ccitt.Group4, p.pieceSize.X, rows, whiteAsZero), nil
	case lzwCoded:
		// Before TIFF 6.0, codes were packed as GIF's are, which shows in the first one.
		if len(data) >= 2 && data[0] == 0 && data[1]&1 == 1 && p.number(tagFillOrder, 1) != lowBitFirst {
			return oldlzw.NewReader(in, oldlzw.LSB, 8), nil
		}
		return lzw.NewReader(in, lzw.MSB, 8), nil
	case deflated, oldDeflated:
		if reusable, ok := last.(zlib.Resetter); ok {
			return last, reusable.Reset(in, nil)
		}
		return zlib.NewReader(in)
	case packBits:
		return &runReader{in: in}, nil
	}
	return nil, unknownCompression(p.compression)
}

// reversedBits turns the bits of each byte round.
type reversedBits struct{ io.Reader }

func (r reversedBits) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	for i, b := range p[:n] {
		p[i] = bits.Reverse8(b)
	}
	return n, err
}

// runReader expands PackBits, where a signed count comes before bytes to copy or a byte to repeat.
type runReader struct {
	in      io.Reader
	buffer  [128]byte
	pending []byte
}

func (r *runReader) Read(p []byte) (int, error) {
	for len(r.pending) == 0 {
		if err := r.readRun(); err != nil {
			return 0, err
		}
	}
	n := copy(p, r.pending)
	r.pending = r.pending[n:]
	return n, nil
}

func (r *runReader) readRun() error {
	const nothing = -128
	if _, err := io.ReadFull(r.in, r.buffer[:1]); err != nil {
		return err
	}
	count := int(int8(r.buffer[0]))
	if count == nothing {
		return nil
	}
	if _, err := io.ReadFull(r.in, r.buffer[:max(count, 0)+1]); err != nil {
		return err
	}
	for i := range -count {
		r.buffer[i+1] = r.buffer[0]
	}
	r.pending = r.buffer[:max(count, -count)+1]
	return nil
}

// untransformed is Adobe's JPEG segment for channels that are not luma and chroma.
const untransformed = "\xff\xee\x00\x0eAdobe\x00\x64\x00\x00\x00\x00\x00"

// decodeJPEG returns the samples of a piece. Its tables may be in the directory instead.
func (p *Page) decodeJPEG(data []byte) (io.Reader, error) {
	const start, end = "\xff\xd8", "\xff\xd9"
	header := []byte(start)
	if p.photometric != yCbCr {
		header = append(header, untransformed...)
	}
	tables := bytes.TrimSuffix(bytes.TrimPrefix(p.fields[tagJPEGTables].values, []byte(start)), []byte(end))
	whole := slices.Concat(header, tables, bytes.TrimPrefix(data, []byte(start)))
	size, err := jpeg.DecodeConfig(bytes.NewReader(whole))
	if _, ok := errors.AsType[jpeg.UnsupportedError](err); ok {
		return nil, needsConverting(err.Error())
	}
	if err != nil {
		return nil, err
	}
	const largestPadding = 1024
	if size.Width != p.pieceSize.X || size.Width > p.Size.X+largestPadding || size.Height > p.Size.Y+largestPadding {
		return nil, errors.New("a JPEG in it is not the size of its strip or tile")
	}
	img, err := jpeg.Decode(bytes.NewReader(whole))
	if err != nil {
		return nil, err
	}
	return bytes.NewReader(jpegSamples(img)), nil
}

func jpegSamples(img image.Image) []byte {
	switch img := img.(type) {
	case *image.Gray:
		samples := img.Pix[:0]
		for y := range img.Rect.Dy() {
			samples = append(samples, bounded.Slice(img.Pix, y*img.Stride, img.Rect.Dx())...)
		}
		return samples
	case *image.CMYK:
		invert(img.Pix) // the decoder has inverted them, as it must for Adobe's own files
		return img.Pix
	}
	rgba := image.NewRGBA(img.Bounds())
	draw.Draw(rgba, rgba.Rect, img, image.Point{}, draw.Src)
	samples := rgba.Pix[:0]
	for pixel := range slices.Chunk(rgba.Pix, 4) {
		samples = append(samples, pixel[:3]...)
	}
	return samples
}
