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
	"fmt"
	"iter"
	"sync"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/store"
)

// Shard is one part of a collection. Its After may yield a large item as its ID alone.
type Shard interface {
	Profile() profile.Profile
	Len(ctx context.Context) (int, error)
	Get(ctx context.Context, id string) (signature.Item, error)
	After(ctx context.Context, id string, n int) iter.Seq2[signature.Item, error]
	Apply(ctx context.Context, b collection.Batch) error
	Search(ctx context.Context, q collection.Query) (collection.Answer, error)
	// Check reports why Apply would refuse a batch now. Want of room is the last reason that it gives.
	Check(ctx context.Context, b collection.Batch) error
}

// Collection is a [store.Collection], and must be the only writer of its shards.
type Collection struct {
	shards []Shard
	// writing is shared by batches that lie in one shard, which need no separate check.
	writing sync.RWMutex
	// form is zero until a signature has been written through this value.
	form collection.Form
}

// New joins shards of one profile. Their number and order must never change.
func New(shards ...Shard) *Collection { return &Collection{shards: shards} }

// Of returns the number of an ID's shard. Stored collections depend on it.
func Of(id string, shards int) int {
	sum := sha256.Sum256([]byte(id))
	return int(binary.BigEndian.Uint64(sum[:]) % uint64(shards))
}

// manyWindows is how many may be on their way to the shards at once.
const manyWindows = 4000

// each asks all the shards, and returns the error of the first that has one. It asks them
// at once, unless that would send many windows.
func (c *Collection) each(windows int, ask func(i int, s Shard) error) error {
	failures := make([]error, len(c.shards))
	var group sync.WaitGroup
	for i, s := range c.shards {
		if group.Go(func() { failures[i] = ask(i, s) }); windows > manyWindows {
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

// After implements [store.Collection], by merging the shards' runs.
func (c *Collection) After(ctx context.Context, id string, n int) iter.Seq2[signature.Item, error] {
	type run struct {
		next func() (signature.Item, error, bool)
		head signature.Item
		more bool
	}
	return func(yield func(signature.Item, error) bool) {
		runs := make([]run, len(c.shards))
		for i, s := range c.shards {
			next, stop := iter.Pull2(s.After(ctx, id, n))
			defer stop()
			runs[i].next = next
		}
		advance := func(r *run) (err error) {
			r.head, err, r.more = r.next()
			return err
		}
		err := c.each(0, func(i int, _ Shard) error { return advance(&runs[i]) })
		for left := n; err == nil && left > 0; left-- {
			var first *run
			for i := range runs {
				if r := &runs[i]; r.more && (first == nil || r.head.ID < first.head.ID) {
					first = r
				}
			}
			if first == nil {
				return
			}
			it := first.head
			if len(it.Windows) == 0 {
				it, err = c.Get(ctx, it.ID)
			}
			if errors.Is(err, collection.ErrNotFound) {
				left++ // it has just been deleted
			} else if err != nil {
				break
			} else if !yield(it, nil) {
				return
			}
			err = advance(first)
		}
		if err != nil {
			yield(signature.Item{}, err)
		}
	}
}

// List implements [store.Collection].
func (c *Collection) List(ctx context.Context) iter.Seq2[signature.Item, error] {
	return c.After(ctx, "", store.Everything)
}

// Export implements [store.Collection].
func (c *Collection) Export(ctx context.Context) iter.Seq2[signature.Item, error] {
	return store.ExportAll(ctx, c)
}

func isEmpty(b collection.Batch) bool { return len(b.Put)+len(b.Delete) == 0 }

func windowsOf(parts []collection.Batch) (n int) {
	for _, part := range parts {
		for _, it := range part.Put {
			n += len(it.Windows)
		}
	}
	return n
}

// Apply implements [store.Collection].
func (c *Collection) Apply(ctx context.Context, b collection.Batch) error {
	parts, touched := c.divide(b)
	c.writing.RLock()
	if form := c.form; touched == 1 && (form.Dims > 0 || len(b.Put) == 0) {
		defer c.writing.RUnlock()
		if err := c.admit(&form, b); err != nil {
			return err
		}
		return c.write(ctx, parts)
	}
	c.writing.RUnlock()

	c.writing.Lock()
	defer c.writing.Unlock()
	form := c.form
	if err := c.admit(&form, b); err != nil {
		return err
	}
	err := c.each(windowsOf(parts), func(i int, s Shard) error {
		if len(parts[i].Put) > 0 {
			return s.Check(ctx, parts[i])
		} else if form == c.form {
			return nil
		}
		// Only the shards know the form of what they hold already.
		if err := s.Check(ctx, collection.Batch{Put: []signature.Item{sample(b.Put[0])}}); !errors.Is(err, store.ErrFull) {
			return err
		}
		return nil
	})
	if err != nil {
		return err
	}
	c.form = form
	return c.write(ctx, parts)
}

// sample is one whole window of a valid item, with nothing else of it.
func sample(it signature.Item) (s signature.Item) {
	s.ID, s.Profile, s.Windows = it.ID, it.Profile, append(s.Windows, it.Windows[0])
	s.Windows[0].Part = false
	return s
}

func (c *Collection) admit(form *collection.Form, b collection.Batch) error {
	for _, it := range b.Put {
		if err := form.Admit(c.Profile(), it); err != nil {
			return fmt.Errorf("item %.80q: %w", it.ID, err)
		}
	}
	return nil
}

func (c *Collection) divide(b collection.Batch) (parts []collection.Batch, touched int) {
	parts = make([]collection.Batch, len(c.shards))
	partOf := func(id string) *collection.Batch {
		part := &parts[Of(id, len(parts))]
		if part.KeepExisting = b.KeepExisting; isEmpty(*part) {
			touched++
		}
		return part
	}
	for _, id := range b.Delete {
		part := partOf(id)
		part.Delete = append(part.Delete, id)
	}
	for _, it := range b.Put {
		part := partOf(it.ID)
		part.Put = append(part.Put, it)
	}
	return parts, touched
}

// write goes on if the client has gone, so that only a failure leaves a batch half done.
func (c *Collection) write(ctx context.Context, parts []collection.Batch) error {
	return c.each(windowsOf(parts), func(i int, s Shard) error {
		if isEmpty(parts[i]) {
			return nil
		}
		return s.Apply(context.WithoutCancel(ctx), parts[i])
	})
}
