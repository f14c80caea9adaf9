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
	{0x5a1d, 1, 129}, {0x2586, 2, 14}, {0x1114, 3, 16}, {0x080b, 4, 18}, {0x03d8, 5, 20},
	{0x01da, 6, 23}, {0x00e5, 7, 25}, {0x006f, 8, 28}, {0x0036, 9, 30}, {0x001a, 10, 33},
	{0x000d, 11, 35}, {0x0006, 12, 9}, {0x0003, 13, 10}, {0x0001, 13, 12}, {0x5a7f, 15, 143},
	{0x3f25, 16, 36}, {0x2cf2, 17, 38}, {0x207c, 18, 39}, {0x17b9, 19, 40}, {0x1182, 20, 42},
	{0x0cef, 21, 43}, {0x09a1, 22, 45}, {0x072f, 23, 46}, {0x055c, 24, 48}, {0x0406, 25, 49},
	{0x0303, 26, 51}, {0x0240, 27, 52}, {0x01b1, 28, 54}, {0x0144, 29, 56}, {0x00f5, 30, 57},
	{0x00b7, 31, 59}, {0x008a, 32, 60}, {0x0068, 33, 62}, {0x004e, 34, 63}, {0x003b, 35, 32},
	{0x002c, 9, 33}, {0x5ae1, 37, 165}, {0x484c, 38, 64}, {0x3a0d, 39, 65}, {0x2ef1, 40, 67},
	{0x261f, 41, 68}, {0x1f33, 42, 69}, {0x19a8, 43, 70}, {0x1518, 44, 72}, {0x1177, 45, 73},
	{0x0e74, 46, 74}, {0x0bfb, 47, 75}, {0x09f8, 48, 77}, {0x0861, 49, 78}, {0x0706, 50, 79},
	{0x05cd, 51, 48}, {0x04de, 52, 50}, {0x040f, 53, 50}, {0x0363, 54, 51}, {0x02d4, 55, 52},
	{0x025c, 56, 53}, {0x01f8, 57, 54}, {0x01a4, 58, 55}, {0x0160, 59, 56}, {0x0125, 60, 57},
	{0x00f6, 61, 58}, {0x00cb, 62, 59}, {0x00ab, 63, 61}, {0x008f, 32, 61}, {0x5b12, 65, 193},
	{0x4d04, 66, 80}, {0x412c, 67, 81}, {0x37d8, 68, 82}, {0x2fe8, 69, 83}, {0x293c, 70, 84},
	{0x2379, 71, 86}, {0x1edf, 72, 87}, {0x1aa9, 73, 87}, {0x174e, 74, 72}, {0x1424, 75, 72},
	{0x119c, 76, 74}, {0x0f6b, 77, 74}, {0x0d51, 78, 75}, {0x0bb6, 79, 77}, {0x0a40, 48, 77},
	{0x5832, 81, 208}, {0x4d1c, 82, 88}, {0x438e, 83, 89}, {0x3bdd, 84, 90}, {0x34ee, 85, 91},
	{0x2eae, 86, 92}, {0x299a, 87, 93}, {0x2516, 71, 86}, {0x5570, 89, 216}, {0x4ca9, 90, 95},
	{0x44d9, 91, 96}, {0x3e22, 92, 97}, {0x3824, 93, 99}, {0x32b4, 94, 99}, {0x2e17, 86, 93},
	{0x56a8, 96, 223}, {0x4f46, 97, 101}, {0x47e5, 98, 102}, {0x41cf, 99, 103}, {0x3c3d, 100, 104},
	{0x375e, 93, 99}, {0x5231, 102, 105}, {0x4c0f, 103, 106}, {0x4639, 104, 107}, {0x415e, 99, 103},
	{0x5627, 106, 233}, {0x50e7, 107, 108}, {0x4b85, 103, 109}, {0x5597, 109, 110}, {0x504f, 107, 111},
	{0x5a10, 111, 238}, {0x5522, 109, 112}, {0x59eb, 111, 240}, {0x5a1d, 113, 113},
}

// arithmeticCoder is the decoder of annex D, with the models of annex F. A bin holds its
// state, and its likely symbol in the highest bit.
type arithmeticCoder struct {
	*scan
	interval, code uint32
	dcBins, acBins [4][256]uint8
}

