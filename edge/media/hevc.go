package media

import "bytes"

// A HEIC file with no nclx property leaves its range and matrix to the video stream, whose
// decoder does not pass them on. They are far inside the sequence parameter set (H.265, 7.3.2.2).

// golomb reads bits, and zeros once it runs out.
type golomb struct {
	data []byte
	at   int
}

func (g *golomb) bits(n int) (value int) {
	for ; n > 0; n, g.at = n-1, g.at+1 {
		if value <<= 1; g.at < 8*len(g.data) {
			value |= int(g.data[g.at/8] >> (7 - g.at%8) & 1)
		}
	}
	return value
}

func (g *golomb) flag() bool { return g.bits(1) == 1 }

// number reads some exponential Golomb codes, and returns the last, capped so that it can count a loop.
func (g *golomb) number(count int) (value int) {
	for range count {
		zeros := 0
		for zeros < 31 && !g.flag() {
			zeros++
		}
		value = min(1<<zeros-1+g.bits(zeros), 64)
	}
	return value
}

// parameterSet finds the sequence parameter set in an hvcC property.
func parameterSet(hvcC numbers) *golomb {
	const header, sequenceParameters = 22, 33
	hvcC.next(header)
	for range hvcC.next(1) {
		for kind, count := hvcC.next(1)&63, hvcC.next(2); count > 0 && len(hvcC) > 0; count-- {
			size := min(hvcC.next(2), len(hvcC))
			if kind == sequenceParameters {
				return &golomb{bytes.ReplaceAll(hvcC[:size], []byte{0, 0, 3}, []byte{0, 0}), 16}
			}
			hvcC = hvcC[size:]
		}
	}
	return new(golomb)
}

// videoSignal returns the matrix, by H.273's numbers, and the range of an HEVC stream.
func videoSignal(hvcC []byte) (matrix uint8, fullRange bool) {
	g := parameterSet(hvcC)
	layers := g.bits(8) >> 1 & 7
	g.skipProfile(layers)
	if g.number(2) == 3 { // the set's ID, and the chroma format
		g.bits(1)
	}
	if g.number(2); g.flag() { // the size, and a window on it
		g.number(4)
	}
	orderBits := g.number(3) + 4 // after the bit depths
	if g.flag() {
		g.number(3 * layers)
	}
	g.number(3 + 6) // buffering, and block sizes
	if scaled := g.flag(); scaled && g.flag() {
		g.skipScalingLists()
	}
	if g.bits(2); g.flag() { // PCM
		g.bits(8)
		g.number(2)
		g.bits(1)
	}
	if g.skipReferenceSets(); g.flag() {
		g.bits(g.number(1) * (orderBits + 1))
	}
	if g.bits(2); !g.flag() {
		return 0, false // no usability information
	}
	if g.flag() && g.bits(8) == 255 { // the aspect ratio
		g.bits(32)
	}
	if g.flag() { // overscan
		g.bits(1)
	}
	if !g.flag() {
		return 0, false
	}
	if fullRange = g.bits(4)&1 == 1; g.flag() {
		matrix = uint8(g.bits(24))
	}
	return matrix, fullRange
}

func (g *golomb) skipProfile(layers int) {
	g.at += 96
	if layers == 0 {
		return
	}
	present := g.bits(16)
	for i := range layers {
		g.at += 88*(present>>(15-2*i)&1) + 8*(present>>(14-2*i)&1)
	}
}

func (g *golomb) skipScalingLists() {
	for size, lists := range [4]int{6, 6, 6, 2} {
		for range lists {
			if g.flag() {
				g.number(min(64, 16<<(2*size)) + size/2)
			} else {
				g.number(1)
			}
		}
	}
}

func (g *golomb) skipReferenceSets() {
	pictures := 0
	for set := range g.number(1) {
		if set == 0 || !g.flag() {
			pictures = g.number(1) + g.number(1)
			for range pictures {
				g.number(1)
				g.bits(1)
			}
			continue
		}
		g.bits(1)
		g.number(1)
		candidates := pictures + 1
		for pictures = 0; candidates > 0; candidates-- {
			if used := g.flag(); used || g.flag() {
				pictures++
			}
		}
	}
}
