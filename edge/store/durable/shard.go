package durable

import (
	"context"
	"fmt"
	"iter"
	"log/slog"
	"sync"
	"time"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/store"
)

// shard is the items of one object. It reads them into memory when they are first needed.
type shard struct {
	profile  profile.Profile
	capacity int
	records  records
	// searches bounds how many hold their scratch space at once.
	searches chan struct{}

	loading     sync.Mutex
	items       *collection.Collection
	maintenance *time.Timer

	// writing guards the state, and keeps a check true until its write.
	writing sync.Mutex
	state   state
}

const (
	searchesAtOnce = 3
	// maintenanceDelay lets the answer to a write leave first.
	maintenanceDelay = 100 * time.Millisecond
	// workPerSecond is about what WebAssembly does, in the unit of a [collection.Budget].
	workPerSecond = 8e9
)

// A Worker has one thread, and its clock stands still while it computes, so no deadline can end a
// search. Each pause lets other requests in, and lets the search hear if its client has gone.
var budget = collection.Budget{
	Most:       20 * workPerSecond,
	PauseEvery: workPerSecond / 2,
	Pause:      func() { time.Sleep(time.Millisecond) },
}

func newShard(storage Storage, s state, p profile.Profile, capacity int) *shard {
	return &shard{
		profile: p, capacity: capacity, state: s,
		records:  records{storage: storage},
		searches: make(chan struct{}, searchesAtOnce),
	}
}

func (s *shard) load() (*collection.Collection, error) {
	s.loading.Lock()
	defer s.loading.Unlock()
	if s.items != nil {
		return s.items, nil
	}
	if s.records.dropped.Load() {
		return nil, errDropped
	}
	items, err := collection.NewWith(s.profile,
		collection.Options{Store: &s.records, Memory: s.capacity, Budget: budget})
	if err != nil {
		return nil, err
	}
	if err := s.records.restore(items); err != nil {
		return nil, err
	}
	s.items = items
	s.maintenance = time.AfterFunc(maintenanceDelay, s.maintain)
	return items, nil
}

func (s *shard) maintain() {
	if s.records.dropped.Load() {
		return
	}
	if err := s.items.Maintain(context.Background()); err != nil {
		slog.Warn("the index could not be saved; answers stay exact", "error", err)
	}
}

func (s *shard) Shards() int              { return 1 }
func (s *shard) Profile() profile.Profile { return s.profile }

func (s *shard) Len(context.Context) (int, error) { return s.currentState().Items, nil }

func (s *shard) currentState() state {
	s.writing.Lock()
	defer s.writing.Unlock()
	return s.state
}

func (s *shard) Get(_ context.Context, id string) (signature.Item, error) {
	items, err := s.load()
	if err != nil {
		return signature.Item{}, err
	}
	return items.Get(id)
}

// pageItems is how many items a slow reader can keep from being freed.
const pageItems = 1000

func (s *shard) After(_ context.Context, id string, n int) iter.Seq2[signature.Item, error] {
	return func(yield func(signature.Item, error) bool) {
		items, err := s.load()
		if err != nil {
			yield(signature.Item{}, err)
			return
		}
		for after, left := id, n; left > 0; left -= pageItems {
			count := 0
			for it := range items.After(after, min(left, pageItems)) {
				if !yield(it, nil) {
					return
				}
				after = it.ID
				count++
			}
			if count < pageItems {
				return
			}
		}
	}
}

func (s *shard) List(ctx context.Context) iter.Seq2[signature.Item, error] {
	return s.After(ctx, "", store.Everything)
}

func (s *shard) Export(ctx context.Context) iter.Seq2[signature.Item, error] {
	return store.ExportAll(ctx, s)
}

func (s *shard) Check(_ context.Context, b collection.Batch) error {
	items, err := s.load()
	if err != nil {
		return err
	}
	growth, err := items.Check(b)
	if err == nil && growth > 0 && items.Footprint()+growth > s.capacity {
		return fmt.Errorf("%w: a shard holds %d of its %d bytes, and the batch needs %d more",
			store.ErrFull, items.Footprint(), s.capacity, growth)
	}
	return err
}

func (s *shard) Apply(ctx context.Context, b collection.Batch) error {
	items, err := s.load()
	if err != nil {
		return err
	}
	// Writes that leave no pause for maintenance must not outrun it: it frees memory, and training needs some.
	s.maintain()
	s.writing.Lock()
	defer s.writing.Unlock()
	if s.records.dropped.Load() {
		return errDropped
	}
	if err := s.Check(ctx, b); err != nil {
		return err
	}
	if err := items.Apply(b); err != nil {
		return err
	}
	s.maintenance.Reset(maintenanceDelay)
	// The platform commits writes with no pause between them as one.
	s.state.Items = items.Len()
	s.state.Bytes = items.Footprint()
	return s.state.save(s.records.storage)
}

func (s *shard) Search(ctx context.Context, q collection.Query) (collection.Answer, error) {
	return collection.Search(ctx, s, q)
}

func (s *shard) Nearest(ctx context.Context, step collection.Step) (collection.Answer, error) {
	select {
	case s.searches <- struct{}{}:
		defer func() { <-s.searches }()
	case <-ctx.Done():
		return collection.Answer{}, ctx.Err()
	}
	items, err := s.load()
	if err != nil {
		return collection.Answer{}, err
	}
	return items.Nearest(ctx, step)
}

// drop waits for any write, and refuses later ones.
func (s *shard) drop() {
	s.writing.Lock()
	defer s.writing.Unlock()
	s.records.dropped.Store(true)
}

// Match implements [store.Collection].
func (s *shard) Match(ctx context.Context, it signature.Item) (bool, error) {
	return store.MatchBySearch(ctx, s, it)
}
