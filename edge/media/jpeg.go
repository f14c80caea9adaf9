package media

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"

	"github.com/kovidgoyal/imaging/jpeg"

	"github.com/semblance/semblance/edge/media/internal/jpegscan"
)

// jpegStart is the marker with which a JPEG begins.
const jpegStart = "\xff\xd8"

func openJPEG(data []byte, want detail) (picture, error) {
	frame, err := jpegscan.ReadFrame(data)
	if err != nil {
		return picture{}, err
	}
	eighths := 8
	for eighths > 1 && want.metBy(frame.Size, float64(eighths/2)/8) {
		eighths /= 2
	}
	// A small progressive file is quick enough whole, and its stored signatures were made so.
	if frame.Progressive && eighths > 2 && want == signatureDetail || !frame.Reducible() {
		eighths = 8
	}
	bytesPerPixel := 4 + frame.Channels()
	if frame.Progressive {
		bytesPerPixel += 4 * frame.Channels() // the coefficients
	}
	return picture{
		look:   jpegLook(data),
		size:   frame.Size,
		memory: len(data) + bytesPerPixel*pixelCount(frame.Size)*eighths*eighths/64,
		decode: func(context.Context) (image.Image, error) { return decodeJPEG(data, eighths) },
	}, nil
}

// decodeJPEG reads a picture at a reduced size with jpegscan, and at its full size with the library.
// What the library refuses and browsers show is left to jpegscan too.
func decodeJPEG(data []byte, eighths int) (image.Image, error) {
	data = jpegscan.WithHuffmanTables(data)
	if eighths < 8 {
		return jpegscan.Decode(data, eighths)
	}
	img, refusal := jpeg.Decode(bytes.NewReader(data))
	if refusal == nil {
		return img, nil
	}
	img, err := jpegscan.Decode(data, eighths)
	if !errors.Is(err, errors.ErrUnsupported) {
		return img, err
	}
	if _, ok := errors.AsType[jpeg.UnsupportedError](refusal); ok {
		return nil, fmt.Errorf("%w: %w", errors.ErrUnsupported, refusal)
	}
	return nil, refusal
}
