package heif

import (
	"bytes"
	"iter"

	"github.com/semblance/semblance/internal/bounded"
)

// A HEIC file may leave its range and matrix to the HEVC stream, whose decoder does not pass them
// on. They are far inside the sequence parameter set (H.265, 7.3.2.2), so most of this file skips.

// The places of fields in an hvcC property.
const (
	chromaFormatAt  = 16
	lumaDepthAt     = 17
	chromaDepthAt   = 18
	lengthSizeAt    = 21
	parameterSetsAt = 22
)

// parameterSets yields the type and the bytes of each unit in an hvcC property.
func parameterSets(hvcC bounded.Reader) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		hvcC.Skip(parameterSetsAt)
		for range hvcC.BigEndian(1) {
			kind := hvcC.BigEndian(1) & 63
			for count := hvcC.BigEndian(2); count > 0 && len(hvcC) > 0; count-- {
				if !yield(kind, hvcC.Bytes(hvcC.BigEndian(2))) {
					return
				}
			}
		}
	}
}

// bitReader gives zeros once it runs out.
type bitReader struct {
	data []byte
	at   int
}

func (r *bitReader) skip(n int) { r.at += n }

func (r *bitReader) bits(n int) (value int) {
	for range n {
		value <<= 1
		if r.at < 8*len(r.data) {
			value |= int(r.data[r.at/8] >> (7 - r.at%8) & 1)
		}
		r.at++
	}
	return value
}

func (r *bitReader) flag() bool { return r.bits(1) == 1 }

// number reads an exponential Golomb code. It is capped, so that it can count a loop.
func (r *bitReader) number() int {
	zeros := 0
	for zeros < 31 && !r.flag() {
		zeros++
	}
	return min(1<<zeros-1+r.bits(zeros), 64)
}

func (r *bitReader) skipNumbers(count int) {
	for range count {
		r.number()
	}
}

// skipIfFlagged passes a flag, and the bits and then the numbers that follow if it is set.
func (r *bitReader) skipIfFlagged(bits, numbers int) {
	if r.flag() {
		r.skip(bits)
		r.skipNumbers(numbers)
	}
}

// streamSignal returns what the stream of an hvcC property says of its colours.
func streamSignal(hvcC []byte) signal {
	const sequenceParameters, unitHeaderBits = 33, 16
	for kind, unit := range parameterSets(hvcC) {
		if kind == sequenceParameters {
			unescaped := bytes.ReplaceAll(unit, []byte{0, 0, 3}, []byte{0, 0})
			r := &bitReader{data: unescaped, at: unitHeaderBits}
			r.skipCodingTools()
			return r.readUsability()
		}
	}
	return signal{}
}

// skipCodingTools passes all of a sequence parameter set before its usability information.
func (r *bitReader) skipCodingTools() {
	const fullChroma = 3
	layers := r.bits(8) >> 1 & 7
	r.skipProfile(layers)
	r.skipNumbers(1) // the set's ID
	if r.number() == fullChroma {
		r.skip(1)
	}
	r.skipNumbers(2)      // the size
	r.skipIfFlagged(0, 4) // a window on it
	r.skipNumbers(2)      // the bit depths
	orderBits := r.number() + 4
	r.skipIfFlagged(0, 3*layers) // the buffering of lower layers
	r.skipNumbers(3 + 6)         // that of the top layer, and block sizes
	scaled := r.flag()
	if scaled && r.flag() {
		r.skipScalingLists()
	}
	r.skip(2)
	if r.flag() { // PCM
		r.skip(8)
		r.skipNumbers(2)
		r.skip(1)
	}
	r.skipReferenceSets()
	if r.flag() { // long-term references
		r.skip(r.number() * (orderBits + 1))
	}
	r.skip(2)
}

func (r *bitReader) readUsability() (s signal) {
	const explicitAspect = 255
	if !r.flag() {
		return s
	}
	if r.flag() && r.bits(8) == explicitAspect {
		r.skip(32)
	}
	r.skipIfFlagged(1, 0) // overscan
	if !r.flag() {
		return s
	}
	r.skip(3) // the kind of video
	s.fullRange = r.flag()
	if r.flag() {
		s.Primaries = uint8(r.bits(8))
		s.Transfer = uint8(r.bits(8))
		s.matrix = uint8(r.bits(8))
	}
	return s
}

func (r *bitReader) skipProfile(layers int) {
	const profileBits, levelBits = 88, 8
	r.skip(profileBits + levelBits)
	if layers == 0 {
		return
	}
	present := r.bits(16) // two flags for each layer
	for i := range layers {
		r.skip(profileBits*(present>>(15-2*i)&1) + levelBits*(present>>(14-2*i)&1))
	}
}

func (r *bitReader) skipScalingLists() {
	for size, lists := range [4]int{6, 6, 6, 2} {
		for range lists {
			if r.flag() {
				r.skipNumbers(min(64, 16<<(2*size)) + size/2)
			} else {
				r.skipNumbers(1)
			}
		}
	}
}

func (r *bitReader) skipReferenceSets() {
	pictures := 0
	for set := range r.number() {
		predicted := set > 0 && r.flag()
		if predicted {
			pictures = r.skipPredictedSet(pictures)
			continue
		}
		pictures = r.number() + r.number()
		for range pictures {
			r.skipNumbers(1)
			r.skip(1)
		}
	}
}

// skipPredictedSet returns how many pictures it has, given how many the set before had.
func (r *bitReader) skipPredictedSet(before int) (pictures int) {
	r.skip(1)
	r.skipNumbers(1)
	for range before + 1 {
		used := r.flag()
		if used || r.flag() {
			pictures++
		}
	}
	return pictures
}
