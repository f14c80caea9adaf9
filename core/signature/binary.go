package signature

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"github.com/semblance/semblance/core/fingerprint"
)

// The binary forms are laid out in docs/stored-forms.md.
const (
	signatureMagic = "SMS"
	itemMagic      = "SMI"
	// fingerprintMagic begins an item that has a fingerprint.
	fingerprintMagic = "SMF"
	formatVersion    = 1
)

const (
	flagGrid = 1 << iota
	flagPart
	flagTimed
)

// ErrVersion is wrapped by the error for binary data from a later release.
var ErrVersion = errors.New("unsupported format version")

// IsBinary reports whether data begins as a binary signature or item does.
func IsBinary(data []byte) bool {
	magic := string(data[:min(len(data), len(itemMagic))])
	return magic == signatureMagic || magic == itemMagic || magic == fingerprintMagic
}

// MarshalBinary returns the binary form of a valid signature.
func (s Signature) MarshalBinary() ([]byte, error) {
	p, err := Pack(s)
	if err != nil {
		return nil, err
	}
	b := appendBytes(append([]byte(signatureMagic), formatVersion), s.Profile)
	return appendWindow(b, Window{Signature: p}), nil
}

// UnmarshalBinary reads exactly one binary signature.
func (s *Signature) UnmarshalBinary(data []byte) error {
	it, rest, err := ReadItem(data)
	if err != nil {
		return err
	}
	if len(rest) > 0 || !bytes.HasPrefix(data, []byte(signatureMagic)) {
		return Invalid("binary form", "holds more than one signature")
	}
	*s = it.Windows[0].Signature.Unpack(it.Profile)
	return nil
}

// AppendItem appends the binary form of a valid item. Items may follow each other.
func AppendItem(b []byte, it Item) []byte {
	if !it.Fingerprint.IsZero() {
		b = appendItemHeader(b, fingerprintMagic, it)
		b = binary.LittleEndian.AppendUint32(b, uint32(it.Fingerprint.Size()))
		return it.Fingerprint.Append(b)
	}
	b = appendItemHeader(b, itemMagic, it)
	b = binary.AppendUvarint(b, uint64(len(it.Windows)))
	// Growing by degrees would leave several times a long recording's size in garbage.
	const longestWindowHeader = 24
	var size int
	for _, w := range it.Windows {
		size += longestWindowHeader + 4*len(w.Signature.words)
	}
	b = slices.Grow(b, size)
	for _, w := range it.Windows {
		b = appendWindow(b, w)
	}
	return b
}

func appendItemHeader(b []byte, magic string, it Item) []byte {
	b = append(b, magic...)
	b = append(b, formatVersion)
	b = appendBytes(b, it.Profile)
	b = appendBytes(b, it.ID)
	return appendBytes(b, it.Meta)
}

func appendBytes[T string | []byte](b []byte, s T) []byte {
	return append(binary.AppendUvarint(b, uint64(len(s))), s...)
}

func appendWindow(b []byte, w Window) []byte {
	p, flags := w.Signature, len(b)
	b = append(b, 0)
	if w.Part {
		b[flags] |= flagPart
	}
	if w.End > 0 {
		b[flags] |= flagTimed
		b = binary.LittleEndian.AppendUint64(b, math.Float64bits(w.Start))
		b = binary.LittleEndian.AppendUint64(b, math.Float64bits(w.End))
	}
	b = binary.AppendUvarint(binary.AppendUvarint(b, uint64(p.n)), uint64(p.dims))
	if !p.grid {
		for _, word := range p.words {
			b = binary.LittleEndian.AppendUint32(b, word)
		}
		return b
	}
	b[flags] |= flagGrid
	for d := 0; d < p.Dims(); d += 4 {
		unused := max(0, d+4-p.Dims())
		for _, word := range p.words[d/4*p.Len():][:p.n] {
			b = binary.LittleEndian.AppendUint32(b, word)
			b = b[:len(b)-unused]
		}
	}
	for i := range p.Len() {
		b = binary.AppendUvarint(b, uint64(p.Weight(i)))
	}
	return b
}

