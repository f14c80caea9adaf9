package bolt

import (
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"

	"go.etcd.io/bbolt"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/edge/store"
	"github.com/semblance/semblance/edge/wire"
)

// Names implements [store.Catalog].
func (s *Store) Names(context.Context) ([]string, error) {
	names, err := s.names()
	return names, withAdvice(err)
}

func (f *file) names() (names []string, err error) {
	err = f.read(func(tx *bbolt.Tx) error {
		return tx.Bucket(bucketCollections).ForEach(func(name, _ []byte) error {
			if collectionIn(tx, string(name)) == nil {
				return fmt.Errorf("%w: its list of collections cannot be read", ErrDamaged)
			}
			names = append(names, string(name))
			return nil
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

// load needs s.mutex to be held.
func (s *Store) load(name string) (store.Collection, error) {
	if o := s.open[name]; o != nil {
		return o, nil
	}
	o := &opened{records: &records{file: s.file, name: name}}
	err := s.view(name, func(bucket *bbolt.Bucket) (err error) {
		o.Collection, err = o.records.restore(bucket)
		return err
	})
	if err != nil {
		return nil, err
	}
	s.open[name] = o
	if s.access == Write {
		o.Changed = func() { s.maintain(o) }
		s.maintain(o)
	}
	return o, nil
}

// view reads a collection's bucket.
func (s *Store) view(name string, read func(*bbolt.Bucket) error) error {
	err := s.read(func(tx *bbolt.Tx) error {
		bucket := collectionIn(tx, name)
		if bucket == nil {
			return store.NotFound(name)
		}
		return read(bucket)
	})
	if err != nil && !errors.Is(err, collection.ErrNotFound) {
		return fmt.Errorf("%s, collection %q: %w", s.path, name, withAdvice(err))
	}
	return err
}

// count checks every record, so that a damaged collection is never described as if it were whole.
func (s *Store) count(name string) (items int, err error) {
	err = s.view(name, func(bucket *bbolt.Bucket) error {
		defer readAhead(s.path)()
		for _, err := range allRecords(bucket) {
			if err != nil {
				return err
			}
			items++
		}
		return nil
	})
	return items, err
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
	existing, err := s.load(name)
	if err == nil {
		return existing, false, store.SameProfile(name, existing.Profile(), p)
	}
	if !errors.Is(err, collection.ErrNotFound) {
		return nil, false, err
	}
	definition, err := json.Marshal(wire.FromProfile(p))
	if err != nil {
		return nil, false, err
	}
	if err := s.update(func(tx *bbolt.Tx) error { return createRecords(tx, name, definition) }); err != nil {
		return nil, false, err
	}
	created, err := s.load(name)
	return created, true, err
}

// Drop implements [store.Catalog].
func (s *Store) Drop(_ context.Context, name string) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.update(func(tx *bbolt.Tx) error {
		if collectionIn(tx, name) == nil {
			return store.NotFound(name)
		}
		if o := s.open[name]; o != nil {
			tx.OnCommit(func() {
				o.records.dropped.Store(true)
				delete(s.open, name)
			})
		}
		if err := tx.Bucket(bucketCollections).DeleteBucket([]byte(name)); err != nil {
			return err
		}
		return s.noteRemoval(tx)
	})
}
