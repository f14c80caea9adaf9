package postgres

import (
	"cmp"
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/fields"
)

func about(id string, err error) error { return fmt.Errorf("item %.80q: %w", id, err) }

// staged is a batch as rows.
type staged struct {
	// put holds the ID of each item by its key, and touched all the keys of the batch.
	put     map[key]string
	touched []key
	windows []*window

	itemRows, windowRows, boundRows [][]any
}

var itemColumns = []string{"key", "spread", "collection", "windows", "id", "origin", "tags", "meta"}

// Apply implements [store.Collection]. Of an item's Source only an origin is kept: a path would
// leave its machine, and would mean some other file to the next server.
func (c *Collection) Apply(ctx context.Context, b collection.Batch) error {
	if err := c.fixShape(ctx, b.Put); err != nil {
		return err
	}
	// Projecting takes longest, so it is done before the turn to write is taken.
	var projectedOn int64
	var on *basis
	err := c.view(ctx, func(tx pgx.Tx, s state) (err error) {
		if _, err = c.admit(s.Shape, b.Put); err == nil {
			projectedOn = s.basis
			on, err = c.loadBasis(ctx, tx, s, s.basis)
		}
		return err
	})
	if err != nil || len(b.Put)+len(b.Delete) == 0 {
		return err
	}
	x := c.stage(b)
	x.boundRows = c.boundRows(on, x.windows)
	var after state
	err = c.update(ctx, func(tx pgx.Tx, s state) error {
		if s.basis != projectedOn {
			on, err := c.loadBasis(ctx, tx, s, s.basis)
			if err != nil {
				return err
			}
			projectedOn, x.boundRows = s.basis, c.boundRows(on, x.windows)
		}
		after = s
		return x.write(ctx, tx, b.KeepExisting)
	})
	if err == nil && collection.TrainingDue(after.windows+len(x.windows), after.trainedAt) {
		c.maintainSoon()
	}
	return err
}

// admit checks items, and returns the shape that the collection has with them.
func (c *Collection) admit(shape collection.Shape, items []signature.Item) (collection.Shape, error) {
	for _, it := range items {
		if err := shape.Admit(c.profile, it); err != nil {
			return shape, err
		}
	}
	return shape, nil
}

// fixShape gives a collection the shape of its first valid batch. That is committed before any
// item is, since a shard may commit when the coordinator does not.
func (c *Collection) fixShape(ctx context.Context, items []signature.Item) error {
	if c.shaped.Load() || len(items) == 0 {
		return nil
	}
	err := c.update(ctx, func(tx pgx.Tx, s state) error {
		shape, err := c.admit(s.Shape, items)
		if err == nil && shape != s.Shape {
			_, err = tx.Exec(ctx, "UPDATE semblance.collections SET dims = $2, total = $3 WHERE number = $1", c.number, shape.Dims, shape.Total)
		}
		return err
	})
	c.shaped.Store(err == nil)
	return err
}

func (c *Collection) stage(b collection.Batch) *staged {
	loop := c.borrowLoop()
	defer c.loops.Put(loop)
	x := &staged{put: make(map[key]string, len(b.Put))}
	for _, id := range b.Delete {
		x.touched = append(x.touched, c.keyOf(id))
	}
	// Of two with one ID, the later wins.
	for i := len(b.Put) - 1; i >= 0; i-- {
		it, k := b.Put[i], c.keyOf(b.Put[i].ID)
		if _, taken := x.put[k]; taken {
			continue
		}
		x.put[k], x.touched = it.ID, append(x.touched, k)
		all := fields.Of(it.Meta)
		x.itemRows = append(x.itemRows, []any{
			k, k.spread(), c.number, int32(len(it.Windows)), []byte(it.ID), []byte(it.Source.Origin), tagsOf(all), it.Meta,
		})
		bits := int64(fields.Summary(all...))
		for number, prepared := range loop.Prepare(it) {
			w := &window{prepared, k.window(number), it.Windows[number].End, bits}
			x.windows, x.windowRows = append(x.windows, w), append(x.windowRows, w.row(c.number))
		}
	}
	return x
}

// write deletes and inserts, since postgres_fdw has no ON CONFLICT DO UPDATE.
func (x *staged) write(ctx context.Context, tx pgx.Tx, keepExisting bool) error {
	var old []key
	var k key
	var count int
	err := each(ctx, tx, "DELETE FROM semblance.items WHERE key = ANY($1) RETURNING key, windows", []any{x.touched}, []any{&k, &count}, func() error {
		if id, replaced := x.put[k]; replaced && keepExisting {
			return about(id, collection.ErrExists)
		}
		old = k.appendWindows(old, count)
		return nil
	})
	for _, table := range []string{"windows", "bounds"} {
		if err == nil && len(old) > 0 {
			_, err = tx.Exec(ctx, "DELETE FROM semblance."+table+" WHERE key = ANY($1)", old)
		}
	}
	if err != nil {
		return err
	}
	// After an error the transaction refuses the rest at once.
	return cmp.Or(copyRows(ctx, tx, "items", itemColumns, x.itemRows),
		copyRows(ctx, tx, "windows", windowColumns, x.windowRows), copyRows(ctx, tx, "bounds", boundColumns, x.boundRows))
}
