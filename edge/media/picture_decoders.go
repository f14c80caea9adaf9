package media

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/gif"
	"image/png"
	"io"

	"github.com/gen2brain/avif"
	animatedwebp "github.com/gen2brain/webp"
	"github.com/kovidgoyal/imaging"
	"golang.org/x/image/bmp"
	"golang.org/x/image/webp"

	"github.com/semblance/semblance/edge/media/internal/colour"
	"github.com/semblance/semblance/edge/media/internal/heif"
	"github.com/semblance/semblance/edge/media/internal/tiffscan"
)

// library is a decoder with the functions that those of Go's image packages have.
type library struct {
	config func(io.Reader) (image.Config, error)
	decode func(io.Reader) (image.Image, error)
	// copies is how many pictures' worth of memory it holds while it decodes one.
	copies int
}

func (l library) open(data []byte, shown look) (picture, error) {
	config, err := l.config(bytes.NewReader(data))
	if err != nil {
		return picture{}, err
	}
	// Most are decoded to fewer bytes, and then converted to four.
	pixelSize := 6
	switch config.ColorModel {
	case color.RGBAModel, color.NRGBAModel:
		pixelSize = 4
	case color.RGBA64Model, color.NRGBA64Model:
		pixelSize = 8
	}
	size := image.Pt(config.Width, config.Height)
	decode := func(context.Context) (image.Image, error) { return l.decode(bytes.NewReader(data)) }
	return picture{look: shown, size: size, memory: l.copies * pixelSize * pixelCount(size), decode: decode}, nil
}

func openPNG(data []byte, _ detail) (picture, error) {
	const interlacingAt = 28
	shown, err := pngLook(data)
	if err != nil {
		return picture{}, err
	}
	decoder := library{png.DecodeConfig, png.Decode, 1}
	if len(data) > interlacingAt && data[interlacingAt] != 0 {
		decoder.copies = 2
	}
	return decoder.open(data, shown)
}

func openBMP(data []byte, _ detail) (picture, error) {
	p, err := library{bmp.DecodeConfig, bmp.Decode, 1}.open(data, look{})
	if errors.Is(err, bmp.ErrUnsupported) {
		return picture{}, fmt.Errorf("%w: %w", errors.ErrUnsupported, err)
	}
	return p, err
}

// openGIF puts the first frame in its place on the file's canvas.
func openGIF(data []byte, _ detail) (picture, error) {
	p, err := library{gif.DecodeConfig, gif.Decode, 2}.open(data, look{})
	decodeFrame := p.decode
	p.decode = func(ctx context.Context) (image.Image, error) {
		frame, err := decodeFrame(ctx)
		if err != nil {
			return nil, err
		}
		return imaging.Paste(image.NewNRGBA(image.Rectangle{Max: p.size}), frame, frame.Bounds().Min), nil
	}
	return p, err
}

// openWebP uses x/image, which starts at once, for all but animations, which it cannot read.
func openWebP(data []byte, _ detail) (picture, error) {
	const flagsAt, animated = 20, 2
	shown, err := webpLook(data)
	if err != nil {
		return picture{}, err
	}
	if len(data) > flagsAt && string(data[12:16]) == "VP8X" && data[flagsAt]&animated != 0 {
		return library{webp.DecodeConfig, animatedwebp.Decode, 3}.open(data, shown)
	}
	return library{webp.DecodeConfig, decodeStillWebP, 2}.open(data, shown)
}

func decodeStillWebP(r io.Reader) (image.Image, error) {
	img, err := webp.Decode(r)
	switch img := img.(type) {
	case *image.YCbCr:
		colour.WidenRange(img)
	case *image.NYCbCrA:
		colour.WidenRange(&img.YCbCr)
	}
	return img, err
}

func openTIFF(data []byte, want detail) (picture, error) {
	first, err := tiffscan.First(data)
	if err != nil {
		return picture{}, err
	}
	if len(first.SensorOffsets()) > 0 {
		return openRaw(data, want)
	}
	return openPage(first)
}

func openPage(directory tiffscan.Directory) (picture, error) {
	shown, err := directoryLook(directory)
	if err != nil {
		return picture{}, err
	}
	page, err := directory.Page()
	if err != nil {
		return picture{}, err
	}
	decode := func(context.Context) (image.Image, error) { return page.Decode() }
	return picture{look: shown, size: page.Size, memory: page.Memory(), decode: decode}, nil
}

func openAVIF(data []byte, _ detail) (picture, error) {
	file, err := heif.Read(data)
	if err != nil {
		return picture{}, err
	}
	return library{avif.DecodeConfig, avif.Decode, 4}.open(data, look{file.Turns(), file.Space()})
}

func openHEIC(data []byte, want detail) (picture, error) {
	const bytesPerPixel = 10 // in the embedded decoder, which takes the most
	file, err := heif.Read(data)
	if err != nil {
		return picture{}, err
	}
	return picture{
		look:   look{file.Turns(), file.Space()},
		size:   file.Size(),
		memory: bytesPerPixel * pixelCount(file.Size()),
		decode: func(ctx context.Context) (image.Image, error) { return file.DecodeHEIC(ctx, want.metByThumbnail) },
	}, nil
}
