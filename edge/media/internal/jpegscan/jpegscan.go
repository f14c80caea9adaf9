// Package jpegscan decodes JPEG (ITU-T T.81) at a reduced size, by reading only the
// lowest frequencies of each block. At an eighth that is the block's mean alone, and
// several times quicker than a full decode.
//
// It is as forgiving as libjpeg: any subsampling, short or padded data, 12-bit samples and
// arithmetic coding are read. Of a progressive file it reads the first scan of each frequency
// that it needs. The later ones only add a low bit or two, and are most of the file.
package jpegscan

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"io"
	"slices"
)

// The classes of Huffman tables and of arithmetic conditioning: for a block's mean, and for the rest.
const (
	dc = 0
	ac = 1
)

// component is one channel of the picture.
type component struct {
	id, table byte
	// sampling is how many of its blocks are in a minimum coded unit.
	sampling image.Point
	// blocks is its size, with the padding of the last units.
	blocks image.Point
	// samples has side×side for each block. It is nil until a scan has held the component.
	samples []byte
	// coefficients gathers the wanted ones of each block, in a progressive file.
	coefficients []int16
	// scanned has a bit for each coefficient that has been read, in zigzag order.
	scanned uint64
}

type decoder struct {
	Frame
	*transform
	quantization [4][64]float32
	huffman      [2][4]*huffmanTable // by class, then number
	conditioning [2][4]byte
	restartEvery int
	isRGB        bool
	bits         bitReader
}

// Decode returns the picture at 1, 2, 4 or 8 eighths of its size. The error is
// [io.ErrUnexpectedEOF] for a file that is cut off, and wraps [errors.ErrUnsupported] for one that
// is not [Frame.Reducible]. The caller limits the size, by [ReadFrame].
func Decode(data []byte, eighths int) (image.Image, error) {
	frame, err := ReadFrame(data)
	if err != nil {
		return nil, err
	}
	if !frame.Reducible() {
		return nil, fmt.Errorf("this kind of JPEG: %w", errors.ErrUnsupported)
	}
	d := &decoder{
		Frame:        frame,
		transform:    newTransform(eighths, frame.precision),
		conditioning: [2][4]byte{dc: {0x10, 0x10, 0x10, 0x10}, ac: {5, 5, 5, 5}},
		isRGB:        frame.Channels() == 3 && frame.components[0].id == 'R' && frame.components[2].id == 'B',
	}
	for {
		marker, body, after := nextSegment(data)
		data = after
		switch marker {
		case noMarker, markerEnd:
			// Some writers leave the last marker out, which harms a sequential file not at all.
			if !d.complete() || marker == noMarker && d.Progressive {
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
	return !slices.ContainsFunc(d.components, func(c component) bool { return c.scanned&1 == 0 })
}

func (d *decoder) readTables(marker byte, body []byte) error {
	switch {
	case marker == markerRestartEvery && len(body) >= 2:
		d.restartEvery = int(binary.BigEndian.Uint16(body))
	case marker == markerAdobe && len(body) >= 12 && bytes.HasPrefix(body, []byte("Adobe")):
		d.isRGB = body[11] == 0
	case marker == markerConditioning:
		for ; len(body) >= 2; body = body[2:] {
			d.conditioning[body[0]>>4&1][body[0]&3] = body[1]
		}
	case marker == markerHuffman:
		return d.readHuffmanTables(body)
	case marker == markerQuantization:
		return d.readQuantization(body)
	}
	return nil
}

func (d *decoder) readHuffmanTables(body []byte) (err error) {
	for len(body) > 0 && err == nil {
		class, number := body[0]>>4&1, body[0]&3
		d.huffman[class][number], body, err = readHuffman(body[1:], class == ac)
	}
	return err
}

func (d *decoder) readQuantization(body []byte) error {
	for len(body) > 0 {
		table := &d.quantization[body[0]&3]
		size := 1 + int(body[0]>>4&1) // of each step, in bytes
		body = body[1:]
		if len(body) < len(table)*size {
			return malformed("quantization table")
		}
		for k := range table {
			table[k] = float32(body[0])
			if size == 2 {
				table[k] = float32(binary.BigEndian.Uint16(body))
			}
			body = body[size:]
		}
	}
	return nil
}
