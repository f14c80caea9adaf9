package animation

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"image/draw"
	"io"

	"golang.org/x/image/webp"

	"github.com/semblance/semblance/internal/bounded"
)

// The flags of a WebP's extended header.
const (
	webpAnimated = 0x02
	webpHasAlpha = 0x10
)

func splitWebP(file []byte, decode WebPDecoder, yield func(frame) bool) (size image.Point, err error) {
	in := bounded.Reader(file)
	in.Skip(len("RIFF"))
	declared := in.LittleEndian(4)
	in = in.Bytes(declared)
	whole := len(in) == declared
	in.Skip(len("WEBP"))
	if !bytes.HasPrefix(in, []byte("VP8X")) {
		return size, nil
	}
	for len(in) > 0 {
		name := string(in.Bytes(4))
		length := in.LittleEndian(4)
		body := bounded.Reader(in.Bytes(length))
		in.Skip(length % 2)
		switch name {
		case "VP8X":
			if body.LittleEndian(4)&webpAnimated == 0 {
				return size, nil
			}
			size = image.Pt(body.LittleEndian(3)+1, body.LittleEndian(3)+1)
		case "ANMF":
			if !yield(webpFrame(body, decode)) {
				return size, nil
			}
		}
	}
	if !whole {
		return size, io.ErrUnexpectedEOF
	}
	return size, nil
}

func webpFrame(chunk bounded.Reader, decode WebPDecoder) frame {
	const erased, unblended = 1, 2
	x, y := 2*chunk.LittleEndian(3), 2*chunk.LittleEndian(3)
	size := bounded.Reader(chunk.Bytes(6))
	storedSize := size
	f := frame{op: draw.Over}
	f.area = rectangle(x, y, size.LittleEndian(3)+1, size.LittleEndian(3)+1)
	f.seconds = float64(chunk.LittleEndian(3)) / 1000
	flags := chunk.LittleEndian(1)
	if flags&erased != 0 {
		f.after = erase
	}
	if flags&unblended != 0 {
		f.op = draw.Src
	}
	f.decode = func() (image.Image, error) {
		still := webpStill(storedSize, chunk)
		// The pixels declare a size of their own, which is what the decoder allocates.
		config, err := webp.DecodeConfig(bytes.NewReader(still))
		if err != nil {
			return nil, err
		}
		if image.Pt(config.Width, config.Height) != f.area.Size() {
			return nil, errors.New("a frame is not the size that it declares")
		}
		return decode(bytes.NewReader(still))
	}
	return f
}

// webpStill wraps a frame's chunks as a file. Separate transparency needs the extended header.
func webpStill(size, chunks []byte) []byte {
	file := []byte("RIFF....WEBP")
	if bytes.HasPrefix(chunks, []byte("ALPH")) {
		file = binary.LittleEndian.AppendUint32(append(file, "VP8X"...), 10)
		file = binary.LittleEndian.AppendUint32(file, webpHasAlpha)
		file = append(file, size...)
	}
	file = append(file, chunks...)
	binary.LittleEndian.PutUint32(file[4:], uint32(len(file)-8))
	return file
}
