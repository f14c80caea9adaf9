package sound

import (
	"encoding/binary"
	"math"

	"github.com/semblance/semblance/core/internal/vec"
)

// needsRepacking reports a stream whose frames go-mp3 cannot measure. It refuses a free
// bit rate, as ffmpeg does. In MPEG-2 it halves the padding that 22.05 kHz needs, and
// at some bit rates then gives noise.
func (h header) needsRepacking() bool { return h.free() || h.rate() == 22050 }

// repacker rewrites each frame as an unpadded one at the top bit rate, with all of its
// data inside it. A frame's data may begin in those before: the bit reservoir.
type repacker struct{ reservoir, out []byte }

const largestReservoir = 511

func (r *repacker) repack(frame []byte) []byte {
	h := headerAt(frame)
	start, end := h.sideInfo()
	r.reservoir = r.reservoir[:copy(r.reservoir, r.reservoir[max(0, len(r.reservoir)-largestReservoir):])]
	held := len(r.reservoir)
	r.reservoir = append(r.reservoir, frame[end:]...)

	h = h&^(bitRateBits|paddingBit) | topBitRate | noChecksum
	r.out = vec.Resize(r.out, h.size(0))
	clear(r.out)
	binary.BigEndian.PutUint32(r.out, uint32(h))
	side, data := bitString(r.out[4:][:end-start]), bitString(r.out[4+end-start:])
	copy(side, frame[start:])

	// The side information ends with an entry for each granule of each channel. An entry
	// begins with its data's length in bits, and its number of pairs of big values.
	const lengthBits, pairsBits = 12, 9
	backBits, entryBits := 9-h.mpeg2(), 59+4*h.mpeg2()
	firstEntry := 8*len(side) - entryBits*h.channels()*(2-h.mpeg2())
	from, to, total := 8*(held-side.get(0, backBits)), 0, 0
	side.set(0, backBits, 0)
	for at := firstEntry; at < 8*len(side); at += entryBits {
		total += side.get(at, lengthBits)
	}
	if from < 0 || from+total > 8*len(r.reservoir) {
		clear(side) // the data was cut away, so the frame is silent
		return r.out
	}
	// Data beyond the top bit rate loses its end, which is the highest frequencies.
	share := min(1, float64(8*len(data))/float64(total))
	for at := firstEntry; at < 8*len(side); at += entryBits {
		length := side.get(at, lengthBits)
		kept := int(share * float64(length))
		side.set(at, lengthBits, kept)
		side.set(at+lengthBits, pairsBits, int(share*math.Sqrt(share)*float64(side.get(at+lengthBits, pairsBits))))
		for i := range kept {
			data.set(to+i, 1, bitString(r.reservoir).get(from+i, 1))
		}
		from, to = from+length, to+kept
	}
	return r.out
}

// bitString holds numbers with their highest bit first.
type bitString []byte

func (b bitString) get(at, bits int) (value int) {
	for i := at; i < at+bits; i++ {
		value = value<<1 | int(b[i>>3]>>(7-i&7)&1)
	}
	return value
}

func (b bitString) set(at, bits, value int) {
	for i := at + bits - 1; i >= at; i, value = i-1, value>>1 {
		b[i>>3] = b[i>>3]&^(0x80>>(i&7)) | byte(value&1)<<(7-i&7)
	}
}
