package postgres

import (
	"context"
	"fmt"
	"iter"

	"github.com/jackc/pgx/v5"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/store"
)

// Len implements [store.Collection].
func (c *Collection) Len(ctx context.Context) (int, error) {
	s, err := c.current(ctx)
	return s.items, err
}

// listing is a row of the table items.
type listing struct {
	signature.Item
	key     key
	windows int
}

const listingColumns = "key, windows, id, origin, meta"

func (c *Collection) readListings(ctx context.Context, tx pgx.Tx, sql string, args ...any) (all []listing, err error) {
	var l listing
	var id, origin []byte
	err = each(ctx, tx, sql, args, []any{&l.key, &l.windows, &id, &origin, &l.Meta}, func() error {
		l.ID, l.Profile, l.Source = string(id), c.profile.SignatureName(), signature.Source{Origin: string(origin)}
		all = append(all, l)
		return nil
	})
	return all, err
}

func (c *Collection) listingsByKey(ctx context.Context, tx pgx.Tx, keys ...key) ([]listing, error) {
	return c.readListings(ctx, tx, "SELECT "+listingColumns+" FROM semblance.items WHERE key = ANY($1)", keys)
}

// fill gives listings their windows.
func fill(ctx context.Context, tx pgx.Tx, all []listing) ([]*window, error) {
	var keys []key
	places := make(map[key][]signature.Window, len(all))
	for i, l := range all {
		all[i].Windows = make([]signature.Window, l.windows)
		keys, places[l.key] = l.key.appendWindows(keys, l.windows), all[i].Windows
	}
	windows, err := windowsByKey(ctx, tx, keys)
	if err == nil && len(windows) != len(keys) {
		return nil, fmt.Errorf("%w: %d of %d windows are there", collection.ErrDamaged, len(windows), len(keys))
	}
	for _, w := range windows {
		places[w.key.window(0)][w.Number] = signature.Window{Signature: w.Packed, Start: w.Start, End: w.end, Part: w.Part}
	}
	return windows, err
}

// Get implements [store.Collection].
func (c *Collection) Get(ctx context.Context, id string) (it signature.Item, err error) {
	err = c.view(ctx, func(tx pgx.Tx, _ state) (err error) {
		it, err = c.get(ctx, tx, id)
		return err
	})
	return it, err
}

func (c *Collection) get(ctx context.Context, tx pgx.Tx, id string) (signature.Item, error) {
	found, err := c.listingsByKey(ctx, tx, c.keyOf(id))
	if err != nil {
		return signature.Item{}, err
	} else if len(found) == 0 {
		return signature.Item{}, about(id, collection.ErrNotFound)
	}
	_, err = fill(ctx, tx, found)
	return found[0].Item, err
}

// After implements [store.Collection]. Each page has its own snapshot, and no connection is
// held while the caller has an item.
func (c *Collection) After(ctx context.Context, id string, n int) iter.Seq2[signature.Item, error] {
	return c.pages(ctx, id, n, true)
}

// Shards implements [store.Collection]. The shards of a database are no part of a collection.
func (*Collection) Shards() int { return 0 }

// Export implements [store.Collection].
func (c *Collection) Export(ctx context.Context) iter.Seq2[signature.Item, error] {
	return store.ExportAll(ctx, c)
}

// List implements [store.Collection]. It reads no signatures.
func (c *Collection) List(ctx context.Context) iter.Seq2[signature.Item, error] {
	return c.pages(ctx, "", store.Everything, false)
}

func (c *Collection) pages(ctx context.Context, id string, n int, signatures bool) iter.Seq2[signature.Item, error] {
	return func(yield func(signature.Item, error) bool) {
		for after, left, size := id, n, firstBatch; left > 0; {
			var page []listing
			var windows []*window
			err := c.view(ctx, func(tx pgx.Tx, s state) (err error) {
				if page, err = c.listingsAfter(ctx, tx, s, after, min(left, size)); err == nil && signatures {
					page = page[:holding(page, size)]
					windows, err = fill(ctx, tx, page)
				}
				return err
			})
			if err != nil {
				yield(signature.Item{}, err)
			}
			if err != nil || len(page) == 0 {
				return
			}
			for _, l := range page {
				if !yield(l.Item, nil) {
					return
				}
			}
			after, left, size = page[len(page)-1].ID, left-len(page), nextBatch(size, windows)
		}
	}
}

// holding is how many of the first listings it takes to hold some windows.
func holding(all []listing, windows int) (count int) {
	for ; count < len(all) && windows > 0; count++ {
		windows -= all[count].windows
	}
	return count
}

func (c *Collection) listingsAfter(ctx context.Context, tx pgx.Tx, s state, id string, n int) ([]listing, error) {
	firsts := s.onEachShard("items", estimated, "SELECT "+listingColumns+` FROM {}
		WHERE collection = $1 AND substr(id, 1, 1024) >= substr($2::bytea, 1, 1024) AND id > $2 ORDER BY substr(id, 1, 1024), id LIMIT $3`)
	return c.readListings(ctx, tx, "SELECT * FROM "+firsts+" firsts ORDER BY id LIMIT $3", c.number, []byte(id), n)
}

// Match implements [store.Collection].
func (c *Collection) Match(ctx context.Context, it signature.Item) (bool, error) {
	return store.MatchBySearch(ctx, c, it)
}
