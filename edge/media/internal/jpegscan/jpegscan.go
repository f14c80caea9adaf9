// Package jpegscan decodes JPEG (ITU-T T.81) at a reduced size, by reading only the
// lowest frequencies of each block. At an eighth that is the block's mean alone, and
// several times quicker than a full decode.
//
// It is as forgiving as libjpeg: any subsampling, short or padded data, 12-bit samples
// and arithmetic coding are read. Of a progressive file it reads only the means.
package jpegscan

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"io"
	"iter"
	"slices"
)

const (
	markerHuffman      = 0xc4
	markerConditioning = 0xcc
	markerEnd          = 0xd9
	markerScan         = 0xda
	markerQuantization = 0xdb
	markerRestartEvery = 0xdd
	markerAdobe        = 0xee
)

func isRestart(marker byte) bool { return marker&0xf8 == 0xd0 }

func isFrame(marker byte) bool {
	return marker&0xf0 == 0xc0 && marker != markerHuffman && marker != markerConditioning && marker != 0xc8
}

func malformed(what string) error { return errors.New("the JPEG has a bad " + what) }

// nextMarker returns the next marker, and what comes before and after it. It is 0 if there is none.
func nextMarker(data []byte) (before []byte, marker byte, after []byte) {
	for at := 0; ; at++ {
		skipped := bytes.IndexByte(data[at:], 0xff)
		if at += skipped; skipped < 0 || at+1 >= len(data) {
			return data, 0, nil
		}
		if marker = data[at+1]; marker != 0 && marker != 0xff {
			return data[:at], marker, data[at+2:]
		}
	}
}

// nextSegment returns the next marker that has a body, or markerEnd, or 0 if data is cut off.
func nextSegment(data []byte) (marker byte, body, after []byte) {
	for {
		switch _, marker, data = nextMarker(data); {
		case marker == markerEnd:
			return marker, nil, data
		case isRestart(marker) || marker == 0xd8 || marker == 1:
		case len(data) < 2 || int(binary.BigEndian.Uint16(data)) > len(data):
			return 0, nil, nil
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
			if data = after; marker == 0 || marker == markerEnd || marker == markerScan || !yield(marker, body) {
				return
			}
		}
	}
}

// Frame is what a JPEG's header says of the picture.
type Frame struct {
	Width, Height int
	Progressive   bool

	marker     byte
	precision  int
	components []component
	// The largest sampling factors, which give the size of a minimum coded unit.
	across, down int
}

type component struct {
	id, table    byte
	across, down int
	samples      []byte
	stride       int
	seen         bool
}

// ReadFrame reads the header, and allocates nothing for the pixels.
func ReadFrame(data []byte) (Frame, error) {
	for marker, body := range Headers(data) {
		if isFrame(marker) {
			return readFrame(marker, body)
		}
	}
	return Frame{}, io.ErrUnexpectedEOF
}

func readFrame(marker byte, b []byte) (Frame, error) {
	if len(b) < 9 || len(b) != 6+3*int(b[5]) {
		return Frame{}, malformed("frame header")
	}
	f := Frame{marker: marker, Progressive: marker&3 == 2, precision: int(b[0])}
	f.Height, f.Width = int(binary.BigEndian.Uint16(b[1:])), int(binary.BigEndian.Uint16(b[3:]))
	for b = b[6:]; len(b) > 0; b = b[3:] {
		c := component{id: b[0], across: int(b[1] >> 4), down: int(b[1] & 15), table: b[2] & 3}
		if min(c.across, c.down) < 1 || max(c.across, c.down) > 4 || f.Width*f.Height == 0 {
			return Frame{}, malformed("frame header")
		}
		f.components, f.across, f.down = append(f.components, c), max(f.across, c.across), max(f.down, c.down)
	}
	return f, nil
}

type decoder struct {
	Frame
	side         int // of a block, in the result
	quantization [4][64]float32
	huffman      [2][4]*huffmanTable
	conditioning [2][4]byte
	restartEvery int
	isRGB        bool
	bits         bitReader
}

// Decode returns the picture at 1, 2, 4 or 8 eighths of its size. The error is
// [io.ErrUnexpectedEOF] for a file that is cut off, and wraps [errors.ErrUnsupported] for
// four-channel, lossless and hierarchical ones. The caller limits the size, by [ReadFrame].
func Decode(data []byte, eighths int) (image.Image, error) {
	frame, err := ReadFrame(data)
	if err != nil {
		return nil, err
	}
	if n := len(frame.components); n != 1 && n != 3 || frame.marker&7 > 2 || frame.precision != 8 && frame.precision != 12 || frame.Progressive && eighths > 1 {
		return nil, fmt.Errorf("this kind of JPEG: %w", errors.ErrUnsupported)
	}
	d := &decoder{Frame: frame, side: eighths, conditioning: [2][4]byte{{0x10, 0x10, 0x10, 0x10}, {5, 5, 5, 5}}}
	d.isRGB = len(d.components) == 3 && d.components[0].id == 'R' && d.components[2].id == 'B'
	for {
		var body []byte
		var marker byte
		switch marker, body, data = nextSegment(data); marker {
		case 0, markerEnd:
			// Some writers leave the last marker out, which harms a sequential file not at all.
			if !d.complete() || marker == 0 && d.Progressive {
				return nil, io.ErrUnexpectedEOF
			}
			return d.picture(), nil
		case markerScan:
			data, err = d.scan(body, data)
		default:
			err = d.readTables(marker, body)
		}
		if err != nil {
			return nil, err
		}
	}
}

func (d *decoder) complete() bool {
	return !slices.ContainsFunc(d.components, func(c component) bool { return !c.seen })
}

func (d *decoder) readTables(marker byte, b []byte) (err error) {
	switch {
	case marker == markerRestartEvery && len(b) >= 2:
		d.restartEvery = int(binary.BigEndian.Uint16(b))
	case marker == markerAdobe && len(b) >= 12 && bytes.HasPrefix(b, []byte("Adobe")):
		d.isRGB = b[11] == 0
	case marker == markerConditioning:
		for ; len(b) >= 2; b = b[2:] {
			d.conditioning[b[0]>>4&1][b[0]&3] = b[1]
		}
	case marker == markerHuffman:
		for len(b) > 0 && err == nil {
			class, slot := b[0]>>4&1, b[0]&3
			d.huffman[class][slot], b, err = readHuffman(b[1:], class == 1)
		}
	case marker == markerQuantization:
		for len(b) > 0 {
			table, width := &d.quantization[b[0]&3], 1+int(b[0]>>4&1)
			if b = b[1:]; len(b) < 64*width {
				return malformed("quantization table")
			}
			for k := range table {
				table[k], b = float32(int(b[0])*256*(width-1)+int(b[width-1])), b[width:]
			}
		}
	}
	return err
}
