package animation

import (
	"bytes"
	"fmt"
	"image"
	"image/draw"
	"image/gif"
	"io"
	"slices"

	"github.com/semblance/semblance/internal/bounded"
)

// The bytes that begin the blocks of a GIF.
const (
	gifExtension = 0x21
	gifControl   = 0xf9 // the extension that times the next frame
	gifImage     = 0x2c
)

// errNoTrailer is returned for a GIF that just stops. Some writers end a whole file so, and a
// frame that is cut off fails when it is decoded.
var errNoTrailer = fmt.Errorf("the GIF has no trailer: %w", io.ErrUnexpectedEOF)

func splitGIF(file []byte, yield func(frame) bool) (size image.Point, err error) {
	in := bounded.Reader(file)
	in.Skip(len("GIF89a"))
	size = image.Pt(in.LittleEndian(2), in.LittleEndian(2))
	flags := in.LittleEndian(1)
	in.Skip(2 + paletteSize(flags))
	header := file[:len(file)-len(in)]

	var control []byte
	for len(in) > 0 {
		start := in
		switch in.LittleEndian(1) {
		case gifExtension:
			label := in.LittleEndian(1)
			skipData(&in)
			if label == gifControl {
				control = start[:len(start)-len(in)]
			}
		case gifImage:
			area := rectangle(in.LittleEndian(2), in.LittleEndian(2), in.LittleEndian(2), in.LittleEndian(2))
			in.Skip(paletteSize(in.LittleEndian(1)) + 1)
			skipData(&in)
			if !yield(gifFrame(area, header, control, start[:len(start)-len(in)])) {
				return size, nil
			}
			control = nil
		case 0: // stray padding
		default: // the trailer, or whatever stands for it
			return size, nil
		}
	}
	return size, errNoTrailer
}

func paletteSize(flags int) int {
	const present, sizeBits = 0x80, 7
	if flags&present == 0 {
		return 0
	}
	return 3 * 2 << (flags & sizeBits)
}

// skipData passes a run of blocks that each begin with their size.
func skipData(in *bounded.Reader) {
	for size := in.LittleEndian(1); size > 0; size = in.LittleEndian(1) {
		in.Skip(size)
	}
}

func gifFrame(area image.Rectangle, header, control, pixels []byte) frame {
	fields := bounded.Reader(control)
	fields.Skip(3)
	f := frame{area: area, op: draw.Over}
	switch fields.LittleEndian(1) >> 2 & 7 {
	case gif.DisposalBackground:
		f.after = erase
	case gif.DisposalPrevious:
		f.after = restore
	}
	f.seconds = float64(fields.LittleEndian(2)) / 100
	f.decode = func() (image.Image, error) {
		return gif.Decode(bytes.NewReader(slices.Concat(header, control, pixels)))
	}
	return f
}
