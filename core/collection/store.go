package collection

import (
	"cmp"
	"iter"
	"slices"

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

// Change is one commit.
type Change struct {
	// Put adds records. One with no Item replaces only the Projection of its key.
	Put    []Record
	Delete []uint64
	// Basis, if not nil, replaces the stored one.
	Basis []byte
}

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
				r = s.record(c.profile, r)
				if !yield(r) {
					return
				}
			}
		})
	}
	const usualRecordBytes = 1280
	for _, s := range added {
		change.Put = append(change.Put, s.record(c.profile, Record{Item: make([]byte, 0, usualRecordBytes)}))
	}
	return c.store.Commit(change)
}

// placedWindow is a window with its place among the rows of its kind.
type placedWindow struct {
	*window
	row int
}

// saveProjections stores a new basis, and then the projections under it, some at a
// time so that writes go on.
func (c *Collection) saveProjections(s *state) error {
	if c.store == nil {
		return nil
	}
	left := make([]placedWindow, 0, s.windows)
	for _, rows := range s.rows {
		row := 0
		for w := range rows.Refs() {
			left = append(left, placedWindow{w, row})
			row++
		}
	}
	// This brings each item's windows together, and has the store write in order.
	slices.SortFunc(left, func(a, b placedWindow) int { return cmp.Compare(a.item.key, b.item.key) })
	basis := appendBasis(nil, s.basis, s.trainedAt)
	for len(left) > 0 {
		saved, err := c.saveSomeProjections(s, left, basis)
		if err != nil {
			return err
		}
		left = left[saved:]
		basis = nil
	}
	return nil
}

// saveSomeProjections makes one commit, and returns how many of the windows it has dealt with.
func (c *Collection) saveSomeProjections(s *state, windows []placedWindow, basis []byte) (done int, err error) {
	mostBytes := 16 << 20
	if c.memory > 0 {
		mostBytes = 256 << 10
	}
	c.writing.Lock()
	defer c.writing.Unlock()
	change := Change{Basis: basis}
	for size := 0; done < len(windows) && size < mostBytes; {
		e := windows[done].item
		rows := make([]index.Row[*window], len(e.windows))
		for _, w := range windows[done:][:len(rows)] {
			rows[w.Number] = s.rows[w.kindOfView()].Row(w.row)
		}
		done += len(rows)
		if e.removed.Load() == 0 {
			projections := appendProjections(nil, s.basis, rows)
			change.Put = append(change.Put, Record{Key: e.key, Projection: projections})
			size += len(projections)
		}
	}
	return done, c.store.Commit(change)
}

// Restore fills a new collection from its store: the last Basis, and every record, in any order.
// It keeps none of their memory, and computes no distance or projection that they hold.
func (c *Collection) Restore(basis []byte, records iter.Seq2[Record, error]) error {
	c.writing.Lock()
	defer c.writing.Unlock()
	w := c.borrow()
	defer c.workers.Put(w)
	stored, trainedAt := readBasis(basis, c.profile)
	next := *c.state.Load()
	// The index copies its rows, so each batch reuses the memory of the last.
	memory := make([]staged, 256)
	var batch []*staged
	windows := 0
	for record, err := range records {
		if err != nil {
			return err
		}
		s := &memory[len(batch)]
		if err := s.read(record, stored); err != nil {
			return damagedRecord(record.Key, err)
		}
		if err := s.fit(c.profile, &next.shape); err != nil {
			return damagedRecord(record.Key, err)
		}
		// A collection that was emptied may since have been filled with points of other dimensions.
		if stored != nil && stored.Dims() == next.shape.Dims {
			next.basis = stored
			next.trainedAt = trainedAt
		}
		w.project(&next, s)
		c.lastKey = max(c.lastKey, record.Key)
		batch = append(batch, s)
		windows += max(1, len(s.windows))
		if windows >= len(memory) {
			next = c.publishRestored(next, batch)
			batch = batch[:0]
			windows = 0
		}
	}
	next = c.publishRestored(next, batch)
	slices.SortFunc(next.fingerprints.entries, func(a, b *entry) int { return cmp.Compare(a.key, b.key) })
	// Words are indexed much sooner all at once.
	next.fingerprints = next.fingerprints.withWords()
	c.state.Store(&next)
	return nil
}

func (c *Collection) publishRestored(next state, batch []*staged) state {
	next.index(batch)
	c.publish(next, batch, nil)
	for _, s := range batch {
		if len(s.rows) > 16 {
			s.rows = nil // a recording's are too large to keep for the next batch
		}
	}
	return *c.state.Load()
}
