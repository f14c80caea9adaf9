package media

import (
	"context"
	"errors"
	"fmt"
	"image"
	"regexp"

	"github.com/kovidgoyal/imaging"

	"github.com/semblance/semblance/edge/media/internal/colour"
)

// picture is a file whose header has been read, and whose pixels have not.
type picture struct {
	look
	size image.Point
	// memory is about the most bytes that decoding holds at once, up to eight bits of RGBA.
	memory int
	// decode returns the first frame as it is stored, perhaps at a reduced size.
	decode func(context.Context) (image.Image, error)
	// fallback, if set, is a slower way to decode it, for when this one fails.
	fallback *picture
}

// look is what a file says about how its stored pixels are to be shown.
type look struct {
	// turns are EXIF orientations, to be applied in order.
	turns []int
	space colour.Space
}

// ReadPicture returns the first frame of a picture file, upright and in sRGB, and no larger than
// signatures need.
func (e *Extractor) ReadPicture(path string) (*image.NRGBA, error) {
	return e.readPicture(context.Background(), path, signatureDetail)
}

// ReadPictureWithin is [Extractor.ReadPicture] with all the detail that fits in a longer side.
func (e *Extractor) ReadPictureWithin(ctx context.Context, path string, side int) (*image.NRGBA, error) {
	return e.readPicture(ctx, path, detail{side: side, minSide: side})
}

// DecodePicture is [Extractor.ReadPicture] for a file's bytes, in the formats that need no ffmpeg.
func (e *Extractor) DecodePicture(data []byte) (*image.NRGBA, error) {
	return e.decodePicture(context.Background(), data, formatOf(data, ""), signatureDetail)
}

// DecodePictureWithin is [Extractor.DecodePicture] with all the detail that fits in a longer side.
func (e *Extractor) DecodePictureWithin(data []byte, side int) (*image.NRGBA, error) {
	return e.decodePicture(context.Background(), data, formatOf(data, ""), detail{side: side, minSide: side})
}

func (e *Extractor) readPicture(ctx context.Context, path string, want detail) (img *image.NRGBA, err error) {
	var found *format
	var shown look
	err = withFile(ctx, path, func(data []byte) (err error) {
		found = formatOf(data, path)
		img, err = e.decodePicture(ctx, data, found, want)
		if errors.Is(err, errors.ErrUnsupported) {
			shown = lookOfUnsupported(data, found)
		}
		return err
	})
	if errors.Is(err, errors.ErrUnsupported) && found.demuxer != "" {
		return e.pictureFromFFmpeg(ctx, path, found, shown, want)
	}
	return img, err
}

// decodePicture wraps [errors.ErrUnsupported] for a file that is left to ffmpeg.
func (e *Extractor) decodePicture(ctx context.Context, data []byte, f *format, want detail) (*image.NRGBA, error) {
	p, err := openPicture(data, f, want)
	if err != nil {
		return nil, err
	}
	img, err := e.decodeAndShow(ctx, p, f, want.side)
	if err != nil && p.fallback != nil && ctx.Err() == nil {
		return e.decodeAndShow(ctx, *p.fallback, f, want.side)
	}
	return img, err
}

func (e *Extractor) decodeAndShow(ctx context.Context, p picture, f *format, side int) (img *image.NRGBA, err error) {
	if p.space.HasOwnChannels() {
		p.memory += 8 * pixelCount(p.size)
	}
	err = pixelMemory.spend(ctx, p.memory, func() (err error) {
		defer explainFailure(f, &err)
		stored, err := p.decode(ctx)
		if err != nil {
			return err
		}
		if stored.Bounds().Empty() {
			return errors.New("the picture has no pixels")
		}
		img = e.show(stored, p.look, side)
		return nil
	})
	return img, err
}

func openPicture(data []byte, f *format, want detail) (p picture, err error) {
	if f.open == nil && f.demuxer == "" {
		return picture{}, f.unreadable()
	}
	if f.open == nil {
		return picture{}, fmt.Errorf("%s is read only from a file, by ffmpeg: %w", f.name, errors.ErrUnsupported)
	}
	defer explainFailure(f, &err)
	p, err = f.open(data, want)
	if err != nil {
		return picture{}, err
	}
	return p, checkSize(p.size)
}

var errCutOff = errors.New("the file is cut off")

// ranOut matches how the decoders say that they ran out of data. Most keep no cause to unwrap.
var ranOut = regexp.MustCompile(`EOF|not enough`)

// explainFailure is deferred around a decoder. It words its errors, and turns a panic into one,
// so that a damaged file cannot end a batch.
func explainFailure(f *format, err *error) {
	switch cause := recover(); {
	case cause != nil:
		*err = fmt.Errorf("the file is damaged: its decoder failed with %v", cause)
	case *err == nil, errors.Is(*err, errCutOff):
	case ranOut.MatchString((*err).Error()):
		*err = errCutOff
	default:
		*err = fmt.Errorf("cannot decode %s: %w", f.name, *err)
	}
}

// maxPixels is the limit of one picture.
const maxPixels = 1 << 28

func checkSize(size image.Point) error {
	if float64(size.X)*float64(size.Y) > maxPixels {
		return fmt.Errorf("it declares %d×%d pixels; the limit is %d", size.X, size.Y, maxPixels)
	}
	return nil
}

func pixelCount(size image.Point) int { return size.X * size.Y }

var orientations = map[int]func(image.Image) image.Image{
	2: imaging.FlipH, 3: imaging.Rotate180, 4: imaging.FlipV, 5: imaging.Transpose,
	6: imaging.Rotate270, 7: imaging.Transverse, 8: imaging.Rotate90,
}

// show shrinks a stored picture, and only then turns it and converts its colours. It may overwrite it.
func (e *Extractor) show(stored image.Image, l look, side int) *image.NRGBA {
	img := e.Shrink(colour.NRGBA(l.space.FromOwnChannels(stored)), side)
	e.colours.ToSRGB(img, l.space)
	for _, turn := range l.turns {
		if orient := orientations[turn]; orient != nil {
			img = colour.NRGBA(orient(img))
		}
	}
	return img
}

// pictureSize returns the size of a picture when it is upright.
func pictureSize(ctx context.Context, path string) (size image.Point, err error) {
	var found *format
	err = withFile(ctx, path, func(data []byte) error {
		found = formatOf(data, path)
		p, err := openPicture(data, found, signatureDetail)
		size = p.size
		for _, turn := range p.turns {
			if sideways := turn >= 5 && turn <= 8; sideways {
				size.X, size.Y = size.Y, size.X
			}
		}
		return err
	})
	if errors.Is(err, errors.ErrUnsupported) && found.demuxer != "" {
		return sizeFromFFmpeg(ctx, path, found)
	}
	return size, err
}
