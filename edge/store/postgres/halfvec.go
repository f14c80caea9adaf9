package postgres

import (
	"encoding/binary"
	"math"
)

// halfBias is the difference between the exponents of the two sizes of float, in a 16-bit float's place for one.
const halfBias = (127 - 15) << 10

// droppedBits is how many more bits of fraction a 32-bit float has.
const droppedBits = 13

// halfvec is pgvector's binary form of numbers that are 0, or normal 16-bit floats once rounded.
// A nil vector is NULL.
func halfvec(v []float32) []byte {
	if v == nil {
		return nil
	}
	b := make([]byte, 0, 4+2*len(v))
	b = binary.BigEndian.AppendUint32(b, uint32(len(v))<<16)
	for _, x := range v {
		bits := math.Float32bits(x)
		sign := bits >> 16 & 0x8000
		rounded := (bits&math.MaxInt32 + 1<<(droppedBits-1)) >> droppedBits
		size := max(rounded, halfBias) - halfBias
		b = binary.BigEndian.AppendUint16(b, uint16(sign|size))
	}
	return b
}

// readHalfvec reuses the memory of into.
func readHalfvec(into []float32, b []byte) []float32 {
	into = into[:0]
	for at := 4; at < len(b); at += 2 {
		half := uint32(binary.BigEndian.Uint16(b[at:]))
		sign, size := half&0x8000, half&0x7fff
		var bits uint32
		if size != 0 {
			bits = sign<<16 | (size+halfBias)<<droppedBits
		}
		into = append(into, math.Float32frombits(bits))
	}
	return into
}
