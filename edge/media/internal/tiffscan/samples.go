package tiffscan

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
)

// The values of the sample format tag.
const (
	unsigned = 1
	signed   = 2
	floating = 3
)

// The values of the predictor tag.
const (
	fromLeft       = 2
	floatsFromLeft = 3
)

func (p *Page) checkSamples() error {
	wholeBytes := slices.Contains([]int{8, 16, 32, 64}, p.depth)
	known := wholeBytes || p.depth < 32 && p.predictor != fromLeft
	if p.sampleFormat == floating {
		known = wholeBytes && p.depth > 8
	}
	for channel := range p.channels {
		known = known && p.numberAt(tagDepth, channel, p.depth) == p.depth
	}
	if !known || p.predictor == floatsFromLeft && p.sampleFormat != floating {
		return needsConverting(fmt.Sprintf("its samples have %d bits in format %d", p.depth, p.sampleFormat))
	}
	return nil
}

// rowReader gives the rows of one piece after another. Whatever their depth, samples come out
// from 0 to 65,535, with those of a pixel together.
type rowReader struct {
	*Page
	inputs        []io.Reader // one for each plane
	stored, spare []byte      // a row of one plane
	samples       []uint16
}

func (p *Page) newRowReader() *rowReader {
	rowSize := ceilDiv(p.pieceSize.X*p.channels/p.planes*p.depth, 8)
	return &rowReader{
		Page:    p,
		inputs:  make([]io.Reader, p.planes),
		stored:  make([]byte, rowSize),
		spare:   make([]byte, rowSize),
		samples: make([]uint16, p.pieceSize.X*p.channels),
	}
}

// begin moves a plane on to one of the file's pieces.
func (r *rowReader) begin(plane, piece, rows int) error {
	data, err := r.pieceData(piece)
	if err != nil {
		return err
	}
	r.inputs[plane], err = r.decompress(data, rows, r.inputs[plane])
	return err
}

// next returns a row, which the next call overwrites.
func (r *rowReader) next() ([]uint16, error) {
	for plane, input := range r.inputs {
		_, err := io.ReadFull(input, r.stored)
		if errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
		if err != nil {
			return nil, err
		}
		order := r.byteOrder()
		switch r.predictor {
		case fromLeft:
			addLeft(r.stored, r.depth/8, r.channels/r.planes, r.littleEndian)
		case floatsFromLeft:
			addLeft(r.stored, 1, r.channels/r.planes, false)
			r.gatherFloats()
			order = binary.BigEndian
		}
		r.unpack(r.samples[plane:], order)
	}
	return r.samples, nil
}

// addLeft turns differences from the pixel on the left back into samples of size bytes.
func addLeft(row []byte, size, channels int, littleEndian bool) {
	pixel := size * channels
	if size == 1 {
		for i := pixel; i < len(row); i++ {
			row[i] += row[i-pixel]
		}
		return
	}
	lowest, step := size-1, -1
	if littleEndian {
		lowest, step = 0, 1
	}
	for sample := pixel; sample < len(row); sample += size {
		carry := 0
		for i := range size {
			at := sample + lowest + i*step
			sum := int(row[at]) + int(row[at-pixel]) + carry
			row[at] = byte(sum)
			carry = sum >> 8
		}
	}
}

// gatherFloats undoes the order of the predictor for floats, which puts the highest byte of
// every sample first, then the second byte of every sample, and so on.
func (r *rowReader) gatherFloats() {
	size := r.depth / 8
	count := len(r.stored) / size
	for i := range r.stored {
		r.spare[i] = r.stored[i%size*count+i/size]
	}
	r.stored, r.spare = r.spare, r.stored
}

// unpack spreads the stored row of one plane over dst.
func (r *rowReader) unpack(dst []uint16, order binary.ByteOrder) {
	count := len(r.samples) / r.planes
	switch {
	case r.sampleFormat == floating:
		for i := range count {
			if value := floatAt(r.stored[i*r.depth/8:], r.depth, order); value > 0 { // and so not NaN
				dst[i*r.planes] = uint16(min(value, 1)*math.MaxUint16 + 0.5)
			} else {
				dst[i*r.planes] = 0
			}
		}
	case r.depth == 8:
		for i, b := range r.stored {
			dst[i*r.planes] = uint16(b) * 0x101
		}
	case r.depth%8 == 0:
		size := r.depth / 8
		high, low := 0, 1
		if r.littleEndian {
			high, low = size-1, size-2
		}
		for i := range count {
			dst[i*r.planes] = uint16(r.stored[i*size+high])<<8 | uint16(r.stored[i*size+low])
		}
	default:
		r.unpackBits(dst, count)
	}
	if r.sampleFormat == signed && r.photometric != cieLab {
		for i := range count {
			dst[i*r.planes] ^= 0x8000
		}
	}
}

// unpackBits reads samples that do not fill whole bytes.
func (r *rowReader) unpackBits(dst []uint16, count int) {
	largest := uint64(1)<<r.depth - 1
	scale := (math.MaxUint16<<32 + largest - 1) / largest
	var window uint64
	var held int
	stored := r.stored
	for i := range count {
		for held < r.depth {
			window = window<<8 | uint64(stored[0])
			stored = stored[1:]
			held += 8
		}
		held -= r.depth
		dst[i*r.planes] = uint16(window >> held & largest * scale >> 32)
	}
}

func floatAt(b []byte, depth int, order binary.ByteOrder) float64 {
	switch depth {
	case 64:
		return math.Float64frombits(order.Uint64(b))
	case 32:
		return float64(math.Float32frombits(order.Uint32(b)))
	}
	// A half has a float's fields, but its exponent's bias is smaller by 112.
	half := uint32(order.Uint16(b))
	return float64(math.Float32frombits(half&0x8000<<16|half&0x7fff<<13)) * 0x1p112
}
