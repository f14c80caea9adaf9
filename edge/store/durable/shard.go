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

	// sorting is held whole to load the items or maintain their index, and shared otherwise.
	sorting sync.RWMutex
	items   *collection.Collection

	// writing guards the rest, and keeps a check true until its write.
	writing     sync.Mutex
	state       state
	maintenance *time.Timer
}

// maintenanceDelay lets the answer to a write leave first.
const maintenanceDelay = 100 * time.Millisecond

func newShard(storage Storage, s state, p profile.Profile, capacity int) *shard {
	return &shard{profile: p, capacity: capacity, records: records{storage: storage}, searches: make(chan struct{}, 3), state: s}
}

// use calls do with the items.
func (s *shard) use(do func(*collection.Collection) error) error {
	s.sorting.RLock()
	if items := s.items; items != nil {
		defer s.sorting.RUnlock()
		return do(items)
	}
	s.sorting.RUnlock()
	if err := s.load(); err != nil {
		return err
	}
	return s.use(do)
}

func (s *shard) load() error {
	s.sorting.Lock()
	defer s.sorting.Unlock()
	if s.items != nil {
		return nil
	} else if s.records.dropped.Load() {
		return errDropped
	}
	items, err := collection.NewSmall(s.profile, &s.records)
	if err == nil {
		err = s.records.restore(items)
	}
	if err != nil {
		return err
	}
	s.items, s.maintenance = items, time.AfterFunc(maintenanceDelay, s.maintain)
	return nil
}

func (s *shard) maintain() {
	if !s.items.NeedsMaintenance() || s.records.dropped.Load() {
		return
	}
	s.sorting.Lock()
	defer s.sorting.Unlock()
	if err := s.items.Maintain(context.Background()); err != nil {
		slog.Warn("the index could not be saved; answers stay exact", "error", err)
	}
}

func (s *shard) Shards() int              { return 1 }
func (s *shard) Profile() profile.Profile { return s.profile }

func (s *shard) Len(context.Context) (int, error) { return s.tally().Items, nil }

func (s *shard) tally() state {
	s.writing.Lock()
	defer s.writing.Unlock()
	return s.state
}

func (s *shard) Get(_ context.Context, id string) (it signature.Item, err error) {
	err = s.use(func(items *collection.Collection) error {
		it, err = items.Get(id)
		return err
	})
	return it, err
}

// pageItems is how many items a slow reader can keep from being freed.
const pageItems = 1000

func (s *shard) After(_ context.Context, id string, n int) iter.Seq2[signature.Item, error] {
	return func(yield func(signature.Item, error) bool) {
		for after, left := id, n; left > 0; left -= pageItems {
			var page iter.Seq[signature.Item]
			if err := s.use(func(items *collection.Collection) error {
				page = items.After(after, min(left, pageItems))
				return nil
			}); err != nil {
				yield(signature.Item{}, err)
				return
			}
			count := 0
			for it := range page {
				if after, count = it.ID, count+1; !yield(it, nil) {
					return
				}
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
	return s.use(func(items *collection.Collection) error { return s.check(items, b) })
}

func (s *shard) check(items *collection.Collection, b collection.Batch) error {
	growth, err := items.Check(b)
	if err == nil && growth > 0 && items.Footprint()+growth > s.capacity {
		return fmt.Errorf("%w: a shard holds %d of its %d bytes, and the batch needs %d more", store.ErrFull, items.Footprint(), s.capacity, growth)
	}
	return err
}

func (s *shard) Apply(_ context.Context, b collection.Batch) error {
	if err := s.use(func(*collection.Collection) error { return nil }); err != nil {
		return err
	}
	// Writes that leave no pause for maintenance must not outrun it: it frees memory, and training needs some.
	s.maintain()
	s.writing.Lock()
	defer s.writing.Unlock()
	return s.use(func(items *collection.Collection) error {
		if s.records.dropped.Load() {
			return errDropped
		} else if err := s.check(items, b); err != nil {
			return err
		} else if err := items.Apply(b); err != nil {
			return err
		}
		s.maintenance.Reset(maintenanceDelay)
		// The platform commits writes with no pause between them as one.
		s.state.Items, s.state.Bytes = items.Len(), items.Footprint()
		return s.state.save(s.records.storage)
	})
}

func (s *shard) Search(ctx context.Context, q collection.Query) (answer collection.Answer, err error) {
	select {
	case s.searches <- struct{}{}:
		defer func() { <-s.searches }()
	case <-ctx.Done():
		return answer, ctx.Err()
	}
	err = s.use(func(items *collection.Collection) error {
		answer, err = items.Search(paced(ctx, items, q), q)
		return err
	})
	return answer, err
}

// drop waits for any write, and refuses later ones.
func (s *shard) drop() {
	s.writing.Lock()
	defer s.writing.Unlock()
	s.records.dropped.Store(true)
}
