package collection

import (
	"errors"
	"fmt"

	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/fields"
	"github.com/semblance/semblance/internal/index"
)

// ErrExists is wrapped by the error for an ID that is taken, in a batch that may not replace.
var ErrExists = errors.New("exists already")

var errNoID = signature.Invalid("id", "is missing")

// Batch is a change that is made whole or not at all.
type Batch struct {
	// Put adds items, or replaces those with the same IDs. Of two with one ID, the later wins.
	Put []signature.Item
	// Delete removes items, before any is put. IDs that are not there are passed
	// over, so that a batch is safe to send again.
	Delete []string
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
	rows  []index.Row[*window]
	basis *index.Basis
}

func (c *Collection) stage(w *worker, it signature.Item) (staged, error) {
	if it.ID == "" {
		return staged{}, errNoID
	}
	if err := c.profile.Check(it); err != nil {
		return staged{}, err
	}
	summary := fields.Summary(fields.Of(it.Meta)...)
	e := newEntry(it, it.Source.Encode())
	s := staged{entry: e, rows: make([]index.Row[*window], len(it.Windows))}
	for i, prepared := range w.Prepare(it) {
		e.windows[i] = window{prepared, it.Windows[i].End, e}
		s.rows[i] = index.Row[*window]{Ref: &e.windows[i], Bits: summary, Sketch: Sketch(prepared.Packed)}
	}
	return s, nil
}

// project gives the rows projections under the state's basis, if they lack them.
func (s *staged) project(w *worker, now *state) {
	if s.basis != now.basis && s.windows[0].Dims() == now.Dims {
		s.basis = now.basis
		for i, row := range s.rows {
			s.rows[i].Projection = w.on(now.basis).Project(row.Ref.Prepared)
		}
	}
}

// write is a batch on its way to the store.
type write struct {
	Batch
	staged []staged
	done   bool
	err    error
}

// Apply makes a change. Batches that arrive while the store is busy share its next commit.
func (c *Collection) Apply(b Batch) error {
	w := c.borrow()
	defer c.workers.Put(w)
	mine := &write{Batch: b, staged: make([]staged, len(b.Put))}
	for i, it := range b.Put {
		var err error
		if mine.staged[i], err = c.stage(w, it); err != nil {
			return about(it.ID, err)
		}
		mine.staged[i].project(w, c.state.Load())
	}
	c.queueing.Lock()
	c.queue = append(c.queue, mine)
	c.queueing.Unlock()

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

func about(id string, err error) error { return fmt.Errorf("item %.80q: %w", id, err) }

// commit makes the writes that are valid, in order, as one change to the store.
func (c *Collection) commit(w *worker, writes []*write) {
	next := *c.state.Load()
	// outcome holds what each ID comes to; nil is removed.
	outcome := map[string]*staged{}
	var accepted []*write
	for _, x := range writes {
		if x.done, x.err = true, c.check(&next, x, outcome); x.err != nil {
			continue
		}
		accepted = append(accepted, x)
		for _, id := range x.Delete {
			outcome[id] = nil
		}
		for i := range x.staged {
			outcome[x.staged[i].id()] = &x.staged[i]
		}
	}
	var added []*staged
	var removed []*entry
	for _, x := range accepted {
		for i := range x.staged {
			if s := &x.staged[i]; outcome[s.id()] == s {
				c.lastKey++
				s.key, added = c.lastKey, append(added, s)
				s.project(w, &next)
			}
		}
	}
	for id := range outcome {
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
	c.publish(next, added, removed)
}

// check reports why a write cannot follow the earlier ones. If it can, next takes on
// the shape of its signatures.
func (c *Collection) check(next *state, x *write, outcome map[string]*staged) error {
	exists := func(id string) bool {
		if s, changed := outcome[id]; changed {
			return s != nil
		}
		return c.byID[id] != nil
	}
	shape := *next
	for _, s := range x.staged {
		if x.KeepExisting && exists(s.id()) {
			return about(s.id(), ErrExists)
		}
		for i := range s.windows {
			if err := shape.fits(c.profile, s.windows[i].Packed); err != nil {
				return about(s.id(), err)
			}
		}
	}
	*next = shape
	return nil
}

// publish makes a saved change visible.
func (c *Collection) publish(next state, added []*staged, removed []*entry) {
	next.version++
	for shelf := range next.rows {
		next.rows[shelf] = next.rows[shelf].Append(func(yield func(index.Row[*window]) bool) {
			for _, s := range added {
				for _, row := range s.rows {
					if row.Ref.shelf() == shelf {
						yield(row)
					}
				}
			}
		})
	}
	c.naming.Lock()
	defer c.naming.Unlock()
	for _, e := range removed {
		e.removed.Store(next.version)
		delete(c.byID, e.id())
		size := e.footprint()
		next.windows, next.bytes, next.deadBytes = next.windows-len(e.windows), next.bytes-size, next.deadBytes+size
	}
	for _, s := range added {
		c.byID[s.id()] = s.entry
		next.windows, next.bytes = next.windows+len(s.windows), next.bytes+s.footprint()
	}
	next.items = len(c.byID)
	c.state.Store(&next)
}
