package index

import (
	"encoding/binary"
	"errors"
	"hash/fnv"
	"math"
	"slices"

	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/core/sqfd"
)

// A narrow basis has its narrowing before its directions.
const basisMagic, narrowMagic = "SMB\x01", "SMN\x01"

// ErrDamaged means that stored bytes are not a basis that this release wrote.
var ErrDamaged = errors.New("index: the stored basis is damaged or of another version")

func checksum(b []byte) uint64 {
	hash := fnv.New64a()
	_, _ = hash.Write(b) // a hash never fails
	return hash.Sum64()
}

// Bytes returns the stored form of b. It leaves out the kernel.
func (b *Basis) Bytes() []byte { return b.appendBody(binary.LittleEndian.AppendUint64(nil, b.id)) }

func (b *Basis) appendBody(dst []byte) []byte {
	magic, floats := basisMagic, b.directions
	if b.narrowing != nil {
		magic = narrowMagic
	}
	dst = binary.LittleEndian.AppendUint64(append(dst, magic...), math.Float64bits(b.step))
	dst = binary.LittleEndian.AppendUint64(dst, math.Float64bits(b.shift))
	dst = signature.AppendItem(dst, signature.Item{Windows: []signature.Window{{Signature: b.packed}}})
	if n := b.narrowing; n != nil {
		floats = slices.Concat(n.Lows[:], n.Steps[:], floats)
	}
	for _, x := range floats {
		dst = binary.LittleEndian.AppendUint32(dst, math.Float32bits(x))
	}
	return dst
}

// ReadBasis reads what [Basis.Bytes] wrote, for the kernel that it was trained with.
func ReadBasis(data []byte, k sqfd.Kernel) (*Basis, error) {
	if len(data) < 28 || string(data[8:12]) != basisMagic && string(data[8:12]) != narrowMagic || binary.LittleEndian.Uint64(data) != checksum(data[8:]) {
		return nil, ErrDamaged
	}
	b := &Basis{id: binary.LittleEndian.Uint64(data), kernel: k, step: math.Float64frombits(binary.LittleEndian.Uint64(data[12:]))}
	b.shift = math.Float64frombits(binary.LittleEndian.Uint64(data[20:]))
	narrow := string(data[8:12]) == narrowMagic
	landmarks, data, err := signature.ReadItem(data[28:])
	if err != nil {
		return nil, ErrDamaged
	}
	b.setLandmarks(landmarks.Windows[0].Signature)
	for ; len(data) >= 4; data = data[4:] {
		b.directions = append(b.directions, math.Float32frombits(binary.LittleEndian.Uint32(data)))
	}
	if floats := b.directions; narrow && len(floats) > 2*narrowCoordinates {
		b.narrowing = &narrowing{[narrowCoordinates]float32(floats), [narrowCoordinates]float32(floats[narrowCoordinates:])}
		b.directions = floats[2*narrowCoordinates:]
	}
	if narrow && b.stages() != 2 || len(b.directions) != directionsFor(b.stages())*b.landmarks.Stride {
		return nil, ErrDamaged
	}
	return b, nil
}
