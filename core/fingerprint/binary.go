package fingerprint

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
)

// The binary form is little-endian:
//
//	version, kind, form, 0   a byte each
//	width, height            uint16
//	ticks, count             uint32
//	words                    count × uint32
//	places                   count × the fields of a [layout], packed from the lowest bit up
const (
	version    = 1
	headerSize = 16
	wordSize   = 4
	// weakIndexBits holds the number of one bit of a word.
	weakIndexBits = 5
)

// layout is the width in bits of each field of a place. A field of width 0 is not held.
type layout struct{ time, position, size, angle, pitch, span, graphic, moving, spare, weak int }

func layoutOf(h Header) layout {
	var l layout
	switch h.Kind {
	case Picture:
		l = layout{position: 9, size: 6, angle: 7, graphic: 1}
	case Sound:
		l = layout{pitch: 8, span: 8}
	case Video:
		l = layout{position: 9, size: 6, angle: 7, graphic: 1, moving: 1, span: 5}
	}
	l.time = bits.Len32(h.Ticks)
	switch h.Form {
	case Query:
		l.spare = 1
		l.weak = MaxWeakBits * weakIndexBits
	case Private:
		l.position, l.pitch, l.graphic, l.moving = 0, 0, 0, 0
		l.weak = MaxWeakBits * weakIndexBits
	}
	return l
}

func (l layout) bits() int {
	return l.time + 2*l.position + l.size + l.angle + l.pitch + l.span + l.graphic + l.moving + l.spare + l.weak
}

func (l layout) bytesFor(count int) int { return headerSize + wordSize*count + (count*l.bits()+7)/8 }

// Parse returns the fingerprint with the given binary form, which it copies and checks in full.
func Parse(data []byte) (Fingerprint, error) {
	if len(data) < headerSize {
		return Fingerprint{}, errors.New("is too short to be a fingerprint")
	}
	if data[0] != version || data[3] != 0 {
		return Fingerprint{}, fmt.Errorf("is not a fingerprint of version %d", version)
	}
	start := Fingerprint{string(data[:headerSize])}
	if err := start.Header().validate(start.Len()); err != nil {
		return Fingerprint{}, err
	}
	if want := layoutOf(start.Header()).bytesFor(start.Len()); len(data) != want {
		return Fingerprint{}, fmt.Errorf("has %d bytes; its %d marks take %d", len(data), start.Len(), want)
	}
	f := Fingerprint{string(data)}
	if err := f.validateMarks(); err != nil {
		return Fingerprint{}, err
	}
	return f, nil
}

// Append appends the binary form, which is empty for the zero value.
func (f Fingerprint) Append(dst []byte) []byte { return append(dst, f.data...) }

// Size is the length of the binary form.
func (f Fingerprint) Size() int { return len(f.data) }

// Header returns what f says of the whole file.
func (f Fingerprint) Header() Header {
	if f.IsZero() {
		return Header{}
	}
	sides := uint32At(f.data, 4)
	return Header{
		Kind: Kind(f.data[1]), Form: Form(f.data[2]),
		Width: uint16(sides), Height: uint16(sides >> 16), Ticks: uint32At(f.data, 8),
	}
}

// Len is the number of marks.
func (f Fingerprint) Len() int {
	if f.IsZero() {
		return 0
	}
	return int(uint32At(f.data, 12))
}

// Word is the word of mark i. It is much quicker to read than the whole mark.
func (f Fingerprint) Word(i int) uint32 { return uint32At(f.data, headerSize+wordSize*i) }

func uint32At(s string, at int) uint32 {
	s = s[at : at+4]
	return uint32(s[0]) | uint32(s[1])<<8 | uint32(s[2])<<16 | uint32(s[3])<<24
}

func (h Header) validate(count int) error {
	limit := MaxMarks
	if h.Kind == Picture {
		limit = MaxPictureMarks
	}
	hasSides := h.Kind != Sound && h.Form != Private
	switch {
	case h.Kind < Picture || h.Kind > Video:
		return fmt.Errorf("is of the unknown kind %d", h.Kind)
	case h.Form < Query || h.Form > Private:
		return fmt.Errorf("is of the unknown form %d", h.Form)
	case count < 0 || count > limit:
		return fmt.Errorf("has %d marks; the limit for %v is %d", uint32(count), h.Kind, limit)
	case hasSides != (h.Width > 0) || hasSides != (h.Height > 0):
		return fmt.Errorf("cannot have the proportions %d×%d", h.Width, h.Height)
	case h.Kind == Picture && h.Ticks > 0:
		return errors.New("is of a picture, but has a length in time")
	case h.Ticks > MaxTicks:
		return fmt.Errorf("lasts %d seconds; the limit is %d", h.Ticks/TicksPerSecond, MaxTicks/TicksPerSecond)
	}
	return nil
}

