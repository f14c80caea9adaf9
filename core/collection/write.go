package collection

import (
	"errors"
	"iter"
	"slices"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/core/sqfd"
	"github.com/semblance/semblance/internal/fields"
	"github.com/semblance/semblance/internal/index"
)

// ErrExists is wrapped by the error for an ID that is taken, in a batch that may not replace.
var ErrExists = errors.New("exists already")

// Batch is a change that is made whole or not at all.
type Batch struct {
	// Put adds items, or replaces those with the same IDs. Of two with one ID, the later wins.
	Put []signature.Item
	// Delete removes items, before any is put. IDs that are not there are passed
	// over, so that a batch is safe to send again.
	Delete []string
	// Patch changes the metadata of items that are there. A batch that patches does nothing else.
	Patch []Patch
	// KeepExisting makes it an error to replace an item.
	KeepExisting bool
}

// Put adds or replaces items, all of them or none.
func (c *Collection) Put(items ...signature.Item) error { return c.Apply(Batch{Put: items}) }

// Delete removes items, all of them or none.
func (c *Collection) Delete(ids ...string) error { return c.Apply(Batch{Delete: ids}) }

// staged is an item with all that is computed from it.
type staged struct {
	*entry
	rows []index.Row[*window]
	// basis is the one that the rows' projections are under, or nil.
	basis *index.Basis
}

func (c *Collection) stage(w *worker, it signature.Item) (staged, error) {
	if err := checkStorable(c.profile, it); err != nil {
		return staged{}, err
	}
	it, err := it.Stored()
	if err != nil {
		return staged{}, err
	}
	summary := fields.Summary(fields.Of(it.Meta)...)
	e := newEntry(it, it.Source.Encode())
	s := staged{entry: e, rows: make([]index.Row[*window], len(it.Windows))}
	for i, prepared := range w.Prepare(it) {
		e.windows[i] = window{Window: prepared, item: e}
		s.rows[i] = index.Row[*window]{Ref: &e.windows[i], Bits: summary, Sketch: Sketch(prepared.Packed)}
	}
	return s, nil
}

func (c *Collection) stageAll(w *worker, items []signature.Item) ([]*staged, error) {
	all := make([]*staged, len(items))
	for i, it := range items {
		s, err := c.stage(w, it)
		if err != nil {
			return nil, about(it.ID, err)
		}
		all[i] = &s
	}
	w.project(c.state.Load(), all...)
	return all, nil
}

// project gives the items' rows projections under the state's basis, if they lack them.
func (w *worker) project(now *state, items ...*staged) {
	var rows []*index.Row[*window]
	for _, s := range items {
		if s.basis == now.basis || len(s.windows) == 0 || s.windows[0].Dims() != now.shape.Dims {
			continue
		}
		s.basis = now.basis
		for i := range s.rows {
			rows = append(rows, &s.rows[i])
		}
	}
	for some := range slices.Chunk(rows, projectedAtOnce) {
		signatures := make([]sqfd.Prepared, len(some))
		for i, row := range some {
			signatures[i] = row.Ref.Prepared
		}
		for i, projection := range w.on(now.basis).ProjectAll(signatures) {
			some[i].Projection = projection
		}
	}
}

// projectedAtOnce is how many windows go to a projector in one call.
const projectedAtOnce = 64

// fit reports why the entry cannot join signatures of a shape. The first sets the shape.
func (e *entry) fit(p profile.Profile, shape *Shape) error {
	for i := range e.windows {
		if err := shape.fit(p, e.windows[i].Packed); err != nil {
			return err
		}
	}
	return nil
}

// write is a batch on its way to the store.
type write struct {
	Batch
	staged []*staged
	done   bool
	err    error
}

