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

// Shards implements [store.Collection]. The shards of a database are no part of a collection.
func (*Collection) Shards() int { return 0 }

// listing is a row of the table items. Its Item has no content until it is filled.
type listing struct {
	signature.Item
	key key
	// windows is 0 for an item with a fingerprint.
	windows int
}

const listingColumns = "key, windows, id, origin, meta"

func (c *Collection) readListings(ctx context.Context, tx pgx.Tx, sql string, args ...any) (all []listing, err error) {
	l := listing{Item: signature.Item{Profile: c.profile.SignatureName()}}
	var id, origin []byte
	err = each(ctx, tx, sql, args, []any{&l.key, &l.windows, &id, &origin, &l.Meta}, func() error {
		l.ID = string(id)
		l.Source.Origin = string(origin)
		all = append(all, l)
		return nil
	})
	return all, err
}

func (c *Collection) listingsByKey(ctx context.Context, tx pgx.Tx, keys ...key) ([]listing, error) {
	return c.readListings(ctx, tx, "SELECT "+listingColumns+" FROM semblance.items WHERE key = ANY($1)", keys)
}

// fill gives listings their windows or fingerprints.
func (c *Collection) fill(ctx context.Context, tx pgx.Tx, all []listing) error {
	if c.profile.Fingerprints() {
		return fillFingerprints(ctx, tx, all)
	}
	var keys []key
	places := make(map[key][]signature.Window, len(all))
	for i, l := range all {
		all[i].Windows = make([]signature.Window, l.windows)
		places[l.key] = all[i].Windows
		keys = l.key.appendWindows(keys, l.windows)
	}
	windows, err := windowsByKey(ctx, tx, keys)
	if err != nil {
		return err
	}
	if len(windows) != len(keys) {
		return fmt.Errorf("%w: %d of %d windows are there", collection.ErrDamaged, len(windows), len(keys))
	}
	for _, w := range windows {
		item := places[w.key.window(0)]
		item[w.Number] = signature.Window{Signature: w.Packed, Start: w.Start, End: w.End, Part: w.Part}
	}
	return nil
}

// Get implements [store.Collection].
func (c *Collection) Get(ctx context.Context, id string) (it signature.Item, err error) {
	err = c.view(ctx, func(tx pgx.Tx, s state) (err error) {
		it, err = snapshot{c, tx, s}.Get(ctx, id)
		return err
	})
	return it, err
}

// snapshot is a collection as one transaction sees it. It is a [collection.Backend].
type snapshot struct {
	*Collection
	tx pgx.Tx
	state
}

func (s snapshot) Get(ctx context.Context, id string) (signature.Item, error) {
	found, err := s.listingsByKey(ctx, s.tx, s.keyOf(id))
	if err != nil {
		return signature.Item{}, err
	}
	if len(found) == 0 {
		return signature.Item{}, about(id, collection.ErrNotFound)
	}
	err = s.fill(ctx, s.tx, found)
	return found[0].Item, err
}

// After implements [store.Collection]. Each page has its own snapshot, and no connection is
// held while the caller has an item.
func (c *Collection) After(ctx context.Context, id string, n int) iter.Seq2[signature.Item, error] {
	return c.pages(ctx, id, n, true)
}

// Export implements [store.Collection].
func (c *Collection) Export(ctx context.Context) iter.Seq2[signature.Item, error] {
	return store.ExportAll(ctx, c)
}

// List implements [store.Collection]. It reads no signatures or fingerprints.
func (c *Collection) List(ctx context.Context) iter.Seq2[signature.Item, error] {
	return c.pages(ctx, "", store.Everything, false)
}

func (c *Collection) pages(ctx context.Context, after string, n int, filled bool) iter.Seq2[signature.Item, error] {
	return func(yield func(signature.Item, error) bool) {
		last, left := after, n
		// size counts windows, or else items.
		for size := firstBatch; left > 0; {
			var page []listing
			err := c.view(ctx, func(tx pgx.Tx, s state) (err error) {
				page, err = c.listingsAfter(ctx, tx, s, last, min(left, size))
				if err != nil || !filled {
					return err
				}
				page = page[:holding(page, size)]
				return c.fill(ctx, tx, page)
			})
			if err != nil {
				yield(signature.Item{}, err)
				return
			}
			if len(page) == 0 {
				return
			}
			for _, l := range page {
				if !yield(l.Item, nil) {
					return
				}
			}
			last = page[len(page)-1].ID
			left -= len(page)
			size = nextPage(size, page)
		}
	}
}

// nextPage is [nextBatch] for the content of some items.
func nextPage(last int, like []listing) int {
	var rows, bytes int
	for _, l := range like {
		rows += max(1, len(l.Windows))
		bytes += l.Fingerprint.Size()
		for _, w := range l.Windows {
			bytes += 4 * len(w.Signature.Words())
		}
	}
	return grow(last, rows, bytes)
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
		WHERE collection = $1 AND substr(id, 1, 1024) >= substr($2::bytea, 1, 1024) AND id > $2
		ORDER BY substr(id, 1, 1024), id LIMIT $3`)
	return c.readListings(ctx, tx, "SELECT * FROM "+firsts+" firsts ORDER BY id LIMIT $3", c.number, []byte(id), n)
}

// Match implements [store.Collection].
func (c *Collection) Match(ctx context.Context, it signature.Item) (bool, error) {
	return store.MatchBySearch(ctx, c, it)
}
