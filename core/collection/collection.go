// Package collection keeps items in memory, and has the one plan that every search follows,
// wherever its items lie: see [Search].
//
// Searches read an immutable snapshot, so they never wait for a write, and see a batch
// whole or not at all. The package starts no goroutines: its host calls
// [Collection.Maintain] when [Collection.NeedsMaintenance] says so.
package collection

import (
	"cmp"
	"errors"
	"fmt"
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
	memory  int
	budget  Budget
	// effort is how many times its size the collection counts as, in choosing a basis.
	effort  int
	state   atomic.Pointer[state]
	workers sync.Pool
	columns columns

	// The locks are taken in this order.
	// maintaining orders calls of Maintain.
	maintaining sync.Mutex
	// sorting is shared by all that use an index, and held whole to sort one where it lies.
	sorting sync.RWMutex
	// writing orders commits, and guards lastKey.
	writing sync.Mutex
	lastKey uint64
	// queueing guards the batches that wait for the next commit.
	queueing sync.Mutex
	queue    []*write
	// naming guards byID, which changes only while writing is held too.
	naming sync.RWMutex
	byID   map[string]*entry
}

// state is the collection at one version.
type state struct {
	version uint64
	shape   Shape
	// items and windows count the living.
	items, windows int
	// bytes is the memory of the living, and deadBytes that of the removed who are still in an index.
	bytes, deadBytes int

	// rows indexes the signatures, with projections under the basis if there is one.
	rows  [kindsOfView]index.Index[*window]
	basis *index.Basis
	// rowOrder changes whenever rows move. Until then they are only added to.
	rowOrder int
	// trainedAt is the size that called for the last training.
	trainedAt int
	// leftUnsorted is how many rows the last sorting could give no box.
	leftUnsorted int

	fingerprints fingerprints
}

// New returns an empty collection of a built-in or defined profile. Every change goes to
// the store before it takes effect; with a nil store, the collection is only in memory.
func New(p profile.Profile, store Store) (*Collection, error) {
	return NewWith(p, Options{Store: store})
}

// NewWith is [New] with more options.
func NewWith(p profile.Profile, options Options) (*Collection, error) {
	if _, err := refine.NewLoop(p); err != nil {
		return nil, err
	}
	c := &Collection{
		profile: p, store: options.Store, memory: options.Memory, budget: options.Budget, effort: effortFor(p, options),
		byID: map[string]*entry{},
	}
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
	loop, _ := refine.NewLoop(c.profile) // NewWith has checked the profile
	return &worker{Loop: loop}
}

func (w *worker) on(b *index.Basis) *index.Projector {
	if w.basis != b {
		w.basis = b
		w.projector = b.NewProjector()
	}
	return w.projector
}

// Profile is the profile of the collection's items.
func (c *Collection) Profile() profile.Profile { return c.profile }

// Len is the number of items.
func (c *Collection) Len() int { return c.state.Load().items }

// Version changes whenever the items do.
func (c *Collection) Version() uint64 { return c.state.Load().version }

// snapshot returns the present state, and those of some items that are in it.
func (c *Collection) snapshot(ids []string) (*state, []*entry) {
	c.naming.RLock()
	defer c.naming.RUnlock()
	var found []*entry
	for _, id := range ids {
		if e := c.byID[id]; e != nil {
			found = append(found, e)
		}
	}
	return c.state.Load(), found
}

func (c *Collection) find(id string) (*entry, error) {
	_, found := c.snapshot([]string{id})
	if len(found) == 0 {
		return nil, about(id, ErrNotFound)
	}
	return found[0], nil
}

func about(id string, err error) error { return fmt.Errorf("item %.80q: %w", id, err) }

// Get returns the item with an ID.
func (c *Collection) Get(id string) (signature.Item, error) {
	e, err := c.find(id)
	if err != nil {
		return signature.Item{}, err
	}
	return e.item(c.profile), nil
}

// All yields the items that are there now, in order of ID.
func (c *Collection) All() iter.Seq[signature.Item] { return c.After("", math.MaxInt) }

// After is All for the first n items whose IDs come after a given one.
func (c *Collection) After(id string, n int) iter.Seq[signature.Item] {
	entries := c.firstAfter(id, n)
	return func(yield func(signature.Item) bool) {
		for _, e := range entries {
			if !yield(e.item(c.profile)) {
				return
			}
		}
	}
}

// firstAfter holds twice n entries at most, so that a page of a large collection needs little memory.
func (c *Collection) firstAfter(id string, n int) []*entry {
	if n <= 0 {
		return nil
	}
	c.sorting.RLock()
	defer c.sorting.RUnlock()
	var first []*entry
	var last *entry
	trim := func() {
		slices.SortFunc(first, func(a, b *entry) int { return cmp.Compare(a.id(), b.id()) })
		first = first[:min(n, len(first))]
	}
	for e := range c.state.Load().livingEntries() {
		if e.id() <= id || last != nil && e.id() > last.id() {
			continue
		}
		first = append(first, e)
		if len(first)/2 > n {
			trim()
			last = first[n-1]
		}
	}
	trim()
	return first
}

func (s *state) livingEntries() iter.Seq[*entry] {
	return func(yield func(*entry) bool) {
		for _, e := range s.fingerprints.entries {
			if e.livesIn(s) && !yield(e) {
				return
			}
		}
		for w := range s.livingWindows() {
			if w.Number == 0 && !yield(w.item) {
				return
			}
		}
	}
}

func (s *state) livingWindows() iter.Seq[*window] {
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
