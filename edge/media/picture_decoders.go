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

func openAVIF(data []byte, want detail) (picture, error) {
	const bytesPerPixel = 50
	return openHEIF(data, want, bytesPerPixel, func(heif.File) (image.Image, error) {
		// The decoder goes by the size in the stream, which need not be the one in the description.
		config, err := avif.DecodeConfig(bytes.NewReader(data))
		if err != nil {
			return nil, err
		}
		if err := checkSize(image.Pt(config.Width, config.Height)); err != nil {
			return nil, err
		}
		return avif.Decode(bytes.NewReader(data))
	})
}

func openHEIC(data []byte, want detail) (picture, error) {
	const bytesPerPixel = 20
	return openHEIF(data, want, bytesPerPixel, heif.File.DecodeHEIC)
}

// openHEIF prefers ffmpeg for a large picture. The embedded decoders are WASM, which takes several
// times as long, and many bytes for each pixel.
func openHEIF(
	data []byte, want detail, bytesPerPixel int, decode func(heif.File) (image.Image, error),
) (picture, error) {
	const largePixels, ffmpegBytesPerPixel = 1_500_000, 8
	file, err := heif.Read(data)
	if err != nil {
		return picture{}, err
	}
	embedded := picture{
		look:   look{file.Turns(), file.Space()},
		size:   file.Size(),
		memory: bytesPerPixel * pixelCount(file.Size()),
		decode: func(context.Context) (image.Image, error) { return decode(file) },
	}
	if pixelCount(file.Size()) < largePixels {
		return embedded, nil
	}
	quick := embedded
	quick.fallback = &embedded
	quick.memory = ffmpegBytesPerPixel * pixelCount(file.Size())
	quick.decode = func(ctx context.Context) (image.Image, error) {
		return file.DecodeByFFmpeg(ctx, want.metByThumbnail)
	}
	return quick, nil
}
