package durable

import (
	"cmp"
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/store"
	"github.com/semblance/semblance/edge/store/sharded"
	"github.com/semblance/semblance/edge/wire"
)

// Object is the [store.Catalog] of an object that has one collection, or one shard. The
// host sends it only requests that name that collection.
type Object struct {
	Directory
	Storage Storage
	// Capacity is the greatest [collection.Collection.Footprint] of a shard.
	Capacity int
	// Shards is that of a collection that is created with no number.
	Shards int

	mutex sync.Mutex
	open  store.Collection
}

func (o *Object) state() (*state, error) {
	data, err := o.Storage.State()
	if err != nil {
		return nil, err
	}
	return readState(data)
}

// Open implements [store.Catalog]. It reads no items.
func (o *Object) Open(_ context.Context, name string) (store.Collection, error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return o.load(name)
}

func (o *Object) load(name string) (store.Collection, error) {
	if o.open != nil {
		return o.open, nil
	}
	s, err := o.state()
	if err != nil {
		return nil, err
	} else if !s.exists() {
		return nil, store.NotFound(name)
	}
	p, err := s.profile()
	if err != nil {
		return nil, err
	}
	if o.open = newShard(o.Storage, *s, p, o.Capacity); s.Shards > 1 {
		o.open = o.join(p, s.holders(name))
	}
	return o.open, nil
}

// Footprint is about the memory that the object's items take, or will once they are read.
func (o *Object) Footprint() int {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if s, ok := o.open.(*shard); ok {
		return s.tally().Bytes
	} else if s, _ := o.state(); s != nil { // a request that needs the state reports any error
		return s.Bytes
	}
	return 0
}

// Create implements [store.Catalog].
func (o *Object) Create(
	ctx context.Context, name string, p profile.Profile, layout ...store.Layout,
) (store.Collection, bool, error) {
	exactly := store.ShardsIn(layout) != 0
	shards := cmp.Or(store.ShardsIn(layout), o.Shards)
	if err := store.CheckName(name); err != nil {
		return nil, false, err
	} else if shards < 1 || shards > MaxShards {
		return nil, false, signature.Invalid("shards", "is %d; it must be from 1 to %d", shards, MaxShards)
	}
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if c, err := o.load(name); err == nil {
		if has := c.Shards(); exactly && has != shards {
			return nil, false, fmt.Errorf("collection %q %w with shards: %d; to change that, export it and import it into a new one", name, collection.ErrExists, has)
		}
		return c, false, store.SameProfile(name, c.Profile(), p)
	} else if !errors.Is(err, collection.ErrNotFound) {
		return nil, false, err
	}
	ctx = context.WithoutCancel(ctx)
	if err := o.erase(ctx, name); err != nil {
		return nil, false, err
	} else if err := o.Peers.SetListed(ctx, name, true); err != nil {
		return nil, false, unavailable("the list of collections", err)
	} else if err := o.begin(ctx, name, state{Format: formatVersion, Profile: wire.FromProfile(p), Shards: shards}); err != nil {
		return nil, false, err
	}
	c, err := o.load(name)
	return c, true, err
}

// begin gives an empty object a state.
func (o *Object) begin(ctx context.Context, name string, s state) error {
	if s.Shards == 1 {
		if err := o.Storage.Transact(slices.Values([]Statement{{SQL: schema}})); err != nil {
			return err
		}
		return s.save(o.Storage)
	}
	part, unfinished := s, s
	part.Shards, unfinished.Unfinished = 1, true
	definition, err := json.Marshal(part)
	if err != nil {
		return err
	} else if err := unfinished.save(o.Storage); err != nil {
		return err
	} else if err := o.tell(ctx, s.holders(name), http.MethodPut, definition); err != nil {
		return err
	}
	return s.save(o.Storage)
}

func (o *Object) tell(ctx context.Context, objects []string, method string, body []byte) error {
	var group errgroup.Group
	for _, object := range objects {
		group.Go(func() error {
			if _, err := o.Peers.Send(ctx, object, method, body); err != nil {
				return unavailable(object, err)
			}
			return nil
		})
	}
	return group.Wait()
}

// Drop implements [store.Catalog].
func (o *Object) Drop(ctx context.Context, name string) error {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if s, err := o.state(); err != nil {
		return err
	} else if s == nil {
		return store.NotFound(name)
	}
	ctx = context.WithoutCancel(ctx)
	if err := o.erase(ctx, name); err != nil {
		return err
	}
	_ = o.Peers.SetListed(ctx, name, false) // a name with no collection is passed over
	return nil
}

// erase empties the object and its shards. If it fails part way, it can be called again.
func (o *Object) erase(ctx context.Context, name string) error {
	s, err := o.state()
	if err != nil || s == nil {
		return err
	}
	if open, ok := o.open.(*shard); ok {
		open.drop()
	}
	if o.open, s.Unfinished = nil, true; s.Shards > 1 {
		if err := s.save(o.Storage); err != nil {
			return err
		} else if err := o.tell(ctx, s.holders(name), http.MethodDelete, nil); err != nil {
			return err
		}
	}
	return o.Storage.Erase()
}

// ServeHTTP is how a collection's object reaches a shard. It asks for no token, so the
// host must send it nothing from outside.
func (o *Object) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if r.Method == http.MethodPost {
		_, _ = w.Write(o.answer(r.Context(), body, err)) // the asker has gone
		return
	}
	o.mutex.Lock()
	defer o.mutex.Unlock()
	var s *state
	if err == nil {
		err = o.erase(r.Context(), "")
	}
	if err == nil && r.Method == http.MethodPut {
		if s, err = readState(body); err == nil {
			err = o.begin(r.Context(), "", *s)
		}
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
	}
}

var errMissing = errors.New("it is missing")

func (o *Object) answer(ctx context.Context, message []byte, unread error) []byte {
	c, err := o.Open(ctx, "")
	switch {
	case errors.Is(unread, store.ErrFull):
		return sharded.Refusal(unread)
	case unread != nil:
		return sharded.Refusal(signature.Invalid("body", "its part for one shard could not be taken: %v", unread))
	case errors.Is(err, collection.ErrNotFound):
		return sharded.Refusal(errMissing)
	case err != nil:
		return sharded.Refusal(err)
	}
	return sharded.Answer(ctx, c.(*shard), message)
}
