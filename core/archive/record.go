package archive

import (
	"math"
	"math/bits"

	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/fields"
)

// Records are most of what a search fetches. A signature's points lie close together, so on
// the grid each dimension is stored as its least value and only the bits that the rest need.

// The flags of a window in a record.
const (
	isPart = 1 << iota
	isTimed
	isPacked
)

func appendItem(b []byte, it signature.Item) []byte {
	all := fields.Of(it.Meta)
	b = appendBytes(b, it.ID)
	b = appendBytes(b, it.Meta)
	b = appendNumber(b, len(all))
	for _, f := range all {
		b = appendBytes(appendBytes(b, f.Name), f.Spelling)
	}
	if !it.Fingerprint.IsZero() {
		return it.Fingerprint.Append(b)
	}
	b = appendNumber(b, len(it.Windows))
	for _, w := range it.Windows {
		b = append(b, flagIf(w.Part, isPart)|flagIf(it.Timed(), isTimed)|flagIf(w.Signature.OnGrid(), isPacked))
		if it.Timed() {
			b = le.AppendUint64(le.AppendUint64(b, math.Float64bits(w.Start)), math.Float64bits(w.End))
		}
		if w.Signature.OnGrid() {
			b = appendPacked(b, w.Signature)
		} else {
			alone := signature.Item{Windows: []signature.Window{{Signature: w.Signature}}}
			b = appendBytes(b, signature.AppendItem(nil, alone))
		}
	}
	return b
}

func appendPacked(b []byte, p signature.Packed) []byte {
	b = appendNumber(appendNumber(b, p.Len()), p.Dims())
	for i := range p.Len() {
		b = appendNumber(b, int(p.Weight(i)))
	}
	for d := range p.Dims() {
		low, high := byte(math.MaxUint8), byte(0)
		for i := range p.Len() {
			low = min(low, byte(p.Coordinate(i, d)))
			high = max(high, byte(p.Coordinate(i, d)))
		}
		width := max(1, bits.Len8(high-low))
		b = append(b, low, byte(width))
		b = appendBits(b, p.Len(), width, func(i int) byte { return byte(p.Coordinate(i, d)) - low })
	}
	return b
}

// appendBits appends n values of up to 8 bits, lowest bit first, and pads the last byte.
func appendBits(b []byte, n, width int, value func(int) byte) []byte {
	pending, held := 0, 0
	for i := range n {
		pending |= int(value(i)) << held
		held += width
		if held >= 8 {
			b = append(b, byte(pending))
			pending >>= 8
			held -= 8
		}
	}
	if held > 0 {
		b = append(b, byte(pending))
	}
	return b
}

// bitsAt is value i of what appendBits wrote.
func bitsAt(b []byte, i, width int) byte {
	at := i * width
	return byte((int(b[at/8])|int(b[(at+width-1)/8])<<8)>>(at%8)) & byte(1<<width-1)
}

var errCutShort = signature.Invalid("record", "is cut short")

func (r *reader) item(p profile.Profile) (it signature.Item, err error) {
	it.Profile = p.SignatureName()
	it.ID = r.text()
	it.Meta = append(it.Meta, r.bytes()...)
	for range 2 * r.count() {
		r.bytes() // the fields follow from the metadata
	}
	if p.Fingerprints() {
		it.Fingerprint, err = fingerprint.Parse(r.data)
		if err != nil {
			return it, signature.Invalid("fingerprint", "%v", err)
		}
		return it, it.Validate()
	}
	for range r.count() {
		flags := r.number()
		w := signature.Window{Part: flags&isPart != 0}
		if flags&isTimed != 0 {
			w.Start, w.End = r.float(), r.float()
		}
		read := r.plain
		if flags&isPacked != 0 {
			read = r.packed
		}
		w.Signature, err = read()
		if err != nil {
			return it, err
		}
		it.Windows = append(it.Windows, w)
	}
	return it, it.Validate()
}

func (r *reader) plain() (signature.Packed, error) {
	it, _, err := signature.ReadItem(r.bytes())
	if err != nil {
		return signature.Packed{}, err
	}
	return it.Windows[0].Signature, nil
}

func (r *reader) packed() (signature.Packed, error) {
	n, dims := r.count(), r.count()
	if n*dims > 8*len(r.data) {
		return signature.Packed{}, errCutShort
	}
	s := signature.Signature{Dims: dims, Points: make([]float32, n*dims), Weights: make([]float32, n)}
	for i := range s.Weights {
		s.Weights[i] = float32(r.number())
	}
	for d := range dims {
		start := r.take(2)
		if start == nil || start[1] < 1 || start[1] > 8 {
			return signature.Packed{}, errCutShort
		}
		low, width := start[0], int(start[1])
		values := r.take((n*width + 7) / 8)
		for i := 0; i < n && !r.failed; i++ {
			s.Points[i*dims+d] = float32(low + bitsAt(values, i, width))
		}
	}
	if r.failed {
		return signature.Packed{}, errCutShort
	}
	return signature.Pack(s)
}
