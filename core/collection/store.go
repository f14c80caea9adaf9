package collection

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/core/sqfd"
	"github.com/semblance/semblance/internal/fields"
	"github.com/semblance/semblance/internal/index"
)

// Store keeps a collection's bytes. Calls of Commit never overlap.
type Store interface {
	// Commit makes a change durable, all of it or none.
	Commit(Change) error
}

// Stream is a [Store] that takes new records one at a time, which spares the memory of a whole batch.
type Stream interface {
	// CommitEach is Commit. Each record overwrites the last.
	CommitEach(remove []uint64, put iter.Seq[Record]) error
}

// Record is one item in a store. Keys rise, and no two living items share one.
type Record struct {
	Key uint64
	// Item is the item's binary form, then what was computed from it alone.
	Item []byte
	// Projection names a basis and holds the item's projections under it. It may be
	// missing or out of date, and is then computed again.
	Projection []byte
}

// Change is one commit.
type Change struct {
	// Put adds records. One with no Item replaces only the Projection of its key.
	Put    []Record
	Delete []uint64
	// Basis, if not nil, replaces the stored one.
	Basis []byte
}

// ErrDamaged is wrapped by the error for a record that cannot be read.
var ErrDamaged = errors.New("the stored collection is damaged")

var le = binary.LittleEndian

func (c *Collection) save(added []*staged, removed []*entry) error {
	if c.store == nil {
		return nil
	}
	var change Change
	for _, e := range removed {
		change.Delete = append(change.Delete, e.key)
	}
	if stream, ok := c.store.(Stream); ok {
		return stream.CommitEach(change.Delete, func(yield func(Record) bool) {
			var r Record
			for _, s := range added {
				if r = c.record(s, r); !yield(r) {
					return
				}
			}
		})
	}
	for _, s := range added {
		change.Put = append(change.Put, c.record(s, Record{Item: make([]byte, 0, 1280)}))
	}
	return c.store.Commit(change)
}

// record reuses the memory of into.
func (c *Collection) record(s *staged, into Record) Record {
	b := signature.AppendItem(into.Item[:0], c.item(s.entry))
	b = append(le.AppendUint32(b, uint32(len(s.source()))), s.source()...)
	all := fields.Of(s.meta())
	b = le.AppendUint32(b, uint32(len(all)))
	for _, field := range all {
		b = le.AppendUint64(b, field.Hash())
	}
	for _, row := range s.rows {
		b = appendWords(le.AppendUint64(b, math.Float64bits(row.Ref.Self)), row.Sketch)
	}
	return Record{s.key, b, appendProjections(into.Projection[:0], s.basis, s.rows)}
}

func appendWords[T int32 | uint32](b []byte, words []T) []byte {
	b = le.AppendUint32(slices.Grow(b, 4+4*len(words)), uint32(len(words)))
	for _, word := range words {
		b = le.AppendUint32(b, uint32(word))
	}
	return b
}

func appendProjections(b []byte, basis *index.Basis, rows []index.Row[*window]) []byte {
	if basis != nil {
		b = le.AppendUint64(b, basis.ID())
		for _, row := range rows {
			b = appendWords(b, row.Projection)
		}
	}
	return b
}

// saveProjections stores a new basis, and then the projections under it, some at a
// time so that writes go on.
func (c *Collection) saveProjections(s *state) error {
	if c.store == nil {
		return nil
	}
	// A row's place in the index, by its item's key, so that the store writes in order.
	type place struct {
		window *window
		row    int
	}
	places := make([]place, 0, s.windows)
	for _, rows := range s.rows {
		row := 0
		for w := range rows.Refs() {
			places, row = append(places, place{w, row}), row+1
		}
	}
	slices.SortFunc(places, func(a, b place) int { return cmp.Compare(a.window.item.key, b.window.item.key) })
	change := Change{Basis: append(le.AppendUint64(nil, uint64(s.trainedAt)), s.basis.Bytes()...)}
	for len(places) > 0 {
		c.writing.Lock()
		for size := 0; len(places) > 0 && size < c.commitBytes(); {
			e := places[0].window.item
			rows := make([]index.Row[*window], len(e.windows))
			for _, p := range places[:len(rows)] {
				rows[p.window.Number] = s.rows[p.window.shelf()].Row(p.row)
			}
			if places = places[len(rows):]; e.removed.Load() == 0 {
				b := appendProjections(nil, s.basis, rows)
				change.Put, size = append(change.Put, Record{Key: e.key, Projection: b}), size+len(b)
			}
		}
		err := c.store.Commit(change)
		c.writing.Unlock()
		if change = (Change{}); err != nil {
			return err
		}
	}
	return nil
}

