package bolt

import (
	"context"
	"encoding/binary"
	"errors"
	"iter"
	"sync"
	"sync/atomic"

	"go.etcd.io/bbolt"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/store"
)

// unread is a collection of a store that is open to [Read]. It stays on the disk until it is
// asked for more than its size and a few searches.
type unread struct {
	store    *Store
	name     string
	profile  profile.Profile
	items    int
	searches atomic.Int64
	load     func() (store.Collection, error)
}

// unreadSearches take about half as long together as reading the collection does.
const unreadSearches = 4

func (s *Store) peek(name string) (store.Collection, error) {
	u := &unread{store: s, name: name, load: sync.OnceValues(func() (store.Collection, error) {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		return s.load(name)
	})}
	err := s.view(name, func(bucket *bbolt.Bucket) (err error) {
		u.items = int(bucket.Bucket(bucketItems).Sequence())
		u.profile, err = profileIn(bucket)
		return err
	})
	if err != nil {
		return nil, err
	}
	return u, nil
}

func (u *unread) Profile() profile.Profile         { return u.profile }
func (u *unread) Len(context.Context) (int, error) { return u.store.count(u.name) }

func (u *unread) Search(ctx context.Context, q collection.Query) (answer collection.Answer, err error) {
	err = collection.ErrRestore
	if u.searches.Add(1) <= unreadSearches {
		damage := u.store.view(u.name, func(bucket *bbolt.Bucket) error {
			defer readAhead(u.store.path)()
			answer, err = collection.Search(ctx, u.in(bucket), q)
			return nil
		})
		if damage != nil {
			return answer, damage
		}
	}
	if !errors.Is(err, collection.ErrRestore) {
		return answer, err
	}
	c, err := u.load()
	if err != nil {
		return answer, err
	}
	return c.Search(ctx, q)
}

func (u *unread) in(bucket *bbolt.Bucket) collection.Records {
	items := bucket.Bucket(bucketItems)
	return collection.Records{
		Of: u.profile, Basis: unseal(keyBasis, bucket.Get(keyBasis)), Items: u.items,
		Projections: func(yield func(uint64, []byte) bool) {
			all := bucket.Bucket(bucketProjections).Cursor()
			for key, value := all.First(); key != nil && yield(binary.BigEndian.Uint64(key), unseal(key, value)); {
				key, value = all.Next()
			}
		},
		Keys: func(yield func(uint64) bool) {
			all := items.Cursor()
			for key, _ := all.First(); key != nil && yield(binary.BigEndian.Uint64(key)); {
				key, _ = all.Next()
			}
		},
		Item: func(number uint64) ([]byte, error) {
			key := binary.BigEndian.AppendUint64(nil, number)
			if item := unseal(key, items.Get(key)); item != nil {
				return item, nil
			}
			return nil, collection.ErrRestore // which names the damage
		},
	}
}

func (u *unread) Get(ctx context.Context, id string) (signature.Item, error) {
	c, err := u.load()
	if err != nil {
		return signature.Item{}, err
	}
	return c.Get(ctx, id)
}

func (u *unread) Apply(context.Context, collection.Batch) error {
	return errors.New("the store is open only for reading")
}

func (u *unread) After(ctx context.Context, id string, n int) iter.Seq2[signature.Item, error] {
	return loaded(u, func(c store.Collection) iter.Seq2[signature.Item, error] { return c.After(ctx, id, n) })
}

func (u *unread) Shards() int { return 0 }

func (u *unread) List(ctx context.Context) iter.Seq2[signature.Item, error] {
	return u.After(ctx, "", store.Everything)
}

func (u *unread) Export(ctx context.Context) iter.Seq2[signature.Item, error] {
	return loaded(u, func(c store.Collection) iter.Seq2[signature.Item, error] { return c.Export(ctx) })
}

func loaded[T any](u *unread, list func(store.Collection) iter.Seq2[T, error]) iter.Seq2[T, error] {
	c, err := u.load()
	if err != nil {
		return func(yield func(T, error) bool) { yield(*new(T), err) }
	}
	return list(c)
}

// Match implements [store.Collection].
func (u *unread) Match(ctx context.Context, it signature.Item) (bool, error) {
	return store.MatchBySearch(ctx, u, it)
}
