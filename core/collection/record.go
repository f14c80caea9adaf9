package collection

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/core/sqfd"
	"github.com/semblance/semblance/internal/fields"
	"github.com/semblance/semblance/internal/index"
)

// Record is one item in a store. Keys rise, and no two living items share one.
type Record struct {
	Key uint64
	// Item is the item's binary form, its source, and then what was computed from it alone.
	Item []byte
	// Projection names a basis and holds the item's projections under it. It may be
	// missing or out of date, and is then computed again.
	Projection []byte
}

// ErrDamaged is wrapped by the error for a record that cannot be read.
var ErrDamaged = errors.New("the stored collection is damaged")

func damagedRecord(key uint64, cause error) error {
	// The cause is not wrapped, or damage would pass for a caller's bad input.
	return fmt.Errorf("%w: record %d: %s", ErrDamaged, key, cause.Error())
}

var le = binary.LittleEndian

// record reuses the memory of into.
func (s *staged) record(p profile.Profile, into Record) Record {
	b := signature.AppendItem(into.Item[:0], s.item(p))
	b = le.AppendUint32(b, uint32(len(s.source())))
	b = append(b, s.source()...)
	all := fields.Of(s.meta())
	b = le.AppendUint32(b, uint32(len(all)))
	for _, field := range all {
		b = le.AppendUint64(b, field.Hash())
	}
	for _, row := range s.rows {
		b = le.AppendUint64(b, math.Float64bits(row.Ref.Self))
		b = appendWords(b, row.Sketch)
	}
	return Record{Key: s.key, Item: b, Projection: appendProjections(into.Projection[:0], s.basis, s.rows)}
}

func appendProjections(b []byte, basis *index.Basis, rows []index.Row[*window]) []byte {
	if basis == nil {
		return b
	}
	b = le.AppendUint64(b, basis.ID())
	for _, row := range rows {
		b = appendWords(b, row.Projection)
	}
	return b
}

func appendWords[T int32 | uint32](b []byte, words []T) []byte {
	b = slices.Grow(b, 4+4*len(words))
	b = le.AppendUint32(b, uint32(len(words)))
	for _, word := range words {
		b = le.AppendUint32(b, uint32(word))
	}
	return b
}

// read reuses the memory of the rows. It keeps the record's projections if they are under the basis.
func (s *staged) read(r Record, basis *index.Basis) error {
	it, rest, err := signature.ReadItem(r.Item)
	if err != nil {
		return err
	}
	data := cursor(rest)
	source := string(data.take(data.count()))
	data.take(8 * data.count()) // the hashes of the fields, which follow from the metadata
	summary := fields.Summary(fields.Of(it.Meta)...)
	s.entry = newEntry(it, source)
	s.key = r.Key
	s.rows = slices.Grow(s.rows[:0], len(it.Windows))[:len(it.Windows)]
	for i, w := range it.Windows {
		prepared := sqfd.Prepared{Packed: w.Signature, Self: math.Float64frombits(data.uint64())}
		s.windows[i] = window{
			Window: refine.Window{Prepared: prepared, Start: w.Start, End: w.End, Number: int32(i), Part: w.Part},
			item:   s.entry,
		}
		row := &s.rows[i]
		row.Ref = &s.windows[i]
		row.Bits = summary
		row.Sketch = readWords(&data, row.Sketch)
		if row.Sketch != nil && len(row.Sketch) != w.Signature.Dims() {
			return errCutShort
		}
	}
	if data == nil {
		return errCutShort
	}
	s.readProjections(r.Projection, basis)
	return nil
}

var errCutShort = errors.New("it is cut short")

func (s *staged) readProjections(data cursor, basis *index.Basis) {
	current := basis != nil && data.uint64() == basis.ID()
	for i := 0; i < len(s.rows) && current; i++ {
		s.rows[i].Projection = basis.Stored(readWords(&data, s.rows[i].Projection))
		current = data != nil && s.rows[i].Projection != nil
	}
	s.basis = basis
	if !current {
		s.basis = nil
		for i := range s.rows {
			s.rows[i].Projection = nil
		}
	}
}

func appendBasis(b []byte, basis *index.Basis, trainedAt int) []byte {
	b = le.AppendUint64(b, uint64(trainedAt))
	return append(b, basis.Bytes()...)
}

// readBasis returns nil for one that cannot be read, which is only trained again.
func readBasis(stored []byte, p profile.Profile) (basis *index.Basis, trainedAt int) {
	if len(stored) <= 8 {
		return nil, 0
	}
	basis, _ = index.ReadBasis(stored[8:], p.Kernel)
	if basis != nil && basis.Outdated() {
		return basis, 0 // it serves until the next maintenance
	}
	return basis, int(le.Uint64(stored))
}

// cursor reads numbers. When it runs out it turns nil, and gives zeros.
type cursor []byte

func (c *cursor) take(n int) []byte {
	if n > len(*c) {
		*c = nil
		return make([]byte, 8)
	}
	b := (*c)[:n]
	*c = (*c)[n:]
	return b
}

func (c *cursor) count() int     { return int(le.Uint32(c.take(4))) }
func (c *cursor) uint64() uint64 { return le.Uint64(c.take(8)) }

// readWords reuses the memory of into, and returns nil for no words.
func readWords[T int32 | uint32](c *cursor, into []T) []T {
	b := c.take(4 * c.count())
	if len(b) == 0 {
		return nil
	}
	into = slices.Grow(into[:0], len(b)/4)[:len(b)/4]
	for i := range into {
		into[i] = T(le.Uint32(b[4*i:]))
	}
	return into
}