// The places of bins, from tables F.4 and F.5.
const (
	dcMagnitudeBins     = 20
	lowACMagnitudeBins  = 189
	highACMagnitudeBins = 217
	// lowerBitsBin is how far the bin for a value's lower bits lies past that for its highest.
	lowerBitsBin = 14
)

func (a *arithmeticCoder) restart() {
	*a = arithmeticCoder{scan: a.scan, interval: 1 << 16, code: uint32(a.bits.peek(0) >> 48)}
	a.bits.at = 16
}

// decide reads one yes or no, and updates the bin's estimate.
func (a *arithmeticCoder) decide(bin *uint8) bool {
	const smallestInterval = 1 << 15
	e := estimates[*bin&127]
	likely := *bin & 128
	rare := uint32(e.rare)
	a.interval -= rare
	// When the likely symbol's share is the smaller, the two change places.
	isRare := a.interval < rare
	if a.code >= a.interval {
		a.code -= a.interval
		a.interval = rare
		isRare = !isRare
	} else if a.interval >= smallestInterval {
		return likely != 0
	}
	*bin = likely ^ e.afterLikely
	if isRare {
		*bin = likely ^ e.afterRare
	}
	for a.interval < smallestInterval {
		a.interval <<= 1
		a.code = a.code<<1 | uint32(a.bits.peek(a.bits.at)>>63)
		a.bits.at++
	}
	return isRare == (likely == 0)
}

// magnitude reads the rest of a value whose highest bit is at least top, less one.
func (a *arithmeticCoder) magnitude(bins []uint8, top int32) (highest, value int32) {
	for top < 1<<14 && a.decide(&bins[0]) {
		top <<= 1
		bins = bins[1:]
	}
	value = top
	for bit := top >> 1; bit > 0; bit >>= 1 {
		if a.decide(&bins[lowerBitsBin]) {
			value |= bit
		}
	}
	return top, value
}

// readRest uses three bins for each coefficient: whether the block ends before it, whether it is
// not zero, and whether it is large.
func (a *arithmeticCoder) readRest(c *channel, b *block, _ int) {
	bins := a.acBins[c.acTable][:]
	for k := max(a.first, 1); k <= a.last; k++ {
		if a.decide(&bins[3*k-3]) {
			return
		}
		for !a.decide(&bins[3*k-2]) {
			k++
			if k > a.last {
				return
			}
		}
		sign := uint8(evenOdds)
		negative := a.decide(&sign)
		b[k] = a.acMagnitude(c, k)
		if negative {
			b[k] = -b[k]
		}
	}
}

func (a *arithmeticCoder) acMagnitude(c *channel, k int) int32 {
	bins := a.acBins[c.acTable][:]
	for small := range int32(2) {
		if !a.decide(&bins[3*k-1]) {
			return small + 1
		}
	}
	large := bins[lowACMagnitudeBins:]
	if k > int(a.conditioning[ac][c.acTable]) {
		large = bins[highACMagnitudeBins:]
	}
	_, value := a.magnitude(large, 2)
	return value + 1
}

// readMean chooses its bins by whether the last difference was none, small or large, and by its sign.
func (a *arithmeticCoder) readMean(c *channel) int32 {
	const afterNone, afterSmall, afterLarge = 0, 4, 12
	bins := a.dcBins[c.dcTable][:]
	if !a.decide(&bins[c.context]) {
		c.context = afterNone
		return 0
	}
	negative := 0
	if a.decide(&bins[c.context+1]) {
		negative = 1
	}
	var highest, value int32
	if a.decide(&bins[c.context+2+negative]) {
		highest, value = a.magnitude(bins[dcMagnitudeBins:], 1)
	}
	bounds := a.conditioning[dc][c.dcTable]
	switch {
	case highest < 1<<(bounds&15)>>1:
		c.context = afterNone
	case highest > 1<<(bounds>>4)>>1:
		c.context = afterLarge + 4*negative
	default:
		c.context = afterSmall + 4*negative
	}
	return (value + 1) * int32(1-2*negative)
}
