package postgres

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/jackc/pgx/v5"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/edge/store"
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

	// shaped is true once the collection is known to have a shape.
	shaped, maintaining atomic.Bool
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
	collection.Shape
	// shards is 0 for a database that holds its own rows. Answered counts the databases that have the collection.
	shards, answered int
	items, windows   int
	// under counts the windows under each basis that has any.
	under        map[int64]int
	basis, graph int64
	trainedAt    int
	wantsGraph   bool
}

// readState fails unless every shard answers for the collection.
func (c *Collection) readState(ctx context.Context, tx pgx.Tx) (s state, err error) {
	var batch pgx.Batch
	batch.Queue(`SELECT version, shards, dims, total, basis, graph, trained_at, hnsw
		FROM semblance.layout, semblance.collections WHERE number = $1`, c.number).QueryRow(s.scanCollection)
	batch.Queue(`SELECT basis, items, windows
		FROM semblance.counts WHERE collection = $1`, c.number).Query(s.scanCounts)
	err = tx.SendBatch(ctx, &batch).Close()
	if errors.Is(err, pgx.ErrNoRows) {
		return s, store.NotFound(c.name)
	}
	if holders := max(1, s.shards); err == nil && s.answered != holders {
		return s, fmt.Errorf("%w: %d of %d shards hold collection %q",
			store.ErrUnavailable, s.answered, holders, c.name)
	}
	return s, err
}

func (s *state) scanCollection(row pgx.Row) error {
	var version int
	err := row.Scan(&version, &s.shards, &s.Dims, &s.Total, &s.basis, &s.graph, &s.trainedAt, &s.wantsGraph)
	if err != nil {
		return err
	}
	return checkVersion(version)
}

func (s *state) scanCounts(rows pgx.Rows) error {
	s.under = map[int64]int{}
	var basis int64
	var items, windows int
	_, err := pgx.ForEachRow(rows, []any{&basis, &items, &windows}, func() error {
		s.items += items
		s.windows += windows
		if basis == 0 {
			s.answered++
		}
		if windows > 0 {
			s.under[basis] += windows
		}
		return nil
	})
	return err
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
	err = c.view(ctx, func(_ pgx.Tx, now state) error {
		s = now
		return nil
	})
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
		_, err := tx.Exec(ctx, "SELECT FROM semblance.collections WHERE number = $1 FOR UPDATE", c.number)
		if err != nil {
			return err
		}
		s, err := c.readState(ctx, tx)
		if err != nil {
			return err
		}
		return do(tx, s)
	})
}
