package sound

import "encoding/binary"

// header is the first four bytes of a frame of MPEG-1, 2 or 2.5 layer III, or 0.
type header uint32

const (
	noChecksum  header = 1 << 16
	bitRateBits header = 15 << 12
	topBitRate  header = 14 << 12
	paddingBit  header = 1 << 9

	// largestFrame is that of 640 kbit/s at 32 kHz.
	largestFrame = 2881
)

func headerAt(b []byte) header {
	if len(b) < 4 {
		return 0
	}
	h := header(binary.BigEndian.Uint32(b))
	if h&0xFFE60000 != 0xFFE20000 || h>>19&3 == 1 || h&bitRateBits > topBitRate || h>>10&3 == 3 || h&3 == 2 {
		return 0
	}
	return h
}

// mpeg2 is 1 for MPEG-2 and 2.5, whose frames are half as long, and otherwise 0.
func (h header) mpeg2() int   { return int(^h >> 19 & 1) }
func (h header) padding() int { return int(h & paddingBit >> 9) }
func (h header) samples() int { return 1152 >> h.mpeg2() }
func (h header) rate() int {
	return [...]int{44100, 48000, 32000}[h>>10&3] >> h.mpeg2() >> (^h >> 20 & 1)
}

func (h header) channels() int {
	if h>>6&3 == 3 {
		return 1
	}
	return 2
}

// free reports a bit rate that the header does not give.
func (h header) free() bool { return h&bitRateBits == 0 }

// continues reports whether h can follow other in one stream.
func (h header) continues(other header) bool {
	return h != 0 && h.rate() == other.rate() && h.free() == other.free()
}

var kilobits = [2][15]int{
	{0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320},
	{0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160},
}

// size is the frame's size in bytes, given that of an unpadded frame at a free bit rate.
func (h header) size(free int) int {
	if h.free() {
		return free + h.padding()
	}
	return 125*h.samples()*kilobits[h.mpeg2()][h&bitRateBits>>12]/h.rate() + h.padding()
}

// overhead is the size of what comes before a frame's data.
func (h header) overhead() int {
	size := 4 + [2][2]int{{17, 32}, {9, 17}}[h.mpeg2()][h.channels()-1]
	if h&noChecksum == 0 {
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
