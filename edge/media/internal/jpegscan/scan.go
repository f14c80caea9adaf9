package jpegscan

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"io"
	"slices"
)

// block is coefficients in zigzag order, with room for a damaged run past the end.
type block [64 + 16]int32

// channel is one component's state within a scan.
type channel struct {
	*component
	dc, ac       byte // table numbers
	across, down int  // blocks in each unit
	previous     int32
	context      int
}

// entropy is a Huffman or arithmetic decoder.
type entropy interface {
	restart()
	// read sets b[0] to the difference from the last block's mean, and b[k] for k up to wanted.
	read(c *channel, b *block, wanted int)
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// scan decodes one scan, and returns what follows it.
func (d *decoder) scan(header, data []byte) ([]byte, error) {
	if len(header) < 6 || len(header) != 4+2*int(header[0]) {
		return nil, malformed("scan header")
	}
	first, approximation := header[len(header)-3], header[len(header)-1]
	if !d.Progressive {
		approximation = 0
	} else if first != 0 || approximation>>4 != 0 {
		return data, nil
	}
	channels, err := d.channels(header[1 : len(header)-3])
	if err != nil {
		return nil, err
	}
	var coder entropy = &arithmetic{decoder: d}
	if d.marker&8 == 0 {
		if coder, err = newHuffman(d, channels); err != nil {
			return nil, err
		}
	}
	columns, rows := ceilDiv(d.Width, 8*d.across), ceilDiv(d.Height, 8*d.down)
	if c := &channels[0]; len(channels) == 1 {
		columns, rows = ceilDiv(d.Width*c.across, 8*d.across), ceilDiv(d.Height*c.down, 8*d.down)
		c.across, c.down = 1, 1
	}
	t := newTransform(d.side, d.precision)
	every, marker := cmp.Or(d.restartEvery, columns*rows), byte(0xd0)
	for start := 0; start < columns*rows && isRestart(marker); start += every {
		var coded, after []byte
		coded, marker, after = nextMarker(data)
		if data = data[len(coded):]; isRestart(marker) {
			data = after
		}
		d.bits.load(coded)
		coder.restart()
		for i := range channels {
			channels[i].previous, channels[i].context = 0, 0
		}
		// An arithmetic coder leaves its last zeros out; a Huffman coder that runs dry is short.
		end, dry := min(start+every, columns*rows), false
		for unit := start; unit < end && !dry; unit++ {
			d.unit(coder, channels, t, unit%columns, unit/columns, approximation&15)
			dry = d.marker&8 == 0 && d.bits.at > 8*d.bits.size
		}
		if marker == 0 && (dry || end < columns*rows || d.marker&8 != 0) {
			return nil, io.ErrUnexpectedEOF
		}
	}
	return data, nil
}

// channels gives each component its samples, grey until they are read. A component is
// read once, which bounds the work that a file can ask for.
func (d *decoder) channels(selectors []byte) (channels []channel, err error) {
	for ; len(selectors) > 0; selectors = selectors[2:] {
		i := slices.IndexFunc(d.components, func(c component) bool { return c.id == selectors[0] && !c.seen })
		if i < 0 {
			return nil, malformed("scan header")
		}
		c := &d.components[i]
		c.seen, c.stride = true, ceilDiv(d.Width, 8*d.across)*c.across*d.side
		c.samples = bytes.Repeat([]byte{128}, c.stride*ceilDiv(d.Height, 8*d.down)*c.down*d.side)
		channels = append(channels, channel{component: c, dc: selectors[1] >> 4 & 3, ac: selectors[1] & 3, across: c.across, down: c.down})
	}
	return channels, nil
}

func (d *decoder) unit(coder entropy, channels []channel, t *transform, column, row int, shift byte) {
	for i := range channels {
		c := &channels[i]
		for y := row * c.down; y < (row+1)*c.down; y++ {
			for x := column * c.across; x < (column+1)*c.across; x++ {
				clear(t.block[:t.wanted+1])
				coder.read(c, &t.block, t.wanted)
				c.previous += t.block[0]
				t.block[0] = c.previous << shift
				t.invert(c.samples[(y*c.stride+x)*d.side:], c.stride, &d.quantization[c.table])
			}
		}
	}
}

// bitReader reads coded data with its stuffing taken out, and zeros past its end.
type bitReader struct {
	data     []byte
	size, at int // in bytes, and in bits
}

func (r *bitReader) load(coded []byte) {
	r.data, r.at = slices.Grow(r.data[:0], len(coded)+8), 0
	for {
		i := bytes.IndexByte(coded, 0xff)
		if i < 0 || i+2 > len(coded) {
			break
		}
		r.data, coded = append(r.data, coded[:i+1]...), coded[i+2:]
	}
	r.size = len(r.data) + len(coded)
	r.data = append(append(r.data, coded...), 0, 0, 0, 0, 0, 0, 0, 0)
}

// peek returns at least 57 bits from a place, the first one highest.
func (r *bitReader) peek(at int) uint64 {
	return binary.BigEndian.Uint64(r.data[min(at>>3, r.size):]) << (at & 7)
}
