package jpegscan

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"io"
	"iter"
	"slices"
	"sync"
)

// Each segment of a file begins with 0xff and one of these.
const (
	markerTemporary    = 0x01
	markerBaseline     = 0xc0 // the first of the kinds of frame
	markerHuffman      = 0xc4
	markerExtension    = 0xc8
	markerConditioning = 0xcc
	markerRestart      = 0xd0 // the first of eight
	markerStart        = 0xd8
	markerEnd          = 0xd9
	markerScan         = 0xda
	markerQuantization = 0xdb
	markerRestartEvery = 0xdd
	markerAdobe        = 0xee
	markerJPEGLS       = 0xf7

	noMarker = 0
)

func isRestart(marker byte) bool { return marker&^7 == markerRestart }

func isFrame(marker byte) bool {
	isOther := marker == markerHuffman || marker == markerConditioning || marker == markerExtension
	return marker&^15 == markerBaseline && !isOther
}

func malformed(what string) error { return errors.New("the JPEG has a bad " + what) }

// nextMarker returns the next marker, or noMarker, and what comes before and after it.
func nextMarker(data []byte) (before []byte, marker byte, after []byte) {
	for at := 0; ; at++ {
		skipped := bytes.IndexByte(data[at:], 0xff)
		at += skipped
		if skipped < 0 || at+1 >= len(data) {
			return data, noMarker, nil
		}
		// A zero after 0xff makes it data, and another 0xff makes it padding.
		if next := data[at+1]; next != 0 && next != 0xff {
			return data[:at], next, data[at+2:]
		}
	}
}

// nextSegment returns the next marker that has a body, or markerEnd, or noMarker if data is cut off.
func nextSegment(data []byte) (marker byte, body, after []byte) {
	for {
		_, marker, data = nextMarker(data)
		switch {
		case marker == markerEnd:
			return marker, nil, data
		case isRestart(marker), marker == markerStart, marker == markerTemporary:
		case len(data) < 2 || int(binary.BigEndian.Uint16(data)) > len(data):
			return noMarker, nil, nil
		default:
			size := max(2, int(binary.BigEndian.Uint16(data)))
			return marker, data[2:size], data[size:]
		}
	}
}

// Headers yields the marker and body of each segment before the first scan.
func Headers(data []byte) iter.Seq2[byte, []byte] {
	return func(yield func(byte, []byte) bool) {
		for {
			marker, body, after := nextSegment(data)
			if marker == noMarker || marker == markerEnd || marker == markerScan || !yield(marker, body) {
				return
			}
			data = after
		}
	}
}

// Frame is what a JPEG's header says of the picture.
type Frame struct {
	Size        image.Point
	Progressive bool

	arithmetic bool
	// ordinary is false for the lossless and hierarchical kinds.
	ordinary   bool
	precision  int
	components []component
	// unit is the largest sampling factors, which are the size in blocks of a minimum coded unit.
	unit image.Point
}

// Channels is 1 for grey, 3 for colour and 4 for CMYK.
func (f Frame) Channels() int { return len(f.components) }

// Reducible reports whether [Decode] reads pictures of this kind.
func (f Frame) Reducible() bool {
	return f.ordinary && (f.Channels() == 1 || f.Channels() == 3) && (f.precision == 8 || f.precision == 12)
}

// ReadFrame reads the header, and allocates nothing for the pixels.
func ReadFrame(data []byte) (Frame, error) {
	for marker, body := range Headers(data) {
		if isFrame(marker) {
			return readFrame(marker, body)
		}
		if marker == markerJPEGLS {
			return Frame{}, fmt.Errorf("JPEG-LS: %w", errors.ErrUnsupported)
		}
	}
	return Frame{}, io.ErrUnexpectedEOF
}

// Begins reports whether data begins with a JPEG that [Decode] reads. It forgives nothing between
// the segments, so that bytes which happen to look like a first marker are not taken for one.
func Begins(data []byte) (Frame, bool) {
	const mostSegments = 300
	data, ok := bytes.CutPrefix(data, []byte{0xff, markerStart})
	for range mostSegments {
		if !ok || len(data) < 4 || data[0] != 0xff || data[1] < markerBaseline || data[1] == markerScan {
			break
		}
		size := 2 + int(binary.BigEndian.Uint16(data[2:]))
		if size < 4 || size > len(data) {
			break
		}
		if isFrame(data[1]) {
			frame, err := readFrame(data[1], data[4:size])
			return frame, err == nil && frame.Reducible()
		}
		data = data[size:]
	}
	return Frame{}, false
}

func readFrame(marker byte, body []byte) (Frame, error) {
	const progressive, arithmetic = 2, 8
	if len(body) < 9 || len(body) != 6+3*int(body[5]) {
		return Frame{}, malformed("frame header")
	}
	f := Frame{
		Size:        image.Pt(int(binary.BigEndian.Uint16(body[3:])), int(binary.BigEndian.Uint16(body[1:]))),
		Progressive: marker&3 == progressive,
		arithmetic:  marker&arithmetic != 0,
		ordinary:    marker&7 <= progressive,
		precision:   int(body[0]),
	}
	for fields := range slices.Chunk(body[6:], 3) {
		c := component{id: fields[0], sampling: image.Pt(int(fields[1]>>4), int(fields[1]&15)), table: fields[2] & 3}
		if !c.sampling.In(image.Rect(1, 1, 5, 5)) || f.Size.X == 0 || f.Size.Y == 0 {
			return Frame{}, malformed("frame header")
		}
		f.components = append(f.components, c)
		f.unit = image.Pt(max(f.unit.X, c.sampling.X), max(f.unit.Y, c.sampling.Y))
	}
	return f, nil
}

// WithHuffmanTables gives the standard tables to a file that has none. A frame of motion JPEG,
// which is what a webcam saves, leaves them out.
func WithHuffmanTables(data []byte) []byte {
	for marker := range Headers(data) {
		if marker == markerHuffman {
			return data
		}
	}
	return slices.Concat([]byte{0xff, markerStart}, standardTables(), bytes.TrimPrefix(data, []byte{0xff, markerStart}))
}

// standardTables is a segment with the tables of T.81's annex K, which Go's encoder always writes.
var standardTables = sync.OnceValue(func() (segments []byte) {
	var file bytes.Buffer
	_ = jpeg.Encode(&file, image.NewRGBA(image.Rect(0, 0, 1, 1)), nil) // a buffer takes every write
	for marker, body := range Headers(file.Bytes()) {
		if marker == markerHuffman {
			segments = binary.BigEndian.AppendUint16(append(segments, 0xff, marker), uint16(2+len(body)))
			segments = append(segments, body...)
		}
	}
	return segments
})
