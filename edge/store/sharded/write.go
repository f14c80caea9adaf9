package sharded

import (
	"context"
	"errors"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/store"
)

// Apply implements [store.Collection].
func (c *Collection) Apply(ctx context.Context, b collection.Batch) error {
	if err := b.Validate(); err != nil {
		return err
	}
	parts, touched := c.divide(b)
	// A batch that lies in one shard is checked as it is written, unless it may set the shape.
	c.writing.RLock()
	if touched == 1 && (c.shape.Dims > 0 || len(b.Put) == 0 || c.Profile().Fingerprints()) {
		defer c.writing.RUnlock()
		if _, err := c.shapeWith(b); err != nil {
			return err
		}
		return c.write(ctx, parts)
	}
	c.writing.RUnlock()

	c.writing.Lock()
	defer c.writing.Unlock()
	shape, err := c.shapeWith(b)
	if err != nil {
		return err
	}
	err = c.each(sizeOfAll(parts), func(i int, s Shard) error {
		if len(parts[i].Put)+len(parts[i].Patch) > 0 {
			return s.Check(ctx, parts[i])
		}
		if shape != c.shape {
			return checkShape(ctx, s, b.Put[0])
		}
		return nil
	})
	if err != nil {
		return err
	}
	c.shape = shape
	return c.write(ctx, parts)
}

// checkShape asks a shard whether a valid item has the shape of those that it holds, which only it knows.
func checkShape(ctx context.Context, s Shard, it signature.Item) error {
	window := it.Windows[0]
	window.Part = false
	sample := signature.Item{ID: it.ID, Profile: it.Profile, Windows: []signature.Window{window}}
	err := s.Check(ctx, collection.Batch{Put: []signature.Item{sample}})
	if errors.Is(err, store.ErrFull) {
		return nil
	}
	return err
}

// shapeWith checks a batch's items, and returns the shape that the collection has with them.
func (c *Collection) shapeWith(b collection.Batch) (collection.Shape, error) {
	shape := c.shape
	for _, it := range b.Put {
		if err := shape.Admit(c.Profile(), it); err != nil {
			return shape, err
		}
	}
	return shape, nil
}

// divide returns each shard's part of a batch, and how many of those are not empty.
func (c *Collection) divide(b collection.Batch) (parts []collection.Batch, touched int) {
	parts = make([]collection.Batch, len(c.shards))
	for _, id := range b.Delete {
		part := &parts[Of(id, len(parts))]
		part.Delete = append(part.Delete, id)
	}
	for _, patch := range b.Patch {
		part := &parts[Of(patch.ID, len(parts))]
		part.Patch = append(part.Patch, patch)
	}
	for _, it := range b.Put {
		part := &parts[Of(it.ID, len(parts))]
		part.Put = append(part.Put, it)
	}
	for i := range parts {
		parts[i].KeepExisting = b.KeepExisting
		if !isEmpty(parts[i]) {
			touched++
		}
	}
	return parts, touched
}

// write goes on if the client has gone, so that only a failure leaves a batch half done.
func (c *Collection) write(ctx context.Context, parts []collection.Batch) error {
	return c.each(sizeOfAll(parts), func(i int, s Shard) error {
		if isEmpty(parts[i]) {
			return nil
		}
		return s.Apply(context.WithoutCancel(ctx), parts[i])
	})
}

func isEmpty(b collection.Batch) bool { return len(b.Put)+len(b.Delete)+len(b.Patch) == 0 }

func sizeOfAll(parts []collection.Batch) (size int) {
	for _, part := range parts {
		for _, it := range part.Put {
			size += sizeOf(it)
		}
	}
	return size
}
