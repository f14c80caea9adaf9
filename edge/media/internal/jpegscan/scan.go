package jpegscan

import (
	"bytes"
	"encoding/binary"
	"image"
	"io"
	"slices"
)

// block is coefficients in zigzag order, with space for a damaged run past the end.
type block [64 + 16]int32

// channel is one component's state within a scan.
type channel struct {
	*component
	dcTable, acTable byte
	// unit is how many of its blocks are in each unit of this scan.
	unit         image.Point
	previousMean int32
	context      int
}

// entropy is a Huffman or arithmetic decoder.
type entropy interface {
	restart()
	// readMean returns the difference of a block's mean from that of the last.
	readMean(c *channel) int32
	// readRest reads the block's other coefficients in the scan's band. It need set none past wanted.
	readRest(c *channel, b *block, wanted int)
}

// scan is one pass over some components.
type scan struct {
	*decoder
	channels []channel
	coder    entropy
	// It holds the coefficients from first to last, without their lowest shift bits.
	first, last, shift int
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// scan decodes one scan, and returns what follows it.
func (d *decoder) scan(header, data []byte) ([]byte, error) {
	if len(header) < 6 || len(header) != 4+2*int(header[0]) {
		return nil, malformed("scan header")
	}
	s := &scan{decoder: d, last: 63}
	selectors, band := header[1:len(header)-3], header[len(header)-3:]
	if d.Progressive {
		s.first, s.last, s.shift = int(band[0]), int(band[1]), int(band[2]&15)
		if refines := band[2]>>4 != 0; refines || s.first > d.wanted {
			return data, nil
		}
	}
	if s.first > s.last || s.last > 63 {
		return nil, malformed("scan header")
	}
	for selector := range slices.Chunk(selectors, 2) {
		if err := s.addChannel(selector[0], selector[1]); err != nil {
			return nil, err
		}
	}
	s.coder = &arithmeticCoder{scan: s}
	if !d.arithmetic {
		s.coder = &huffmanCoder{scan: s}
	}
	return s.decodeUnits(data)
}

// addChannel gives a component its samples, grey until they are read. Each coefficient is read
// once, which bounds the work that a file can ask for.
func (s *scan) addChannel(id, tables byte) error {
	band := ^uint64(0) >> (63 - s.last) >> s.first << s.first
	i := slices.IndexFunc(s.components, func(c component) bool { return c.id == id && c.scanned&band == 0 })
	if i < 0 {
		return malformed("scan header")
	}
	c := channel{component: &s.components[i], dcTable: tables >> 4 & 3, acTable: tables & 3}
	lacksTable := s.first == 0 && s.huffman[dc][c.dcTable] == nil || s.last > 0 && s.huffman[ac][c.acTable] == nil
	if lacksTable && !s.arithmetic {
		return malformed("choice of Huffman table")
	}
	c.unit = c.sampling
	c.scanned |= band
	if c.samples == nil {
		c.blocks = image.Pt(ceilDiv(s.Size.X, 8*s.unit.X)*c.sampling.X, ceilDiv(s.Size.Y, 8*s.unit.Y)*c.sampling.Y)
		c.samples = bytes.Repeat([]byte{128}, c.blocks.X*c.blocks.Y*s.side*s.side)
		if s.Progressive {
			c.coefficients = make([]int16, c.blocks.X*c.blocks.Y*(s.wanted+1))
		}
	}
	s.channels = append(s.channels, c)
	return nil
}

// decodeUnits reads the coded data, one restart interval at a time, and returns what follows it.
func (s *scan) decodeUnits(data []byte) ([]byte, error) {
	columns, rows := ceilDiv(s.Size.X, 8*s.unit.X), ceilDiv(s.Size.Y, 8*s.unit.Y)
	if len(s.channels) == 1 { // whose units are single blocks
		c := &s.channels[0]
		c.unit = image.Pt(1, 1)
		columns, rows = ceilDiv(s.Size.X*c.sampling.X, 8*s.unit.X), ceilDiv(s.Size.Y*c.sampling.Y, 8*s.unit.Y)
	}
	units := columns * rows
	interval := s.restartEvery
	if interval == 0 {
		interval = units
	}
	for start := 0; start < units; start += interval {
		coded, marker, after := nextMarker(data)
		s.restart(coded)
		end := min(start+interval, units)
		// An arithmetic coder leaves its last zeros out; a Huffman coder that runs dry is short.
		ranDry := false
		for unit := start; unit < end && !ranDry; unit++ {
			s.decodeUnit(unit%columns, unit/columns)
			ranDry = !s.arithmetic && s.bits.at > 8*s.bits.size
		}
		if marker == noMarker && (ranDry || end < units || s.arithmetic) {
			return nil, io.ErrUnexpectedEOF
		}
		if !isRestart(marker) {
			return data[len(coded):], nil
		}
		data = after
	}
	return data, nil
}

func (s *scan) restart(coded []byte) {
	s.bits.load(coded)
	s.coder.restart()
	for i := range s.channels {
		s.channels[i].previousMean = 0
		s.channels[i].context = 0
	}
}

func (s *scan) decodeUnit(column, row int) {
	for i := range s.channels {
		c := &s.channels[i]
		for y := row * c.unit.Y; y < (row+1)*c.unit.Y; y++ {
			for x := column * c.unit.X; x < (column+1)*c.unit.X; x++ {
				s.decodeBlock(c, x, y)
			}
		}
	}
}

func (s *scan) decodeBlock(c *channel, x, y int) {
	clear(s.block[:s.wanted+1])
	if s.first == 0 {
		c.previousMean += s.coder.readMean(c)
		s.block[0] = c.previousMean
	}
	if s.last > 0 {
		s.coder.readRest(c, &s.block, s.wanted)
	}
	if !s.Progressive {
		s.invertBlock(c.component, x, y)
		return
	}
	gathered := c.coefficients[(y*c.blocks.X+x)*(s.wanted+1):]
	for k := s.first; k <= min(s.last, s.wanted); k++ {
		gathered[k] = int16(s.block[k] << s.shift)
		// The bits that a later scan would add lie away from zero, and half of them are a fair guess.
		if k > 0 && s.shift > 0 {
			gathered[k] += int16(min(max(s.block[k], -1), 1) << s.shift / 2)
		}
	}
}

// bitReader reads coded data with its stuffing taken out, and zeros past its end.
type bitReader struct {
	data []byte
	size int // in bytes
	at   int // in bits
}

func (r *bitReader) load(coded []byte) {
	r.at = 0
	r.data = slices.Grow(r.data[:0], len(coded)+8)
	for {
		i := bytes.IndexByte(coded, 0xff)
		if i < 0 || i+2 > len(coded) {
			break
		}
		r.data = append(r.data, coded[:i+1]...)
		coded = coded[i+2:]
	}
	r.data = append(r.data, coded...)
	r.size = len(r.data)
	r.data = binary.BigEndian.AppendUint64(r.data, 0)
}

// peekedBits is the fewest bits that peek returns.
const peekedBits = 57

// peek returns the bits from a place, the first one highest.
func (r *bitReader) peek(at int) uint64 {
	return binary.BigEndian.Uint64(r.data[min(at>>3, r.size):]) << (at & 7)
}
