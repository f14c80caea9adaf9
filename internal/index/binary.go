package index

import (
	"encoding/binary"
	"errors"
	"hash/fnv"
	"math"

	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/core/sqfd"
)

// A stored basis is, in little-endian order:
//
//	uint64   its ID, which is the checksum of all the rest
//	4 bytes  stagedMagic, or plainMagic if it has no stages
//	float64  step
//	float64  shift
//	item     the landmarks
//	float32  the lows and then the steps of each stage's scale
//	float32  the directions
const (
	plainMagic, stagedMagic = "SMB\x01", "SMN\x01"
	headerSize              = 8 + 4 + 8 + 8
)

var le = binary.LittleEndian

// ErrDamaged means that stored bytes are not a basis that this release can read.
var ErrDamaged = errors.New("index: the stored basis is damaged or of another version")

func checksum(b []byte) uint64 {
	hash := fnv.New64a()
	_, _ = hash.Write(b) // a hash never fails
	return hash.Sum64()
}

// Bytes returns the stored form of b. It leaves out the kernel.
func (b *Basis) Bytes() []byte { return b.appendBody(le.AppendUint64(nil, b.id)) }

func (b *Basis) appendBody(dst []byte) []byte {
	magic := stagedMagic
	if len(b.stages) == 0 {
		magic = plainMagic
	}
	dst = append(dst, magic...)
	dst = le.AppendUint64(dst, math.Float64bits(b.step))
	dst = le.AppendUint64(dst, math.Float64bits(b.shift))
	dst = signature.AppendItem(dst, signature.Item{Windows: []signature.Window{{Signature: b.packed}}})
	for _, scale := range b.stages {
		dst = appendFloats(dst, scale.lows[:])
		dst = appendFloats(dst, scale.steps[:])
	}
	return appendFloats(dst, b.directions)
}

func appendFloats(dst []byte, floats []float32) []byte {
	for _, x := range floats {
		dst = le.AppendUint32(dst, math.Float32bits(x))
	}
	return dst
}

// ReadBasis reads what [Basis.Bytes] wrote, for the kernel that it was trained with.
func ReadBasis(data []byte, k sqfd.Kernel) (*Basis, error) {
	if len(data) < headerSize || le.Uint64(data) != checksum(data[8:]) {
		return nil, ErrDamaged
	}
	magic := string(data[8:12])
	landmarks, rest, err := signature.ReadItem(data[headerSize:])
	if err != nil || len(landmarks.Windows) == 0 || magic != plainMagic && magic != stagedMagic {
		return nil, ErrDamaged
	}
	b := newBasis(k)
	b.id = le.Uint64(data)
	b.step = math.Float64frombits(le.Uint64(data[12:]))
	b.shift = math.Float64frombits(le.Uint64(data[20:]))
	b.setLandmarks(landmarks.Windows[0].Signature)

	floats := make([]float32, len(rest)/4)
	for i := range floats {
		floats[i] = math.Float32frombits(le.Uint32(rest[4*i:]))
	}
	// What follows the head's directions is more of them, or whole stages with their scales.
	afterHead := len(floats) - headDirections*b.landmarks.Stride
	partSize := b.landmarks.Stride
	if magic == stagedMagic {
		partSize = 2*stageLength + StageDirections*b.landmarks.Stride
	}
	if afterHead < 0 || afterHead%partSize != 0 {
		return nil, ErrDamaged
	}
	if magic == stagedMagic {
		for range afterHead / partSize {
			b.stages = append(b.stages, stageScale{lows: stage(floats), steps: stage(floats[stageLength:])})
			floats = floats[2*stageLength:]
		}
	}
	b.directions = floats
	return b, nil
}
