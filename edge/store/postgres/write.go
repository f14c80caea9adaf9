package postgres

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/fields"
)

func about(id string, err error) error { return fmt.Errorf("item %.80q: %w", id, err) }

// Apply implements [store.Collection]. Of an item's Source only an origin is kept: a path would
// leave its machine, and would mean some other file to the next server.
func (c *Collection) Apply(ctx context.Context, b collection.Batch) error {
	if len(b.Patch) > 0 {
		return c.patch(ctx, b)
	}
	if err := c.fixShape(ctx, b.Put); err != nil {
		return err
	}
	var before state
	var newest *basis
	err := c.view(ctx, func(tx pgx.Tx, s state) (err error) {
		if _, err := c.admit(s.Shape, b.Put); err != nil {
			return err
		}
		before = s
		newest, err = c.loadBasis(ctx, tx, s, s.basis)
		return err
	})
	if err != nil || len(b.Put)+len(b.Delete) == 0 {
		return err
	}
	// Projecting takes longest, so it is done before the turn to write is taken.
	change, err := c.stage(b)
	if err != nil {
		return err
	}
	change.boundRows = c.boundRows(newest, change.windows)
	err = c.update(ctx, func(tx pgx.Tx, s state) error {
		if s.basis != before.basis {
			newest, err := c.loadBasis(ctx, tx, s, s.basis)
			if err != nil {
				return err
			}
			change.boundRows = c.boundRows(newest, change.windows)
		}
		before = s
		return change.write(ctx, tx)
	})
	if err == nil && collection.TrainingDue(before.windows+len(change.windows), before.trainedAt) {
		c.maintainSoon()
	}
	return err
}

// patch reads and writes its items in one turn, so that no other write comes between.
func (c *Collection) patch(ctx context.Context, b collection.Batch) error {
	return c.update(ctx, func(tx pgx.Tx, s state) error {
		items, err := b.Patched(func(id string) (signature.Item, error) { return snapshot{c, tx, s}.Get(ctx, id) })
		if err != nil {
			return err
		}
		if _, err := c.admit(s.Shape, items); err != nil {
			return err
		}
		if c.profile.Fingerprints() {
			return updateMeta(ctx, tx, items, c.keyOf)
		}
		// Every window and bound has a summary of the metadata beside it.
		newest, err := c.loadBasis(ctx, tx, s, s.basis)
		if err != nil {
			return err
		}
		change, err := c.stage(collection.Batch{Put: items})
		if err != nil {
			return err
		}
		change.boundRows = c.boundRows(newest, change.windows)
		return change.write(ctx, tx)
	})
}

// updateMeta changes only the table items, and leaves postings as they are.
func updateMeta(ctx context.Context, tx pgx.Tx, items []signature.Item, keyOf func(id string) key) error {
	var updates pgx.Batch
	for _, it := range items {
		updates.Queue("UPDATE semblance.items SET meta = $2, tags = $3 WHERE key = $1",
			keyOf(it.ID), it.Meta, tagsOf(fields.Of(it.Meta)))
	}
	return tx.SendBatch(ctx, &updates).Close()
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
		if err != nil || shape == s.Shape {
			return err
		}
		_, err = tx.Exec(ctx, "UPDATE semblance.collections SET dims = $2, total = $3 WHERE number = $1",
			c.number, shape.Dims, shape.Total)
		return err
	})
	c.shaped.Store(err == nil)
	return err
}

// staged is a batch as rows.
type staged struct {
	collection   int32
	keepExisting bool
	// put holds the ID of each item by its key, and touched all the keys of the batch.
	put     map[key]string
	touched []key

	windows      []*window
	fingerprints []keyedFingerprint

	itemRows, windowRows, boundRows [][]any
}

var itemColumns = []string{"key", "spread", "collection", "windows", "id", "origin", "tags", "meta"}

// stage leaves out the bounds, which depend on the basis.
func (c *Collection) stage(b collection.Batch) (*staged, error) {
	change := &staged{collection: c.number, keepExisting: b.KeepExisting, put: make(map[key]string, len(b.Put))}
	for _, id := range b.Delete {
		change.touched = append(change.touched, c.keyOf(id))
	}
	// Of two with one ID, the later wins.
	for _, it := range slices.Backward(b.Put) {
		k := c.keyOf(it.ID)
		if _, taken := change.put[k]; taken {
			continue
		}
		change.put[k] = it.ID
		change.touched = append(change.touched, k)
		filterable := fields.Of(it.Meta)
		change.itemRows = append(change.itemRows, []any{
			k, k.spread(), c.number, int32(len(it.Windows)),
			[]byte(it.ID), []byte(it.Source.Origin), tagsOf(filterable), it.Meta,
		})
		if !c.profile.Fingerprints() {
			c.stageWindows(change, k, it, int64(fields.Summary(filterable...)))
			continue
		}
		stored, err := it.Stored()
		if err != nil {
			return nil, about(it.ID, err)
		}
		change.fingerprints = append(change.fingerprints, keyedFingerprint{k, stored.Fingerprint})
	}
	return change, nil
}

func (c *Collection) stageWindows(change *staged, k key, it signature.Item, bits int64) {
	loop := c.borrowLoop()
	defer c.loops.Put(loop)
	for number, prepared := range loop.Prepare(it) {
		w := &window{Window: prepared, key: k.window(number), bits: bits}
		change.windows = append(change.windows, w)
		change.windowRows = append(change.windowRows, w.row(c.number))
	}
}

// write deletes and inserts, since postgres_fdw has no ON CONFLICT DO UPDATE.
func (change *staged) write(ctx context.Context, tx pgx.Tx) error {
	if err := change.deleteOld(ctx, tx); err != nil {
		return err
	}
	if err := copyRows(ctx, tx, "items", itemColumns, change.itemRows); err != nil {
		return err
	}
	if err := copyRows(ctx, tx, "windows", windowColumns, change.windowRows); err != nil {
		return err
	}
	if err := copyRows(ctx, tx, "bounds", boundColumns, change.boundRows); err != nil {
		return err
	}
	return insertFingerprints(ctx, tx, change.collection, change.fingerprints)
}

func (change *staged) deleteOld(ctx context.Context, tx pgx.Tx) error {
	var oldWindows []key
	var oldFingerprints []int64
	var k key
	var windows int
	const deleteItems = "DELETE FROM semblance.items WHERE key = ANY($1) RETURNING key, windows"
	err := each(ctx, tx, deleteItems, []any{change.touched}, []any{&k, &windows}, func() error {
		if id, replaced := change.put[k]; replaced && change.keepExisting {
			return about(id, collection.ErrExists)
		}
		oldWindows = k.appendWindows(oldWindows, windows)
		if windows == 0 {
			oldFingerprints = append(oldFingerprints, k.short())
		}
		return nil
	})
	if err != nil {
		return err
	}
	if err := deleteRows(ctx, tx, "key", oldWindows, "windows", "bounds"); err != nil {
		return err
	}
	return deleteRows(ctx, tx, "item", oldFingerprints, "fingerprints", "postings")
}

// deleteRows deletes, from each of some tables, the rows whose column has one of some values.
func deleteRows[T any](ctx context.Context, tx pgx.Tx, column string, values []T, tables ...string) error {
	if len(values) == 0 {
		return nil
	}
	for _, table := range tables {
		if _, err := tx.Exec(ctx, "DELETE FROM semblance."+table+" WHERE "+column+" = ANY($1)", values); err != nil {
			return err
		}
	}
	return nil
}