// ReadItem reads and validates the item, or bare signature, at the start of data.
// The item shares no memory with data.
func ReadItem(data []byte) (it Item, rest []byte, err error) {
	if !IsBinary(data) {
		return it, nil, Invalid("binary form", "does not begin with %q, %q or %q",
			signatureMagic, itemMagic, fingerprintMagic)
	}
	r := reader{data: data}
	magic := string(r.take(len(itemMagic)))
	if version := r.number(); r.err == nil && version != formatVersion {
		problem := Invalid("binary form", "is version %d; this release reads version %d", version, formatVersion)
		return it, nil, errors.Join(problem, ErrVersion)
	}
	it.Profile = string(r.take(r.number()))
	if magic != signatureMagic {
		it.ID = string(r.take(r.number()))
		it.Meta = append(it.Meta, r.take(r.number())...)
	}
	switch magic {
	case signatureMagic:
		it.Windows = r.windows(1)
	case itemMagic:
		it.Windows = r.windows(r.number())
	case fingerprintMagic:
		it.Fingerprint = r.fingerprint()
	}
	if r.err == nil {
		r.err = it.Validate()
	}
	return it, r.data, r.err
}

// reader keeps its first error, and yields nothing after it.
type reader struct {
	data []byte
	err  error
}

var errCutShort = Invalid("binary form", "is cut short")

func (r *reader) fail(err error) {
	if r.err == nil {
		r.err, r.data = err, nil
	}
}

func (r *reader) take(n int) (b []byte) {
	if n > len(r.data) {
		r.fail(errCutShort)
		return nil
	}
	b, r.data = r.data[:n], r.data[n:]
	return b
}

func (r *reader) number() int {
	x, n := binary.Uvarint(r.data)
	if n == 0 {
		r.fail(errCutShort)
	} else if n < 0 || x > 1<<24 {
		r.fail(Invalid("binary form", "holds a count or weight above 2²⁴"))
	}
	if r.err != nil {
		return 0
	}
	r.data = r.data[n:]
	return int(x)
}

func (r *reader) fingerprint() fingerprint.Fingerprint {
	size := r.take(4)
	if size == nil {
		return fingerprint.Fingerprint{}
	}
	f, err := fingerprint.Parse(r.take(int(binary.LittleEndian.Uint32(size))))
	if err != nil {
		r.fail(Invalid("fingerprint", "%v", err))
	}
	return f
}

// windows reads one past the limit at most, which is enough for the item to be refused.
func (r *reader) windows(count int) (all []Window) {
	for len(all) < min(count, MaxWindows+1) && r.err == nil {
		all = append(all, r.window())
	}
	return all
}

func (r *reader) window() (w Window) {
	flags := r.number()
	if flags&^(flagGrid|flagPart|flagTimed) != 0 {
		r.fail(Invalid("binary form", "has unknown flags %#x", flags))
	}
	w.Part = flags&flagPart != 0
	if flags&flagTimed != 0 {
		if b := r.take(16); b != nil {
			w.Start = math.Float64frombits(binary.LittleEndian.Uint64(b))
			w.End = math.Float64frombits(binary.LittleEndian.Uint64(b[8:]))
		}
	}
	n, dims := r.number(), r.number()
	if err := checkShape("", n, dims); err != nil {
		r.fail(err)
	} else if flags&flagGrid != 0 {
		w.Signature = r.grid(n, dims)
	} else {
		w.Signature = r.floats(n, dims)
	}
	return w
}

func (r *reader) grid(n, dims int) Packed {
	b := r.take(n * dims)
	if b == nil {
		return Packed{}
	}
	weights := make([]float32, 0, 128) // on the stack, for every built-in profile
	for range n {
		weights = append(weights, float32(r.number()))
	}
	p := newGrid(dims, weights)
	whole, spare := dims/4*n, dims%4
	for i := range whole {
		p.words[i] = binary.LittleEndian.Uint32(b[4*i:])
	}
	for i := range min(spare, 1) * n {
		for k, x := range b[4*whole+i*spare:][:spare] {
			p.words[whole+i] |= uint32(x) << (8 * k)
		}
	}
	if p.Total() == 0 {
		r.fail(errNoWeight)
	}
	return p
}

func (r *reader) floats(n, dims int) Packed {
	b := r.take(4 * n * (dims + 1))
	if b == nil {
		return Packed{}
	}
	p := newFloats(dims, make([]float32, n))
	for i := range p.words {
		p.words[i] = binary.LittleEndian.Uint32(b[4*i:])
	}
	// Packing again validates the values, and gives equal values one form.
	p, err := Pack(p.Unpack(""))
	if err != nil {
		r.fail(err)
	}
	return p
}
