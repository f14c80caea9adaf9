package media

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"image/gif"
	"image/png"
	"io"
	"os"
	"regexp"

	"github.com/gabriel-vasile/mimetype"
	"github.com/gen2brain/avif"
	animatedwebp "github.com/gen2brain/webp"
	"github.com/hhrutter/tiff"
	"github.com/kovidgoyal/imaging"
	"golang.org/x/image/bmp"
	"golang.org/x/image/webp"
)

// The limits of one picture.
const (
	maxPixels      = 1 << 28
	maxPictureFile = 1 << 30 // bytes
)

var errCutOff = errors.New("the file is cut off")

// ranOut matches how the decoders say that they ran out of data. Most keep no cause to unwrap.
var ranOut = regexp.MustCompile(`EOF|not enough`)

// pictureFormat decodes a file's first frame as it is stored, and says how to show it.
type pictureFormat struct {
	decode func(data []byte) (image.Image, error)
	look   func(data []byte) (look, error)
}

var pictureFormats = map[string]pictureFormat{
	"image/jpeg":             {decodeJPEG, jpegLook},
	"image/png":              {limited(png.DecodeConfig, png.Decode), pngLook},
	"image/vnd.mozilla.apng": {limited(png.DecodeConfig, png.Decode), pngLook},
	"image/apng":             {limited(png.DecodeConfig, png.Decode), pngLook},
	"image/gif":              {decodeGIF, nil},
	"image/webp":             {decodeWebP, webpLook},
	"image/tiff":             {limited(tiff.DecodeConfig, tiff.Decode), tiffLook},
	"image/bmp":              {limited(bmp.DecodeConfig, bmp.Decode), nil},
	"image/avif":             {limited(avif.DecodeConfig, avif.Decode), heifLook},
	"image/heic":             {decodeHEIC, heifLook},
	"image/heif":             {decodeHEIC, heifLook},
	"image/heic-sequence":    {decodeHEIC, heifLook},
	"image/heif-sequence":    {decodeHEIC, heifLook},
}

// ReadPicture is DecodePicture for a file.
func (e *Extractor) ReadPicture(path string) (*image.NRGBA, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > maxPictureFile {
		return nil, fmt.Errorf("the file has %d bytes; the limit for a picture is %d", info.Size(), maxPictureFile)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return e.DecodePicture(data)
}

// DecodePicture returns the first frame of a picture file, upright and in sRGB, and no
// larger than signatures need.
func (e *Extractor) DecodePicture(data []byte) (img *image.NRGBA, err error) {
	kind := mimetype.Detect(data).String()
	format := pictureFormats[kind]
	if format.decode == nil {
		return nil, notAPicture(kind)
	}
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the file is damaged: its decoder failed with %v", cause)
		}
	}()
	var shown look
	if format.look != nil {
		if shown, err = format.look(data); err != nil {
			return nil, err
		}
	}
	stored, err := format.decode(data)
	if err != nil && ranOut.MatchString(err.Error()) {
		return nil, errCutOff
	} else if err != nil {
		return nil, fmt.Errorf("cannot decode %s: %w", kind, err)
	}
	if stored.Bounds().Empty() {
		return nil, errors.New("the picture has no pixels")
	}
	return e.show(stored, shown), nil
}

func checkSize(width, height int) error {
	if float64(width)*float64(height) > maxPixels {
		return fmt.Errorf("it declares %d×%d pixels; the limit is %d", width, height, maxPixels)
	}
	return nil
}

// limited checks a picture's declared size before its decoder allocates that.
func limited(config func(io.Reader) (image.Config, error), decode func(io.Reader) (image.Image, error)) func([]byte) (image.Image, error) {
	return func(data []byte) (image.Image, error) {
		size, err := config(bytes.NewReader(data))
		if err == nil {
			err = checkSize(size.Width, size.Height)
		}
		if err != nil {
			return nil, err
		}
		return decode(bytes.NewReader(data))
	}
}

func toNRGBA(img image.Image) *image.NRGBA {
	switch img := img.(type) {
	case *image.NRGBA:
		return img
	case *image.RGBA:
		if img.Opaque() {
			return (*image.NRGBA)(img)
		}
	case *image.NYCbCrA:
		out := toNRGBA(&img.YCbCr)
		setAlpha(out, &image.Gray{Pix: img.A, Stride: img.AStride, Rect: img.Rect})
		return out
	case *image.YCbCr, *image.Gray, *image.CMYK:
		// These are opaque, and image/draw has fast paths for them.
		out := image.NewRGBA(img.Bounds())
		draw.Draw(out, out.Rect, img, out.Rect.Min, draw.Src)
		return (*image.NRGBA)(out)
	}
	return imaging.Clone(img)
}

// decodeGIF puts the first frame in its place on the file's canvas.
func decodeGIF(data []byte) (image.Image, error) {
	frame, err := limited(gif.DecodeConfig, gif.Decode)(data)
	if err != nil {
		return nil, err
	}
	size, err := gif.DecodeConfig(bytes.NewReader(data))
	canvas := image.NewNRGBA(image.Rect(0, 0, size.Width, size.Height))
	return imaging.Paste(canvas, frame, frame.Bounds().Min), err
}

// decodeWebP uses x/image, which starts at once, for all but animations, which it cannot read.
func decodeWebP(data []byte) (image.Image, error) {
	if len(data) > 20 && string(data[12:16]) == "VP8X" && data[20]&2 != 0 {
		return limited(webp.DecodeConfig, animatedwebp.Decode)(data)
	}
	img, err := limited(webp.DecodeConfig, webp.Decode)(data)
	switch img := img.(type) {
	case *image.YCbCr:
		widenRange(img)
	case *image.NYCbCrA:
		widenRange(&img.YCbCr)
	}
	return img, err
}

// widenRange turns video's limited range, which Go's image types know nothing of, into the full one.
func widenRange(img *image.YCbCr) {
	for i, y := range img.Y {
		img.Y[i] = uint8(min(max(((int(y)-16)*255+109)/219, 0), 255))
	}
	for _, chroma := range [][]uint8{img.Cb, img.Cr} {
		for i, c := range chroma {
			chroma[i] = uint8(min(max(((int(c)-128)*255+128*224+112)/224, 0), 255))
		}
	}
}
