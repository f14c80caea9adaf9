package media

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/semblance/semblance/edge/media/internal/ffmpeg"
)

// lookOfUnsupported reads the tags of a file whose pixels are left to ffmpeg.
func lookOfUnsupported(data []byte, f *format) look {
	if f == &tiffFormat {
		shown, _ := tiffLook(data) // opening the file has checked its tags
		return shown
	}
	if bytes.HasPrefix(data, []byte(jpegStart)) {
		return jpegLook(data)
	}
	return look{}
}

// withStill probes a picture, and passes it to use while there is memory for ffmpeg to decode it.
// Its size is not known before then, so it is tried as an ordinary one, and then as the largest.
func withStill(ctx context.Context, path string, f *format, use func(ffmpeg.Input, *ffmpeg.Stream) error) (err error) {
	const ordinaryPixels, bytesPerPixel = 1 << 24, 12
	for _, limit := range []int{ordinaryPixels, maxPixels} {
		input := ffmpeg.Input{Path: path, Demuxer: f.demuxer, Options: []string{"-max_pixels", strconv.Itoa(limit)}}
		if f.demuxer == "image2" { // which would otherwise take the name for a pattern of others
			input.Options = append(input.Options, "-pattern_type", "none")
		}
		err = pixelMemory.spend(ctx, bytesPerPixel*limit, func() error {
			header, err := ffmpeg.Probe(ctx, input)
			if err != nil {
				return err
			}
			if len(header.Streams) == 0 {
				return errors.New("it holds no picture")
			}
			// An icon has a stream for each size.
			largest := slices.MaxFunc(header.Streams, func(a, b ffmpeg.Stream) int { return a.Width - b.Width })
			return use(input, &largest)
		})
		if !ffmpeg.HasTooManyPixels(err) {
			break
		}
	}
	switch {
	case err == nil:
		return nil
	case ffmpeg.HasTooManyPixels(err):
		return fmt.Errorf("it declares too many pixels; the limit is %d", maxPixels)
	case ffmpeg.LacksDecoder(err):
		return f.unreadable()
	case errors.Is(err, ffmpeg.ErrNotInstalled):
		return fmt.Errorf("it is %s, and %w", f.name, err)
	case f.open != nil && f.needs != "":
		return fmt.Errorf("%w (%w)", f.unreadable(), err)
	}
	return fmt.Errorf("cannot decode %s: %w", f.name, err)
}

func sizeFromFFmpeg(ctx context.Context, path string, f *format) (size image.Point, err error) {
	err = withStill(ctx, path, f, func(input ffmpeg.Input, stream *ffmpeg.Stream) error {
		size = stream.UprightSize()
		if size.X > 0 {
			return nil
		}
		// ffprobe counts it no failure that it cannot decode a picture, but ffmpeg says why.
		img, _, err := decodeStill(ctx, input, stream)
		if err == nil {
			size = img.Bounds().Size()
		}
		return err
	})
	return size, err
}

func (e *Extractor) pictureFromFFmpeg(
	ctx context.Context, path string, f *format, shown look, want detail,
) (img *image.NRGBA, err error) {
	err = withStill(ctx, path, f, func(input ffmpeg.Input, stream *ffmpeg.Stream) error {
		stored, profile, err := decodeStill(ctx, input, stream)
		if err != nil {
			return err
		}
		if f.open == nil {
			shown.space.ICC = profile
			shown.space.Codes = stream.HDR()
		}
		img = e.show(stored, shown, want.side)
		return nil
	})
	return img, err
}

// decodeStill has ffmpeg write an uncompressed PNG, since that carries the ICC profile too.
func decodeStill(ctx context.Context, input ffmpeg.Input, s *ffmpeg.Stream) (img image.Image, icc []byte, err error) {
	const longestHeader = 1 << 20
	input.Options = slices.Concat(input.Options, []string{"-nofind_stream_info", "-noautorotate"})
	filters := "format=rgba"
	if s.Codec == "exr" || s.Codec == "hdr" { // which hold light itself
		filters = "format=rgba64le,lutrgb=r='gammaval(1/2.2)':g='gammaval(1/2.2)':b='gammaval(1/2.2)',format=rgba"
	}
	output := []string{"-map", fmt.Sprint("0:", s.Index), "-vf", filters}
	output = append(output, strings.Fields("-xerror -frames:v 1 -c:v png -compression_level 0 -f image2pipe -")...)
	err = ffmpeg.Decode(ctx, input, output, func(r io.Reader) error {
		in := bufio.NewReaderSize(r, longestHeader)
		header, _ := in.Peek(longestHeader) // decoding reports any error
		if len(header) == 0 {
			return errors.New("ffmpeg finds no picture in it")
		}
		shown, _ := pngLook(header) // a profile past the limit is ignored
		icc = shown.space.ICC
		img, err = png.Decode(in)
		if err != nil {
			return err
		}
		_, err = io.Copy(io.Discard, in)
		return err
	})
	return img, icc, err
}
