package jpegscan

// estimate is one state of the probability estimator, from table D.3 of T.81.
type estimate struct {
	rare uint16
	// The next states after the likely and the rare symbol. 128 swaps which is likely.
	afterLikely, afterRare uint8
}

// evenOdds is a last state that never changes, for signs.
const evenOdds = 113

var estimates = [evenOdds + 1]estimate{
	{0x5a1d, 1, 129}, {0x2586, 2, 14}, {0x1114, 3, 16}, {0x080b, 4, 18}, {0x03d8, 5, 20}, {0x01da, 6, 23},
	{0x00e5, 7, 25}, {0x006f, 8, 28}, {0x0036, 9, 30}, {0x001a, 10, 33}, {0x000d, 11, 35}, {0x0006, 12, 9},
	{0x0003, 13, 10}, {0x0001, 13, 12}, {0x5a7f, 15, 143}, {0x3f25, 16, 36}, {0x2cf2, 17, 38}, {0x207c, 18, 39},
	{0x17b9, 19, 40}, {0x1182, 20, 42}, {0x0cef, 21, 43}, {0x09a1, 22, 45}, {0x072f, 23, 46}, {0x055c, 24, 48},
	{0x0406, 25, 49}, {0x0303, 26, 51}, {0x0240, 27, 52}, {0x01b1, 28, 54}, {0x0144, 29, 56}, {0x00f5, 30, 57},
	{0x00b7, 31, 59}, {0x008a, 32, 60}, {0x0068, 33, 62}, {0x004e, 34, 63}, {0x003b, 35, 32}, {0x002c, 9, 33},
	{0x5ae1, 37, 165}, {0x484c, 38, 64}, {0x3a0d, 39, 65}, {0x2ef1, 40, 67}, {0x261f, 41, 68}, {0x1f33, 42, 69},
	{0x19a8, 43, 70}, {0x1518, 44, 72}, {0x1177, 45, 73}, {0x0e74, 46, 74}, {0x0bfb, 47, 75}, {0x09f8, 48, 77},
	{0x0861, 49, 78}, {0x0706, 50, 79}, {0x05cd, 51, 48}, {0x04de, 52, 50}, {0x040f, 53, 50}, {0x0363, 54, 51},
	{0x02d4, 55, 52}, {0x025c, 56, 53}, {0x01f8, 57, 54}, {0x01a4, 58, 55}, {0x0160, 59, 56}, {0x0125, 60, 57},
	{0x00f6, 61, 58}, {0x00cb, 62, 59}, {0x00ab, 63, 61}, {0x008f, 32, 61}, {0x5b12, 65, 193}, {0x4d04, 66, 80},
	{0x412c, 67, 81}, {0x37d8, 68, 82}, {0x2fe8, 69, 83}, {0x293c, 70, 84}, {0x2379, 71, 86}, {0x1edf, 72, 87},
	{0x1aa9, 73, 87}, {0x174e, 74, 72}, {0x1424, 75, 72}, {0x119c, 76, 74}, {0x0f6b, 77, 74}, {0x0d51, 78, 75},
	{0x0bb6, 79, 77}, {0x0a40, 48, 77}, {0x5832, 81, 208}, {0x4d1c, 82, 88}, {0x438e, 83, 89}, {0x3bdd, 84, 90},
	{0x34ee, 85, 91}, {0x2eae, 86, 92}, {0x299a, 87, 93}, {0x2516, 71, 86}, {0x5570, 89, 216}, {0x4ca9, 90, 95},
	{0x44d9, 91, 96}, {0x3e22, 92, 97}, {0x3824, 93, 99}, {0x32b4, 94, 99}, {0x2e17, 86, 93}, {0x56a8, 96, 223},
	{0x4f46, 97, 101}, {0x47e5, 98, 102}, {0x41cf, 99, 103}, {0x3c3d, 100, 104}, {0x375e, 93, 99}, {0x5231, 102, 105},
	{0x4c0f, 103, 106}, {0x4639, 104, 107}, {0x415e, 99, 103}, {0x5627, 106, 233}, {0x50e7, 107, 108}, {0x4b85, 103, 109},
	{0x5597, 109, 110}, {0x504f, 107, 111}, {0x5a10, 111, 238}, {0x5522, 109, 112}, {0x59eb, 111, 240}, {0x5a1d, 113, 113},
}

// arithmetic is the decoder of annex D, with the models of annex F. A bin holds its
// state, and its likely symbol in the highest bit.
type arithmetic struct {
	*decoder
	interval, code uint32
	dcBins, acBins [4][256]uint8
}

func (a *arithmetic) restart() {
	*a = arithmetic{decoder: a.decoder, interval: 1 << 16, code: uint32(a.bits.peek(0) >> 48)}
	a.bits.at = 16
}

func (a *arithmetic) decide(bin *uint8) bool {
	e, likely := estimates[*bin&127], *bin&128
	rare := uint32(e.rare)
	a.interval -= rare
	// When the likely symbol's share is the smaller, the two change places.
	isRare := a.interval < rare
	if a.code >= a.interval {
		a.code, a.interval, isRare = a.code-a.interval, rare, !isRare
	} else if a.interval >= 1<<15 {
		return likely != 0
	}
	if *bin = likely ^ e.afterLikely; isRare {
		*bin = likely ^ e.afterRare
	}
	for ; a.interval < 1<<15; a.bits.at++ {
		a.interval, a.code = a.interval<<1, a.code<<1|uint32(a.bits.peek(a.bits.at)>>63)
	}
	return isRare == (likely == 0)
}

// magnitude reads the rest of a value whose highest bit is at least top, less one.
func (a *arithmetic) magnitude(bins []uint8, top int32) (highest, value int32) {
	for top < 1<<14 && a.decide(&bins[0]) {
		top, bins = top<<1, bins[1:]
	}
	value = top
	for bit := top >> 1; bit > 0; bit >>= 1 {
		if a.decide(&bins[14]) {
			value |= bit
		}
	}
	return top, value
}

func (a *arithmetic) read(c *channel, b *block, _ int) {
	b[0] = a.difference(c)
	bins := a.acBins[c.ac][:]
	for k := 1; k < 64 && !a.Progressive && !a.decide(&bins[3*k-3]); k++ {
		for !a.decide(&bins[3*k-2]) {
			if k++; k == 64 {
				return
			}
		}
		sign := uint8(evenOdds)
		negative, value := a.decide(&sign), int32(0)
		if a.decide(&bins[3*k-1]) {
			if value = 1; a.decide(&bins[3*k-1]) {
				large := bins[189:]
				if k > int(a.conditioning[1][c.ac]) {
					large = bins[217:]
				}
				_, value = a.magnitude(large, 2)
			}
		}
		if b[k] = value + 1; negative {
			b[k] = -b[k]
		}
	}
}

func (a *arithmetic) difference(c *channel) int32 {
	bins, negative := a.dcBins[c.dc][:], 0
	if !a.decide(&bins[c.context]) {
		c.context = 0
		return 0
	}
	if a.decide(&bins[c.context+1]) {
		negative = 1
	}
	var highest, value int32
	if a.decide(&bins[c.context+2+negative]) {
		highest, value = a.magnitude(bins[20:], 1)
	}
	switch bounds := a.conditioning[0][c.dc]; {
	case highest < 1<<(bounds&15)>>1:
		c.context = 0
	case highest > 1<<(bounds>>4)>>1:
		c.context = 12 + 4*negative
	default:
		c.context = 4 + 4*negative
	}
	return (value + 1) * int32(1-2*negative)
}