// Apply makes a change. Batches that arrive while the store is busy share its next commit.
func (c *Collection) Apply(b Batch) error {
	w := c.borrow()
	defer c.workers.Put(w)
	items, err := c.stageAll(w, b.Put)
	if err != nil {
		return err
	}
	mine := &write{Batch: b, staged: items}
	c.queueing.Lock()
	c.queue = append(c.queue, mine)
	c.queueing.Unlock()

	c.sorting.RLock()
	defer c.sorting.RUnlock()
	c.writing.Lock()
	defer c.writing.Unlock()
	if !mine.done {
		c.queueing.Lock()
		writes := c.queue
		c.queue = nil
		c.queueing.Unlock()
		c.commit(w, writes)
	}
	return mine.err
}

// outcome holds what each ID of a commit comes to. Nil means that it is removed.
type outcome map[string]*staged

// commit makes the writes that are valid, in order, as one change to the store.
func (c *Collection) commit(w *worker, writes []*write) {
	next := *c.state.Load()
	final := outcome{}
	var accepted []*write
	for _, x := range writes {
		x.done = true
		x.err = c.accept(w, x, &next.shape, final)
		if x.err == nil {
			accepted = append(accepted, x)
		}
	}
	var added []*staged
	for _, x := range accepted {
		for _, s := range x.staged {
			if final[s.id()] == s {
				c.lastKey++
				s.key = c.lastKey
				added = append(added, s)
			}
		}
	}
	w.project(&next, added...)
	var removed []*entry
	for id := range final {
		if e := c.byID[id]; e != nil {
			removed = append(removed, e)
		}
	}
	if len(added)+len(removed) == 0 {
		return
	}
	if err := c.save(added, removed); err != nil {
		for _, x := range accepted {
			x.err = err
		}
		return
	}
	next.index(added)
	next.fingerprints = next.fingerprints.withWords()
	c.publish(next, added, removed)
}

// latest returns the entry that an ID has after the writes so far, or nil.
func (c *Collection) latest(id string, final outcome) *entry {
	s, changed := final[id]
	switch {
	case !changed:
		return c.byID[id]
	case s == nil:
		return nil
	}
	return s.entry
}

// accept adds a write to the outcome of the earlier ones, or reports why it cannot follow them.
func (c *Collection) accept(w *worker, x *write, shape *Shape, final outcome) error {
	if len(x.Patch) > 0 {
		if err := c.stagePatches(w, x, final); err != nil {
			return err
		}
	}
	nextShape := *shape
	for _, s := range x.staged {
		if x.KeepExisting && c.latest(s.id(), final) != nil {
			return about(s.id(), ErrExists)
		}
		if err := s.fit(c.profile, &nextShape); err != nil {
			return about(s.id(), err)
		}
	}
	*shape = nextShape
	for _, id := range x.Delete {
		final[id] = nil
	}
	for _, s := range x.staged {
		final[s.id()] = s
	}
	return nil
}

// index appends items to the state's indexes.
func (s *state) index(added []*staged) {
	for kind := range s.rows {
		s.rows[kind] = s.rows[kind].Append(rowsOf(added, kind))
	}
	s.fingerprints = s.fingerprints.with(added)
}

// publish makes a change visible that has been saved and indexed.
func (c *Collection) publish(next state, added []*staged, removed []*entry) {
	next.version++
	c.naming.Lock()
	defer c.naming.Unlock()
	for _, e := range removed {
		e.removed.Store(next.version)
		delete(c.byID, e.id())
		next.windows -= len(e.windows)
		next.bytes -= e.footprint()
		next.deadBytes += e.footprint()
	}
	for _, s := range added {
		c.byID[s.id()] = s.entry
		next.windows += len(s.windows)
		next.bytes += s.footprint()
	}
	next.items = len(c.byID)
	c.state.Store(&next)
}

func rowsOf(items []*staged, kindOfView int) iter.Seq[index.Row[*window]] {
	return func(yield func(index.Row[*window]) bool) {
		for _, s := range items {
			for _, row := range s.rows {
				if row.Ref.kindOfView() == kindOfView && !yield(row) {
					return
				}
			}
		}
	}
}
