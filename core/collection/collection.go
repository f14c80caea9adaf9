// Package collection keeps items in memory and searches them exactly.
//
// Searches read an immutable snapshot, so they never wait for a write, and see a batch
// whole or not at all. The package starts no goroutines: its host calls
// [Collection.Maintain] when [Collection.NeedsMaintenance] says so.
package collection

import (
	"bytes"
	"cmp"
	"errors"
	"iter"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/semblance/semblance/core/emd"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/index"
)

// ErrNotFound is wrapped by the error for an ID that no item has.
var ErrNotFound = errors.New("not found")

// Collection is a set of items of one profile. It is safe for concurrent use.
type Collection struct {
	profile profile.Profile
	store   Store
	small   bool
	state   atomic.Pointer[state]
	workers sync.Pool

	// writing orders writes, and maintaining calls of Maintain.
	writing, maintaining sync.Mutex
	lastKey              uint64

	queueing sync.Mutex
	queue    []*write

	// naming guards byID, which changes only while writing is held too.
	naming sync.RWMutex
	byID   map[string]*entry
}

// state is the collection at one version.
type state struct {
	version uint64
	// rows holds the whole windows, then the parts: a query's parts read only the first.
	rows  [2]index.Index[*window]
	basis *index.Basis
	// trainedAt is the size that called for the last training.
	trainedAt int
	// leftUnsorted is how many rows the last build could give no box.
	leftUnsorted int
	// items and windows count the living.
	items, windows int
	// bytes is the memory of the living, and deadBytes that of the removed who still have rows.
	bytes, deadBytes int
	Form
}

// New returns an empty collection of a built-in or defined profile. Every change goes to
// the store before it takes effect; with a nil store, the collection is only in memory.
func New(p profile.Profile, store Store) (*Collection, error) {
	if _, err := refine.NewLoop(p); err != nil {
		return nil, err
	}
	c := &Collection{profile: p, store: store, byID: map[string]*entry{}}
	c.state.Store(new(state))
	return c, nil
}

// worker is the scratch space of one call.
type worker struct {
	*refine.Loop
	scratch   index.Scratch
	basis     *index.Basis
	projector *index.Projector
}

func (c *Collection) borrow() *worker {
	if w, ok := c.workers.Get().(*worker); ok {
		return w
	}
	loop, _ := refine.NewLoop(c.profile) // New has checked the profile
	return &worker{Loop: loop}
}

func (w *worker) on(b *index.Basis) *index.Projector {
	if w.basis != b {
		w.basis, w.projector = b, b.NewProjector()
	}
	return w.projector
}

// Profile is the profile of the collection's items.
func (c *Collection) Profile() profile.Profile { return c.profile }

// Len is the number of items.
func (c *Collection) Len() int { return c.state.Load().items }

// Version changes whenever the items do.
func (c *Collection) Version() uint64 { return c.state.Load().version }

func (c *Collection) find(id string) (*entry, error) {
	c.naming.RLock()
	defer c.naming.RUnlock()
	if e := c.byID[id]; e != nil {
		return e, nil
	}
	return nil, about(id, ErrNotFound)
}

// Get returns the item with an ID.
func (c *Collection) Get(id string) (signature.Item, error) {
	e, err := c.find(id)
	if err != nil {
		return signature.Item{}, err
	}
	return c.item(e), nil
}

func (c *Collection) item(e *entry) signature.Item {
	it := signature.Item{ID: e.id(), Profile: c.profile.SignatureName(), Meta: bytes.Clone(e.meta()), Source: signature.DecodeSource(e.source()), Windows: make([]signature.Window, len(e.windows))}
	for i, w := range e.windows {
		it.Windows[i] = signature.Window{Signature: w.Packed, Start: w.Start, End: w.end, Part: w.Part}
	}
	return it
}

// All yields the items that are there now, in order of ID.
func (c *Collection) All() iter.Seq[signature.Item] { return c.After("", math.MaxInt/2) }

// After is All for the first n items, at least one, whose IDs come after a given one.
func (c *Collection) After(id string, n int) iter.Seq[signature.Item] {
	if n <= 0 {
		return func(func(signature.Item) bool) {}
	}
	n = min(n, math.MaxInt/2)
	var entries []*entry
	var last *entry
	trim := func() {
		slices.SortFunc(entries, func(a, b *entry) int { return cmp.Compare(a.id(), b.id()) })
		entries = entries[:min(n, len(entries))]
	}
	for w := range c.state.Load().living() {
		if e := w.item; w.Number == 0 && e.id() > id && (last == nil || e.id() < last.id()) {
			if entries = append(entries, e); len(entries) > 2*n {
				trim()
				last = entries[n-1]
			}
		}
	}
	trim()
	return func(yield func(signature.Item) bool) {
		for _, e := range entries {
			if !yield(c.item(e)) {
				return
			}
		}
	}
}

func (s *state) living() iter.Seq[*window] {
	return func(yield func(*window) bool) {
		for _, rows := range s.rows {
			for w := range rows.Refs() {
				if w.item.livesIn(s) && !yield(w) {
					return
				}
			}
		}
	}
}

// Sketch returns a signature's sketch, or nil if sketches cannot bound its EMD: that needs equal totals.
func Sketch(p signature.Packed) emd.Sketch {
	if !p.OnGrid() || p.Total() != profile.Total {
		return nil
	}
	return emd.NewSketch(p)
}
