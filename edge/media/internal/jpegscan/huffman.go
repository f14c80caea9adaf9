package jpegscan

import (
	"errors"
	"fmt"
)

// quickBits is the length of the codes that one look-up finds.
const quickBits = 11

// code is what a run of bits begins with.
type code struct {
	// length is that of the code and its value together, and size that of the value.
	length, size uint8
	// advance is how many coefficients it accounts for: 64 ends the block.
	advance uint8
	_       uint8
}

type huffmanTable struct {
	quick [1 << quickBits]code
	// long holds every 16 bits from firstLong on.
	long      []code
	firstLong int
}

func readHuffman(b []byte, ac bool) (t *huffmanTable, rest []byte, err error) {
	if len(b) < 16 {
		return nil, nil, malformed("Huffman table")
	}
	t, rest = new(huffmanTable), b[16:]
	next := 0 // the next code, as the high bits of sixteen
	for i, count := range b[:16] {
		length, span := i+1, 1<<(15-i)
		if len(rest) < int(count) || next+int(count)*span > 1<<16 {
			return nil, nil, malformed("Huffman table")
		}
		for _, symbol := range rest[:count] {
			c := code{length: uint8(length) + symbol&15, size: symbol & 15, advance: symbol>>4 + 1}
			if ac && c.size == 0 && symbol != 0xf0 {
				c.advance = 64
			}
			for at := next; length <= quickBits && at < next+span; at += 1 << (16 - quickBits) {
				t.quick[at>>(16-quickBits)], t.firstLong = c, next+span
			}
			for n := 0; length > quickBits && n < span; n++ {
				t.long = append(t.long, c)
			}
			next += span
		}
		rest = rest[count:]
	}
	return t, rest, nil
}

func (t *huffmanTable) find(bits uint64) code {
	if c := t.quick[bits>>(64-quickBits)]; c.length != 0 {
		return c
	}
	if i := int(bits>>48) - t.firstLong; i < len(t.long) {
		return t.long[i]
	}
	return code{length: 16, advance: 64} // no code: the block ends, as in libjpeg
}

func (c code) value(bits uint64) int32 {
	v := int32(bits>>((64-c.length)&63)) & (1<<(c.size&15) - 1)
	if v < 1<<(c.size&15)>>1 {
		v += 1 - 1<<(c.size&15)
	}
	return v
}

type huffman struct{ *decoder }

func newHuffman(d *decoder, channels []channel) (entropy, error) {
	for _, c := range channels {
		if d.huffman[0][c.dc] == nil || !d.Progressive && d.huffman[1][c.ac] == nil {
			return nil, fmt.Errorf("a JPEG with no Huffman table: %w", errors.ErrUnsupported)
		}
	}
	return huffman{d}, nil
}

func (huffman) restart() {}

func (h huffman) read(c *channel, b *block, wanted int) {
	r, ac := &h.bits, h.huffman[1][c.ac]
	bits := r.peek(r.at)
	first := h.huffman[0][c.dc].find(bits)
	b[0] = first.value(bits)
	at, k := r.at+int(first.length), 0
	if h.Progressive {
		k = 63
	}
	for k < wanted {
		bits = r.peek(at)
		next := ac.find(bits)
		if at, k = at+int(next.length), k+int(next.advance); k < len(b) && next.size > 0 {
			b[k] = next.value(bits)
		}
	}
	// The rest is only stepped over, which is most of the work: several codes to a load.
	for k < 63 {
		bits = r.peek(at)
		for spent := at + 57 - 16; at <= spent && k < 63; {
			next := ac.find(bits)
			bits, at, k = bits<<(next.length&63), at+int(next.length), k+int(next.advance)
		}
	}
	r.at = at
}
