package media

import (
	"bytes"
	"errors"
	"image"

	"github.com/kovidgoyal/imaging/jpeg"

	"github.com/semblance/semblance/edge/media/internal/jpegscan"
)

// enoughPixels is four for each that the features are computed from.
const enoughPixels = 96_000

// decodeJPEG reads a large picture at a reduced size, and any other with the library.
// What the library refuses and browsers show is left to jpegscan too.
func decodeJPEG(data []byte) (image.Image, error) {
	frame, err := jpegscan.ReadFrame(data)
	if err == nil {
		err = checkSize(frame.Width, frame.Height)
	}
	if err != nil {
		return nil, err
	}
	eighths := 8
	for eighths > 1 && frame.Width*frame.Height*eighths*eighths/256 >= enoughPixels {
		eighths /= 2
	}
	if eighths == 1 || eighths < 8 && !frame.Progressive {
		if img, err := jpegscan.Decode(data, eighths); !errors.Is(err, errors.ErrUnsupported) {
			return img, err
		}
	}
	img, refusal := jpeg.Decode(bytes.NewReader(data))
	if refusal == nil {
		return img, nil
	}
	if frame.Progressive {
		eighths = 1
	}
	if img, err = jpegscan.Decode(data, eighths); errors.Is(err, errors.ErrUnsupported) {
		err = refusal
	}
	return img, err
}
