// Package sharded makes one collection of several. An item's shard follows from its ID,
// and a search asks every shard and merges their answers, so it is that of one collection.
//
// A batch is checked in all its shards before any of them writes, and is then atomic in
// each. If a shard fails between the two, the batch is safe to send again. A shard that
// does not answer is an error, and never makes an answer shorter.
package sharded

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"iter"
	"sync"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/store"
)

// Shard is one part of a collection. Its After may yield a large item as its ID alone.
type Shard interface {
	collection.Backend
	Len(ctx context.Context) (int, error)
	After(ctx context.Context, id string, n int) iter.Seq2[signature.Item, error]
	Export(ctx context.Context) iter.Seq2[signature.Item, error]
	Apply(ctx context.Context, b collection.Batch) error
	// Check reports why Apply would refuse a batch now. Want of room is the last reason that it gives.
	Check(ctx context.Context, b collection.Batch) error
}

// Collection is a [store.Collection], and must be the only writer of its shards.
type Collection struct {
	shards []Shard
	// writing is shared by batches that lie in one shard, which need no separate check.
	writing sync.RWMutex
	// shape is zero until a signature has been written through this value.
	shape collection.Shape
}

// New joins shards of one profile. Their number and order must never change.
func New(shards ...Shard) *Collection { return &Collection{shards: shards} }

// Of returns the number of an ID's shard. Stored collections depend on it.
func Of(id string, shards int) int {
	sum := sha256.Sum256([]byte(id))
	return int(binary.BigEndian.Uint64(sum[:]) % uint64(shards))
}

// mostAtOnce is how many bytes may be on their way to the shards at once.
const mostAtOnce = 4 << 20

// sizeOf is about the bytes of an item's content.
func sizeOf(it signature.Item) int {
	size := it.Fingerprint.Size()
	for _, w := range it.Windows {
		size += 4 * len(w.Signature.Words())
	}
	return size
}

// each asks all the shards, and returns the error of the first that has one. It asks them
// at once, unless that would send too many bytes.
func (c *Collection) each(bytes int, ask func(i int, s Shard) error) error {
	failures := make([]error, len(c.shards))
	var group sync.WaitGroup
	for i, s := range c.shards {
		group.Go(func() { failures[i] = ask(i, s) })
		if bytes > mostAtOnce {
			group.Wait()
		}
	}
	group.Wait()
	for _, err := range failures {
		if err != nil {
			return err
		}
	}
	return nil
}

// Shards implements [store.Collection].
func (c *Collection) Shards() int { return len(c.shards) }

// Profile implements [store.Collection].
func (c *Collection) Profile() profile.Profile { return c.shards[0].Profile() }

// Len implements [store.Collection].
func (c *Collection) Len(ctx context.Context) (total int, err error) {
	counts := make([]int, len(c.shards))
	err = c.each(0, func(i int, s Shard) (err error) {
		counts[i], err = s.Len(ctx)
		return err
	})
	for _, n := range counts {
		total += n
	}
	return total, err
}

// Get implements [store.Collection].
func (c *Collection) Get(ctx context.Context, id string) (signature.Item, error) {
	return c.shards[Of(id, len(c.shards))].Get(ctx, id)
}

// run is the items of one shard, in order.
type run struct {
	next func() (signature.Item, error, bool)
	head signature.Item
	more bool
}

func (r *run) advance() (err error) {
	r.head, err, r.more = r.next()
	return err
}

// earliest returns the run whose head has the least ID, or nil when all have ended.
func earliest(runs []run) (first *run) {
	for i := range runs {
		if r := &runs[i]; r.more && (first == nil || r.head.ID < first.head.ID) {
			first = r
		}
	}
	return first
}

// After implements [store.Collection], by merging the shards' runs.
func (c *Collection) After(ctx context.Context, id string, n int) iter.Seq2[signature.Item, error] {
	return func(yield func(signature.Item, error) bool) {
		runs := make([]run, len(c.shards))
		for i, s := range c.shards {
			next, stop := iter.Pull2(s.After(ctx, id, n))
			defer stop()
			runs[i].next = next
		}
		if err := c.merge(ctx, runs, n, yield); err != nil {
			yield(signature.Item{}, err)
		}
	}
}

func (c *Collection) merge(ctx context.Context, runs []run, n int, yield func(signature.Item, error) bool) error {
	if err := c.each(0, func(i int, _ Shard) error { return runs[i].advance() }); err != nil {
		return err
	}
	for first := earliest(runs); first != nil && n > 0; first = earliest(runs) {
		it := first.head
		var err error
		if !it.HasContent() {
			it, err = c.Get(ctx, it.ID)
		}
		switch {
		case errors.Is(err, collection.ErrNotFound): // it has just been deleted
		case err != nil:
			return err
		case !yield(it, nil):
			return nil
		default:
			n--
		}
		if err := first.advance(); err != nil {
			return err
		}
	}
	return nil
}

// List implements [store.Collection].
func (c *Collection) List(ctx context.Context) iter.Seq2[signature.Item, error] {
	return c.After(ctx, "", store.Everything)
}

// Export implements [store.Collection], one shard after another. Merging them would take short pages, and
// so more requests than a Worker may make.
func (c *Collection) Export(ctx context.Context) iter.Seq2[signature.Item, error] {
	return func(yield func(signature.Item, error) bool) {
		for _, s := range c.shards {
			for it, err := range s.Export(ctx) {
				if !yield(it, err) || err != nil {
					return
				}
			}
		}
	}
}
