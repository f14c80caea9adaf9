package jpegscan

const (
	// quickBits is the length of the codes that one look-up finds, and longestCode that of any.
	quickBits   = 11
	longestCode = 16
	// endOfBlock is an advance that leaves no coefficient.
	endOfBlock = 64
)

// code is what a run of bits begins with.
type code struct {
	// length is that of the code and its value together, and size that of the value.
	length, size uint8
	// advance is how many coefficients it accounts for.
	advance uint8
	// runBits follow a code that ends a block of a progressive scan, and count more that end too.
	runBits uint8
}

// codeOf reads a symbol: a count of zeros, and the size of the value after them.
func codeOf(symbol byte, length int, isAC bool) code {
	const sixteenZeros = 0xf0
	zeros, size := symbol>>4, symbol&15
	if isAC && size == 0 && symbol != sixteenZeros {
		return code{length: uint8(length), advance: endOfBlock, runBits: zeros}
	}
	return code{length: uint8(length) + size, size: size, advance: zeros + 1}
}

// value returns the signed number that ends the code.
func (c code) value(bits uint64) int32 {
	v := int32(bits>>((64-c.length)&63)) & (1<<(c.size&15) - 1)
	if v < 1<<(c.size&15)>>1 {
		v += 1 - 1<<(c.size&15)
	}
	return v
}

type huffmanTable struct {
	quick [1 << quickBits]code
	// long holds every 16 bits from firstLong on.
	long      []code
	firstLong int
}

// readHuffman reads how many codes there are of each length, and then their symbols.
func readHuffman(body []byte, isAC bool) (t *huffmanTable, rest []byte, err error) {
	if len(body) < longestCode {
		return nil, nil, malformed("Huffman table")
	}
	t = new(huffmanTable)
	rest = body[longestCode:]
	next := 0 // the next code, as the high bits of sixteen
	for i, count := range body[:longestCode] {
		length := i + 1
		span := 1 << (longestCode - length)
		if len(rest) < int(count) || next+int(count)*span > 1<<longestCode {
			return nil, nil, malformed("Huffman table")
		}
		for _, symbol := range rest[:count] {
			t.add(codeOf(symbol, length, isAC), next, span)
			next += span
		}
		rest = rest[count:]
	}
	return t, rest, nil
}

// add gives a code to a span of the values that 16 bits can have.
func (t *huffmanTable) add(c code, first, span int) {
	const quickSpan = 1 << (longestCode - quickBits)
	if span < quickSpan {
		for range span {
			t.long = append(t.long, c)
		}
		return
	}
	for at := first; at < first+span; at += quickSpan {
		t.quick[at/quickSpan] = c
	}
	t.firstLong = first + span
}

func (t *huffmanTable) find(bits uint64) code {
	if c := t.quick[bits>>(64-quickBits)]; c.length != 0 {
		return c
	}
	if i := int(bits>>(64-longestCode)) - t.firstLong; i < len(t.long) {
		return t.long[i]
	}
	return code{length: longestCode, advance: endOfBlock} // no code: the block ends, as in libjpeg
}

type huffmanCoder struct {
	*scan
	// emptyBlocks is how many of the next have nothing in this scan's band.
	emptyBlocks int
}

func (h *huffmanCoder) restart() { h.emptyBlocks = 0 }

func (h *huffmanCoder) readMean(c *channel) int32 {
	r := &h.bits
	bits := r.peek(r.at)
	next := h.huffman[dc][c.dcTable].find(bits)
	r.at += int(next.length)
	return next.value(bits)
}

func (h *huffmanCoder) readRest(c *channel, b *block, wanted int) {
	if h.emptyBlocks > 0 {
		h.emptyBlocks--
		return
	}
	r := &h.bits
	table := h.huffman[ac][c.acTable]
	at, last := r.at, h.last
	k := max(h.first-1, 0) // the last coefficient that has been read
	var next code
	for k < min(wanted, last) {
		bits := r.peek(at)
		next = table.find(bits)
		at += int(next.length)
		k += int(next.advance)
		if k < len(b) && next.size > 0 {
			b[k] = next.value(bits)
		}
	}
	// The rest is only stepped over, which is most of the work: several codes to a load.
	for k < last {
		bits := r.peek(at)
		for spent := at + peekedBits - longestCode; at <= spent && k < last; {
			next = table.find(bits)
			bits <<= next.length & 63
			at += int(next.length)
			k += int(next.advance)
		}
	}
	if next.runBits > 0 && h.Progressive {
		h.emptyBlocks = 1<<next.runBits - 1 + int(r.peek(at)>>(64-next.runBits))
		at += int(next.runBits)
	}
	r.at = at
}