// validateMarks unpacks few of the marks, since every stored fingerprint is checked each time that it is read.
func (f Fingerprint) validateMarks() error {
	h, marks := f.Header(), f.Reader()
	var previous uint64
	for i := range f.Len() {
		time := marks.Time(i)
		if time > h.Ticks {
			return fmt.Errorf("has mark %d after its end", i)
		}
		order := uint64(time)<<32 | uint64(f.Word(i))
		isTie := i > 0 && order == previous
		if order < previous || isTie && compareMarks(marks.Mark(i-1), marks.Mark(i)) > 0 {
			return fmt.Errorf("has mark %d out of order", i)
		}
		previous = order
	}
	if h.Kind == Picture && h.Form != Private && f.Len() > MaxStoredPictureMarks {
		return f.validateStoredCount()
	}
	return nil
}

func (f Fingerprint) validateStoredCount() error {
	kept := 0
	for _, m := range f.All() {
		if !m.Spare {
			kept++
		}
	}
	if kept > MaxStoredPictureMarks {
		return fmt.Errorf("has %d marks to store; the limit for a picture is %d", kept, MaxStoredPictureMarks)
	}
	return nil
}

// encode packs marks that are in order. What does not fit a field is cut off.
func encode(h Header, marks []Mark) Fingerprint {
	l := layoutOf(h)
	data := make([]byte, 0, l.bytesFor(len(marks)))
	data = append(data, version, byte(h.Kind), byte(h.Form), 0)
	data = binary.LittleEndian.AppendUint16(data, h.Width)
	data = binary.LittleEndian.AppendUint16(data, h.Height)
	data = binary.LittleEndian.AppendUint32(data, h.Ticks)
	data = binary.LittleEndian.AppendUint32(data, uint32(len(marks)))
	for _, m := range marks {
		data = binary.LittleEndian.AppendUint32(data, m.Word)
	}
	w := bitWriter{data: data}
	for _, m := range marks {
		w.write(uint64(m.Time), l.time)
		w.write(uint64(m.X), l.position)
		w.write(uint64(m.Y), l.position)
		w.write(uint64(m.Size), l.size)
		w.write(uint64(m.Angle), l.angle)
		w.write(uint64(m.Pitch), l.pitch)
		w.write(uint64(m.Span), l.span)
		w.write(bit(m.Graphic), l.graphic)
		w.write(bit(m.Moving), l.moving)
		w.write(bit(m.Spare), l.spare)
		w.write(packWeak(m.Weak), l.weak)
	}
	w.write(0, 7) // completes the last byte
	return Fingerprint{string(w.data)}
}

// Reader reads the marks of one fingerprint in any order.
type Reader struct {
	f      Fingerprint
	layout layout
	count  int
	places string
	stride int // bits
}

// Reader returns a reader of f's marks.
func (f Fingerprint) Reader() *Reader {
	r := &Reader{f: f, layout: layoutOf(f.Header()), count: f.Len()}
	if r.count > 0 {
		r.places = f.data[headerSize+wordSize*r.count:]
		r.stride = r.layout.bits()
	}
	return r
}

// Mark returns mark i.
func (r *Reader) Mark(i int) Mark {
	l := &r.layout
	m := Mark{Word: r.f.Word(i), Time: r.Time(i)}
	at := i*r.stride + l.time
	place := bitField(bitsAt(r.places, at))
	m.X = uint16(place.take(l.position))
	m.Y = uint16(place.take(l.position))
	m.Size = uint8(place.take(l.size))
	m.Angle = uint8(place.take(l.angle))
	m.Pitch = uint8(place.take(l.pitch))
	m.Span = uint8(place.take(l.span))
	m.Graphic = place.take(l.graphic) == 1
	m.Moving = place.take(l.moving) == 1
	m.Spare = place.take(l.spare) == 1
	if l.weak > 0 {
		m.Weak = unpackWeak(bitsAt(r.places, (i+1)*r.stride-l.weak))
	}
	return m
}

// Time is the time of mark i.
func (r *Reader) Time(i int) uint32 {
	if r.layout.time == 0 {
		return 0
	}
	return uint32(bitsAt(r.places, i*r.stride) & (1<<r.layout.time - 1))
}

// Span is the span of mark i.
func (r *Reader) Span(i int) uint8 {
	l := &r.layout
	at := i*r.stride + l.time + 2*l.position + l.size + l.angle + l.pitch
	return uint8(bitsAt(r.places, at) & (1<<l.span - 1))
}

// packWeak lists the numbers of a mask's bits from the lowest up, and repeats the last to fill the
// list. The empty mask is a list that falls, which no other is.
func packWeak(mask uint32) (packed uint64) {
	if mask == 0 {
		return noWeakBits
	}
	for i := range MaxWeakBits {
		packed |= uint64(bits.TrailingZeros32(mask)) << (i * weakIndexBits)
		if rest := mask & (mask - 1); rest != 0 {
			mask = rest
		}
	}
	return packed
}

const noWeakBits = 1

func unpackWeak(packed uint64) (mask uint32) {
	if packed&(1<<(MaxWeakBits*weakIndexBits)-1) == noWeakBits {
		return 0
	}
	for i := range MaxWeakBits {
		mask |= 1 << (packed >> (i * weakIndexBits) % 32)
	}
	return mask
}
