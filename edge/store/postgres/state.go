package postgres

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/jackc/pgx/v5"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/edge/store"
	"github.com/semblance/semblance/internal/index"
)

// Collection is a [store.Collection] in the database.
type Collection struct {
	store            *Store
	name, definition string
	number           int32
	profile          profile.Profile

	loops sync.Pool
	// bases holds each *basis that has rows, by its ID.
	bases sync.Map
	// writers keeps writes that wait for each other from taking all the connections.
	writers chan struct{}

	// formed is true once the collection is known to have a form.
	formed, maintaining atomic.Bool
	// restUntil is the Unix time before which maintenance is not tried again.
	restUntil atomic.Int64
}

const writersEach = 2

// Profile implements [store.Collection].
func (c *Collection) Profile() profile.Profile { return c.profile }

func (c *Collection) borrowLoop() *refine.Loop {
	if loop, ok := c.loops.Get().(*refine.Loop); ok {
		return loop
	}
	loop, _ := refine.NewLoop(c.profile) // parsing has checked the profile
	return loop
}

// state is a collection as one transaction sees it.
type state struct {
	collection.Form
	// shards is 0 for a database that holds its own rows.
	shards         int
	items, windows int
	// under counts the windows under each basis that has any.
	under        map[int64]int
	basis, graph int64
	trainedAt    int
	wantsGraph   bool
}

// readState fails unless every shard answers for the collection.
func (c *Collection) readState(ctx context.Context, tx pgx.Tx) (s state, err error) {
	var version, answered int
	var batch pgx.Batch
	batch.Queue(`SELECT version, shards, dims, total, basis, graph, trained_at, hnsw FROM semblance.layout, semblance.collections WHERE number = $1`, c.number).QueryRow(func(row pgx.Row) error {
		if err := row.Scan(&version, &s.shards, &s.Dims, &s.Total, &s.basis, &s.graph, &s.trainedAt, &s.wantsGraph); err != nil {
			return err
		}
		return checkVersion(version)
	})
	s.under = map[int64]int{}
	batch.Queue("SELECT basis, items, windows FROM semblance.counts WHERE collection = $1", c.number).Query(func(rows pgx.Rows) error {
		var basis int64
		var items, windows int
		_, err := pgx.ForEachRow(rows, []any{&basis, &items, &windows}, func() error {
			if s.items, s.windows = s.items+items, s.windows+windows; basis == 0 {
				answered++
			}
			if windows > 0 {
				s.under[basis] += windows
			}
			return nil
		})
		return err
	})
	if err = tx.SendBatch(ctx, &batch).Close(); errors.Is(err, pgx.ErrNoRows) {
		return s, store.NotFound(c.name)
	} else if err == nil && answered != max(1, s.shards) {
		return s, fmt.Errorf("%w: %d of %d shards hold collection %q", store.ErrUnavailable, answered, max(1, s.shards), c.name)
	}
	return s, err
}

// view runs do in one snapshot.
func (c *Collection) view(ctx context.Context, do func(pgx.Tx, state) error) error {
	return c.store.transact(ctx, reading, func(tx pgx.Tx) error {
		s, err := c.readState(ctx, tx)
		if err != nil {
			return err
		}
		if s.needsMaintenance() {
			c.maintainSoon()
		}
		return do(tx, s)
	})
}

func (c *Collection) current(ctx context.Context) (s state, err error) {
	err = c.view(ctx, func(_ pgx.Tx, now state) error { s = now; return nil })
	return s, err
}

// update runs do as the collection's only writer.
func (c *Collection) update(ctx context.Context, do func(pgx.Tx, state) error) error {
	select {
	case c.writers <- struct{}{}:
		defer func() { <-c.writers }()
	case <-ctx.Done():
		return ctx.Err()
	}
	return c.store.transact(ctx, writing, func(tx pgx.Tx) error {
		// A shard takes its snapshot when it is first asked, which must be after the lock is had.
		if _, err := tx.Exec(ctx, "SELECT FROM semblance.collections WHERE number = $1 FOR UPDATE", c.number); err != nil {
			return err
		}
		s, err := c.readState(ctx, tx)
		if err != nil {
			return err
		}
		return do(tx, s)
	})
}

// onEachShard joins a query's rows from each shard, with {} in it for the table. Only this way
// does postgres_fdw leave a LIMIT or an expression to the shard.
func (s state) onEachShard(table string, foreign func(table string, shard int) string, query string) string {
	if s.shards == 0 {
		return "(" + strings.Replace(query, "{}", "semblance."+table, 1) + ")"
	}
	parts := make([]string, s.shards)
	for i := range parts {
		parts[i] = "(" + strings.Replace(query, "{}", foreign(table, i), 1) + ")"
	}
	return "(" + strings.Join(parts, " UNION ALL ") + ")"
}

// basis is a trained basis, with the centres of its cells. It never changes.
type basis struct {
	*index.Basis
	centres *index.Heads
}

// loadBasis returns nil for basis 0.
func (c *Collection) loadBasis(ctx context.Context, tx pgx.Tx, s state, id int64) (*basis, error) {
	if b, ok := c.bases.Load(id); ok || id == 0 {
		b, _ := b.(*basis)
		return b, nil
	}
	var directions []byte
	var centres []float32
	err := tx.QueryRow(ctx, "SELECT directions, centres FROM semblance.bases WHERE collection = $1 AND id = $2", c.number, id).Scan(&directions, &centres)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, errStale
	} else if err != nil {
		return nil, err
	}
	b := &basis{centres: index.NewHeads(centres)}
	if b.Basis, err = index.ReadBasis(directions, c.profile.Kernel); err != nil {
		return nil, fmt.Errorf("collection %q: %w", c.name, err)
	}
	for old := range c.bases.Range {
		if old != s.basis && s.under[old.(int64)] == 0 {
			c.bases.Delete(old)
		}
	}
	c.bases.Store(id, b)
	return b, nil
}