// Restore fills a new collection from its store: the last Basis, and every record. It
// keeps none of their memory, and computes nothing that they hold.
func (c *Collection) Restore(basis []byte, records iter.Seq2[Record, error]) error {
	c.writing.Lock()
	defer c.writing.Unlock()
	w := c.borrow()
	defer c.workers.Put(w)
	stored, trainedAt := readBasis(basis, c.profile)
	// The index copies its rows, so each batch reuses the memory of the last.
	memory := make([]staged, 256)
	var batch []*staged
	var shape state
	var windows int
	flush := func() {
		next := *c.state.Load()
		next.Form, next.basis, next.trainedAt = shape.Form, shape.basis, shape.trainedAt
		c.publish(next, batch, nil)
		for _, s := range batch {
			if len(s.rows) > 16 {
				s.rows = nil // a recording's are too large to keep
			}
		}
		batch, windows = batch[:0], 0
	}
	for record, err := range records {
		if err != nil {
			return err
		}
		s := &memory[len(batch)]
		err = s.read(record, stored)
		if err == nil {
			err = shape.fits(c.profile, s.windows[0].Packed)
		}
		if err != nil {
			return fmt.Errorf("%w: record %d: %s", ErrDamaged, record.Key, err.Error())
		}
		// A collection that was emptied may since have been filled with points of other dimensions.
		if stored != nil && stored.Dims() == shape.Dims {
			shape.basis, shape.trainedAt = stored, trainedAt
		}
		s.project(w, &shape)
		c.lastKey, batch = max(c.lastKey, record.Key), append(batch, s)
		if windows += len(s.windows); windows >= len(memory) {
			flush()
		}
	}
	flush()
	return nil
}

// readBasis returns nil for one that cannot be read, which is only trained again.
func readBasis(stored []byte, p profile.Profile) (basis *index.Basis, trainedAt int) {
	if len(stored) > 8 {
		basis, _ = index.ReadBasis(stored[8:], p.Kernel)
		trainedAt = int(le.Uint64(stored))
	}
	return basis, trainedAt
}

// cursor reads numbers, and turns nil when it runs out.
type cursor []byte

func (c *cursor) take(n int) (b []byte) {
	if n > len(*c) {
		*c = nil
		return make([]byte, 8)
	}
	b, *c = (*c)[:n], (*c)[n:]
	return b
}

// readWords reuses the memory of into, and returns nil for no words.
func readWords[T int32 | uint32](c *cursor, into []T) []T {
	b := c.take(4 * int(le.Uint32(c.take(4))))
	if len(b) == 0 {
		return nil
	}
	into = slices.Grow(into[:0], len(b)/4)[:len(b)/4]
	for i := 0; len(b) >= 4; i, b = i+1, b[4:] {
		into[i] = T(le.Uint32(b))
	}
	return into
}

func (s *staged) read(r Record, basis *index.Basis) error {
	it, rest, err := signature.ReadItem(r.Item)
	if err != nil {
		return err
	}
	data, projections := cursor(rest), cursor(r.Projection)
	source := string(data.take(int(le.Uint32(data.take(4)))))
	data.take(8 * int(le.Uint32(data.take(4))))
	summary := fields.Summary(fields.Of(it.Meta)...)
	e := newEntry(it, source)
	e.key = r.Key
	s.entry, s.basis, s.rows = e, nil, slices.Grow(s.rows[:0], len(it.Windows))[:len(it.Windows)]
	current := basis != nil && le.Uint64(projections.take(8)) == basis.ID()
	for i, w := range it.Windows {
		prepared := sqfd.Prepared{Packed: w.Signature, Self: math.Float64frombits(le.Uint64(data.take(8)))}
		e.windows[i] = window{refine.Window{Prepared: prepared, Start: w.Start, Number: int32(i), Part: w.Part}, w.End, e}
		row := index.Row[*window]{Ref: &e.windows[i], Bits: summary, Sketch: readWords(&data, s.rows[i].Sketch)}
		if current {
			row.Projection = readWords(&projections, s.rows[i].Projection)
			current = projections != nil && len(row.Projection) == basis.Words()
		}
		if s.rows[i] = row; data == nil || row.Sketch != nil && len(row.Sketch) != w.Signature.Dims() {
			return errors.New("it is cut short")
		}
	}
	if current {
		s.basis = basis
	}
	return nil
}
