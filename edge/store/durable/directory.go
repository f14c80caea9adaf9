package durable

import (
	"context"
	"errors"
	"net/http"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/edge/store"
	"github.com/semblance/semblance/edge/store/sharded"
)

// Directory is a [store.Catalog] that describes every collection, and wakes none. Only a
// collection's own [Object] changes it.
type Directory struct{ Peers Peers }

// resultBytes is the most IDs and metadata that one search may gather from all its shards.
const resultBytes = 4 << 20

// holders lists the objects that have a collection's items.
func (s *state) holders(name string) (objects []string) {
	if s.Shards == 1 {
		return []string{objectOf(name)}
	}
	for i := range s.Shards {
		objects = append(objects, shardObject(name, i))
	}
	return objects
}

func (d Directory) join(p profile.Profile, objects []string) *sharded.Collection {
	var shards []sharded.Shard
	for _, object := range objects {
		shards = append(shards, sharded.Remote{
			Of: p, ReplyBytes: resultBytes / len(objects),
			Send: func(ctx context.Context, message []byte) ([]byte, error) {
				return d.Peers.Send(ctx, object, http.MethodPost, message)
			},
			Count: func(ctx context.Context) (int, error) {
				u, err := d.usage(ctx, object)
				return u.Items, err
			},
		})
	}
	return sharded.New(shards...)
}

func (d Directory) peek(ctx context.Context, object string) (s *state, memory int, err error) {
	data, memory, err := d.Peers.Peek(ctx, object)
	if err != nil {
		return nil, 0, unavailable(object, err)
	}
	s, err = readState(data)
	return s, memory, err
}

func (d Directory) find(ctx context.Context, name string) (*state, error) {
	s, _, err := d.peek(ctx, objectOf(name))
	if err == nil && !s.exists() {
		err = store.NotFound(name)
	}
	return s, err
}

// Usage is how full a shard is.
type Usage struct {
	// Bytes counts towards [Object.Capacity]. Memory is that of its Go instance, or 0 if it has none now.
	Items, Bytes, Memory int
}

func (d Directory) usage(ctx context.Context, object string) (Usage, error) {
	s, memory, err := d.peek(ctx, object)
	if err != nil {
		return Usage{}, err
	}
	if !s.exists() {
		return Usage{}, unavailable(object, errMissing)
	}
	return Usage{s.Items, s.Bytes, memory}, nil
}

// Usage describes each shard of a collection.
func (d Directory) Usage(ctx context.Context, name string) (all []Usage, err error) {
	s, err := d.find(ctx, name)
	if err != nil {
		return nil, err
	}
	for _, object := range s.holders(name) {
		u, err := d.usage(ctx, object)
		if err != nil {
			return nil, err
		}
		all = append(all, u)
	}
	return all, nil
}

// Names implements [store.Catalog].
func (d Directory) Names(ctx context.Context) ([]string, error) {
	names, err := d.Peers.Listed(ctx)
	if err != nil {
		return nil, unavailable("the list of collections", err)
	}
	return names, nil
}

// Open implements [store.Catalog]. The collection is good only for [store.Describe].
func (d Directory) Open(ctx context.Context, name string) (store.Collection, error) {
	s, err := d.find(ctx, name)
	if err != nil {
		return nil, err
	}
	p, err := s.profile()
	if err != nil {
		return nil, err
	}
	return d.join(p, s.holders(name)), nil
}

// Create implements [store.Catalog], by refusing.
func (Directory) Create(context.Context, string, profile.Profile, ...store.Layout) (store.Collection, bool, error) {
	return nil, false, errors.ErrUnsupported
}

// Drop implements [store.Catalog], by refusing.
func (Directory) Drop(context.Context, string) error { return errors.ErrUnsupported }
