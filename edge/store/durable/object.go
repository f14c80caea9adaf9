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
	}
	if !s.exists() {
		return nil, store.NotFound(name)
	}
	p, err := s.profile()
	if err != nil {
		return nil, err
	}
	if s.Shards > 1 {
		o.open = o.join(p, s.holders(name))
	} else {
		o.open = newShard(o.Storage, *s, p, o.Capacity)
	}
	return o.open, nil
}

// Footprint is about the memory that the object's items take, or will once they are read.
func (o *Object) Footprint() int {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if s, ok := o.open.(*shard); ok {
		return s.currentState().Bytes
	}
	if s, _ := o.state(); s != nil { // a request that needs the state reports any error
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
	}
	if shards < 1 || shards > MaxShards {
		return nil, false, signature.Invalid("shards", "is %d; it must be from 1 to %d", shards, MaxShards)
	}
	o.mutex.Lock()
	defer o.mutex.Unlock()
	c, err := o.load(name)
	switch {
	case errors.Is(err, collection.ErrNotFound):
		fresh := state{Format: formatVersion, Profile: wire.FromProfile(p), Shards: shards}
		c, err = o.create(context.WithoutCancel(ctx), name, fresh)
		return c, err == nil, err
	case err != nil:
		return nil, false, err
	case exactly && c.Shards() != shards:
		const problem = "collection %q %w with shards: %d; to change that, export it and import it into a new one"
		return nil, false, fmt.Errorf(problem, name, collection.ErrExists, c.Shards())
	}
	return c, false, store.SameProfile(name, c.Profile(), p)
}

func (o *Object) create(ctx context.Context, name string, s state) (store.Collection, error) {
	// An earlier try may have left something.
	if err := o.erase(ctx, name); err != nil {
		return nil, err
	}
	if err := o.Peers.SetListed(ctx, name, true); err != nil {
		return nil, unavailable("the list of collections", err)
	}
	if err := o.begin(ctx, name, s); err != nil {
		return nil, err
	}
	return o.load(name)
}

// begin gives an empty object a state.
func (o *Object) begin(ctx context.Context, name string, s state) error {
	if s.Shards == 1 {
		if err := o.Storage.Transact(slices.Values([]Statement{{SQL: schema}})); err != nil {
			return err
		}
		return s.save(o.Storage)
	}
	ofShard := s
	ofShard.Shards = 1
	definition, err := json.Marshal(ofShard)
	if err != nil {
		return err
	}
	return o.tellShards(ctx, name, s, http.MethodPut, definition, func() error { return s.save(o.Storage) })
}

// tellShards marks the collection as unfinished, sends each shard a request, and then calls finish.
func (o *Object) tellShards(
	ctx context.Context, name string, s state, method string, body []byte, finish func() error,
) error {
	s.Unfinished = true
	if err := s.save(o.Storage); err != nil {
		return err
	}
	var group errgroup.Group
	for _, object := range s.holders(name) {
		group.Go(func() error {
			if _, err := o.Peers.Send(ctx, object, method, body); err != nil {
				return unavailable(object, err)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return finish()
}

// Drop implements [store.Catalog].
func (o *Object) Drop(ctx context.Context, name string) error {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	s, err := o.state()
	if err != nil {
		return err
	}
	if s == nil {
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
	o.open = nil
	if s.Shards > 1 {
		return o.tellShards(ctx, name, *s, http.MethodDelete, nil, o.Storage.Erase)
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
	if err == nil {
		err = o.reset(r.Context(), r.Method, body)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
	}
}

// reset erases a shard. For a PUT, it then gives it the state in the body.
func (o *Object) reset(ctx context.Context, method string, body []byte) error {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if err := o.erase(ctx, ""); err != nil || method != http.MethodPut {
		return err
	}
	s, err := readState(body)
	if err != nil {
		return err
	}
	return o.begin(ctx, "", *s)
}

var errMissing = errors.New("it is missing")

func (o *Object) answer(ctx context.Context, message []byte, bodyErr error) []byte {
	c, err := o.Open(ctx, "")
	switch {
	case errors.Is(bodyErr, store.ErrFull):
		return sharded.Refusal(bodyErr)
	case bodyErr != nil:
		return sharded.Refusal(signature.Invalid("body", "its part for one shard could not be taken: %v", bodyErr))
	case errors.Is(err, collection.ErrNotFound):
		return sharded.Refusal(errMissing)
	case err != nil:
		return sharded.Refusal(err)
	}
	return sharded.Answer(ctx, c.(*shard), message)
}
