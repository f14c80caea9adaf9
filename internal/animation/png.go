package animation

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/draw"
	"image/png"
	"io"
	"slices"

	"github.com/semblance/semblance/internal/bounded"
)

const pngSignature = "\x89PNG\r\n\x1a\n"

// pngFrame is the chunks from which a frame's still is made.
type pngFrame struct {
	control []byte
	// format is the end of the file's header, after the size, and palette its PLTE and tRNS chunks.
	format, palette []byte
	pixels          [][]byte
}

func splitPNG(file []byte, yield func(frame) bool) (size image.Point, err error) {
	in := bounded.Reader(file[len(pngSignature):])
	var next pngFrame
	var animated bool
	for len(in) >= 8 {
		length := in.BigEndian(4)
		name := string(in.Bytes(4))
		body := bounded.Reader(in.Bytes(length))
		in.Skip(4) // the checksum
		switch name {
		case "IHDR":
			size = image.Pt(body.BigEndian(4), body.BigEndian(4))
			next.format = body
		case "acTL":
			animated = true
		case "PLTE", "tRNS":
			next.palette = appendChunk(next.palette, name, body)
		case "IDAT":
			if !animated {
				return size, nil
			}
			next.pixels = append(next.pixels, body)
		case "fdAT":
			body.Skip(4) // the sequence number
			next.pixels = append(next.pixels, body)
		case "fcTL", "IEND":
			// Pixels with no control are a still for programs that know no animation.
			stopped := next.control != nil && !yield(next.frame())
			if stopped || name == "IEND" {
				return size, nil
			}
			next.control = body
			next.pixels = nil
		}
	}
	return size, io.ErrUnexpectedEOF
}

func (p pngFrame) frame() frame {
	const blendOver = 1
	fields := bounded.Reader(p.control)
	fields.Skip(4) // the sequence number
	size := bounded.Reader(fields.Bytes(8))
	header := slices.Concat(size, p.format)
	f := frame{op: draw.Src}
	f.area = rectangle(fields.BigEndian(4), fields.BigEndian(4), size.BigEndian(4), size.BigEndian(4))
	delay, unit := fields.BigEndian(2), fields.BigEndian(2)
	if unit == 0 {
		unit = 100
	}
	f.seconds = float64(delay) / float64(unit)
	f.after = min(disposal(fields.BigEndian(1)), restore) // PNG's numbers are the same
	if fields.BigEndian(1) == blendOver {
		f.op = draw.Over
	}
	f.decode = func() (image.Image, error) {
		still := appendChunk([]byte(pngSignature), "IHDR", header)
		still = append(still, p.palette...)
		for _, pixels := range p.pixels {
			still = appendChunk(still, "IDAT", pixels)
		}
		return png.Decode(bytes.NewReader(appendChunk(still, "IEND", nil)))
	}
	return f
}

func appendChunk(file []byte, name string, body []byte) []byte {
	file = binary.BigEndian.AppendUint32(file, uint32(len(body)))
	start := len(file)
	file = append(append(file, name...), body...)
	return binary.BigEndian.AppendUint32(file, crc32.ChecksumIEEE(file[start:]))
}
