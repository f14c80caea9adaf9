package bolt

import (
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"go.etcd.io/bbolt"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/edge/store"
	"github.com/semblance/semblance/edge/wire"
)

// Store is a [store.Catalog]. It maintains its collections' indexes in the background.
type Store struct {
	db     *bbolt.DB
	path   string
	access Access

	mutex sync.Mutex
	open  map[string]*opened

	stopping    context.Context
	stop        func()
	maintenance sync.WaitGroup
}

type opened struct {
	store.Memory
	records     *records
	maintaining atomic.Bool
}

// Apply implements [store.Collection].
func (o *opened) Apply(ctx context.Context, b collection.Batch) error {
	return explainFull(o.Memory.Apply(ctx, b))
}

// Names implements [store.Catalog].
func (s *Store) Names(context.Context) (names []string, err error) {
	err = guard(func() error {
		return s.db.View(func(tx *bbolt.Tx) error {
			return tx.Bucket(bucketCollections).ForEachBucket(func(name []byte) error {
				names = append(names, string(name))
				return nil
			})
		})
	})
	return names, err
}

// Open implements [store.Catalog]. In a store that is open to [Write], the first call for a
// collection reads all of it.
func (s *Store) Open(_ context.Context, name string) (store.Collection, error) {
	if s.access == Read {
		return s.peek(name)
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.load(name)
}

func (s *Store) load(name string) (store.Collection, error) {
	if o := s.open[name]; o != nil {
		return o, nil
	}
	o := &opened{records: &records{db: s.db, name: []byte(name)}}
	err := s.view(name, func(bucket *bbolt.Bucket) (err error) {
		o.Collection, err = o.records.restore(bucket)
		return err
	})
	if err != nil {
		return nil, err
	}
	if s.open[name] = o; s.access == Write {
		o.Changed = func() { s.maintain(o) }
		s.maintain(o)
	}
	return o, nil
}

// view reads a collection's bucket.
func (s *Store) view(name string, read func(*bbolt.Bucket) error) error {
	err := guard(func() error {
		return s.db.View(func(tx *bbolt.Tx) error {
			if bucket := tx.Bucket(bucketCollections).Bucket([]byte(name)); bucket != nil {
				return read(bucket)
			}
			return store.NotFound(name)
		})
	})
	if err != nil && !errors.Is(err, collection.ErrNotFound) {
		return fmt.Errorf("%s, collection %q: %w", s.path, name, err)
	}
	return err
}

// maintain starts a collection's maintenance, if it needs any and has none running.
func (s *Store) maintain(o *opened) {
	if s.stopping.Err() != nil || !o.NeedsMaintenance() || !o.maintaining.CompareAndSwap(false, true) {
		return
	}
	s.maintenance.Go(func() {
		err := o.Maintain(s.stopping)
		// The old index is a third of the heap, and would stay resident long after its last search.
		time.AfterFunc(2*time.Second, debug.FreeOSMemory)
		if o.maintaining.Store(false); err == nil {
			s.maintain(o)
		} else if s.stopping.Err() == nil && !o.records.dropped.Load() {
			slog.Warn("the index could not be saved; answers stay exact", "collection", string(o.records.name), "error", err)
		}
	})
}

// Create implements [store.Catalog].
func (s *Store) Create(
	_ context.Context, name string, p profile.Profile, layout ...store.Layout,
) (store.Collection, bool, error) {
	if err := store.RefuseShards(layout); err != nil {
		return nil, false, err
	}
	if err := store.CheckName(name); err != nil {
		return nil, false, err
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if c, err := s.load(name); err == nil {
		return c, false, store.SameProfile(name, c.Profile(), p)
	} else if !errors.Is(err, collection.ErrNotFound) {
		return nil, false, err
	}
	definition, err := json.Marshal(wire.FromProfile(p))
	if err != nil {
		return nil, false, err
	}
	if err := s.db.Update(func(tx *bbolt.Tx) error { return createRecords(tx, name, definition) }); err != nil {
		return nil, false, explainFull(err)
	}
	c, err := s.load(name)
	return c, true, err
}

// Drop implements [store.Catalog].
func (s *Store) Drop(_ context.Context, name string) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	o := s.open[name]
	err := s.db.Update(func(tx *bbolt.Tx) error {
		if tx.Bucket(bucketCollections).Bucket([]byte(name)) == nil {
			return store.NotFound(name)
		}
		if o != nil {
			o.records.dropped.Store(true)
		}
		return tx.Bucket(bucketCollections).DeleteBucket([]byte(name))
	})
	if err == nil {
		delete(s.open, name)
	} else if o != nil {
		o.records.dropped.Store(false)
	}
	return explainFull(err)
}

// Settle waits until no maintenance is left to do, or ctx ends.
func (s *Store) Settle(ctx context.Context) {
	defer context.AfterFunc(ctx, s.stop)()
	s.maintenance.Wait()
}

// Close stops any maintenance, which loses nothing, and closes the file.
func (s *Store) Close() error {
	s.stop()
	s.maintenance.Wait()
	return s.db.Close()
}
