package sound

import "encoding/binary"

// header is the first four bytes of a frame of MPEG-1, 2 or 2.5 layer III, or 0.
type header uint32

// largestFrame is the size of one at 640 kbit/s and 32 kHz.
const largestFrame = 2881

// The values of a header's version.
const (
	mpeg25          = 0
	reservedVersion = 1
	mpeg1           = 3
)

func (h header) version() int      { return int(h >> 19 & 3) }
func (h header) hasChecksum() bool { return h>>16&1 == 0 }
func (h header) bitRateIndex() int { return int(h >> 12 & 15) }
func (h header) rateIndex() int    { return int(h >> 10 & 3) }
func (h header) padding() int      { return int(h >> 9 & 1) }
func (h header) isMono() bool      { return h>>6&3 == 3 }
func (h header) emphasis() int     { return int(h & 3) }

// headerAt returns the header with which b begins, or 0.
func headerAt(b []byte) header {
	const syncAndLayerBits, layer3 = 0xFFE60000, 0xFFE20000
	if len(b) < 4 {
		return 0
	}
	h := header(binary.BigEndian.Uint32(b))
	reserved := h.version() == reservedVersion || h.bitRateIndex() == 15 || h.rateIndex() == 3 || h.emphasis() == 2
	if h&syncAndLayerBits != layer3 || reserved {
		return 0
	}
	return h
}

// layout is what differs between MPEG-1 and the later versions, for lower sample rates.
type layout struct {
	samples int
	// monoSide and stereoSide are the sizes of a frame's side information.
	monoSide, stereoSide int
	// reservoir is how many bytes before a frame its data may begin.
	reservoir int
	kilobits  [15]int
}

var (
	mpeg1Layout = layout{1152, 17, 32, 511, [15]int{0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320}}
	mpeg2Layout = layout{576, 9, 17, 255, [15]int{0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160}}
)

func (h header) layout() *layout {
	if h.version() == mpeg1 {
		return &mpeg1Layout
	}
	return &mpeg2Layout
}

func (h header) samples() int { return h.layout().samples }

func (h header) rate() int {
	rate := [...]int{44100, 48000, 32000}[h.rateIndex()]
	switch h.version() {
	case mpeg1:
		return rate
	case mpeg25:
		return rate / 4
	}
	return rate / 2
}

// free reports a bit rate that the header does not give.
func (h header) free() bool { return h.bitRateIndex() == 0 }

// continues reports whether h can follow other in one stream.
func (h header) continues(other header) bool {
	return h != 0 && h.rate() == other.rate() && h.free() == other.free()
}

// size is the frame's size in bytes, given that of an unpadded frame at a free bit rate.
func (h header) size(free int) int {
	if h.free() {
		return free + h.padding()
	}
	bytesPerSecond := 125 * h.layout().kilobits[h.bitRateIndex()]
	return bytesPerSecond*h.samples()/h.rate() + h.padding()
}

// overhead is the size of what comes before a frame's data.
func (h header) overhead() int {
	size := 4 + h.layout().stereoSide
	if h.isMono() {
		size = 4 + h.layout().monoSide
	}
	if h.hasChecksum() {
		size += 2
	}
	return size
}

// beginsRun reports whether b holds three frames in a row, or fewer and nothing else.
func beginsRun(b []byte, free int) bool {
	first := headerAt(b)
	for range 3 {
		h := headerAt(b)
		if !h.continues(first) {
			return len(b) == 0
		}
		b = b[min(len(b), h.size(free)):]
	}
	return true
}

// freeSize finds the size of the frames at a free bit rate with which b begins, or 0.
func freeSize(b []byte) int {
	h := headerAt(b)
	for size := h.overhead(); size < min(largestFrame, len(b)-1); size++ {
		if headerAt(b[h.size(size):]).continues(h) && beginsRun(b, size) {
			return size
		}
	}
	return 0
}
