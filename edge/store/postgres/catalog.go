package postgres

import (
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/edge/store"
	"github.com/semblance/semblance/edge/wire"
)

// Names implements [store.Catalog].
func (s *Store) Names(ctx context.Context) (names []string, err error) {
	var all [][]byte
	err = s.scanOne(ctx, "SELECT array_agg(name ORDER BY name) FROM semblance.collections", nil, &all)
	for _, name := range all {
		names = append(names, string(name))
	}
	return names, err
}

// Open implements [store.Catalog]. It returns a [*Collection].
func (s *Store) Open(ctx context.Context, name string) (store.Collection, error) {
	c, err := s.find(ctx, name)
	if err != nil {
		return nil, err
	}
	return c, nil
}

func (s *Store) find(ctx context.Context, name string) (*Collection, error) {
	var number int32
	var definition string
	err := s.scanOne(ctx, "SELECT number, profile FROM semblance.collections WHERE name = $1",
		[]any{[]byte(name)}, &number, &definition)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if errors.Is(err, pgx.ErrNoRows) {
		delete(s.open, name)
		return nil, store.NotFound(name)
	}
	if err != nil {
		return nil, err
	}
	if c := s.open[name]; c != nil && c.number == number && c.definition == definition {
		return c, nil
	}
	p, err := wire.ParseProfile([]byte(definition))
	if err != nil {
		return nil, fmt.Errorf("collection %q: %w", name, err)
	}
	c := &Collection{
		store: s, name: name, number: number, definition: definition, profile: p,
		writers: make(chan struct{}, writersEach),
	}
	s.open[name] = c
	return c, nil
}

// Create implements [store.Catalog].
func (s *Store) Create(
	ctx context.Context, name string, p profile.Profile, layout ...store.Layout,
) (store.Collection, bool, error) {
	if err := store.RefuseShards(layout); err != nil {
		return nil, false, err
	}
	if err := store.CheckName(name); err != nil {
		return nil, false, err
	}
	definition, err := json.Marshal(wire.FromProfile(p))
	if err != nil {
		return nil, false, err
	}
	var created bool
	err = s.transact(ctx, writing, func(tx pgx.Tx) error {
		numbers, err := list[int32](ctx, tx, `INSERT INTO semblance.collections (name, profile) VALUES ($1, $2)
			ON CONFLICT DO NOTHING RETURNING number`, []byte(name), string(definition))
		created = len(numbers) > 0
		if err != nil || !created {
			return err
		}
		// A shard may have the row already, from a creation that failed as it committed.
		_, err = tx.Exec(ctx, `INSERT INTO semblance.counts (collection, basis, shard, items, windows)
			SELECT $1, 0, generate_series(0, greatest(shards - 1, 0)), 0, 0 FROM semblance.layout
			ON CONFLICT DO NOTHING`, numbers[0])
		return err
	})
	if err != nil {
		return nil, false, err
	}
	c, err := s.find(ctx, name)
	if err != nil {
		return nil, false, err
	}
	return c, created, store.SameProfile(name, c.profile, p)
}

// Drop implements [store.Catalog].
func (s *Store) Drop(ctx context.Context, name string) error {
	c, err := s.find(ctx, name)
	if err != nil {
		return err
	}
	var hadGraph bool
	err = s.transact(ctx, writing, func(tx pgx.Tx) error {
		err := tx.QueryRow(ctx, "DELETE FROM semblance.collections WHERE number = $1 RETURNING hnsw OR graph <> 0",
			c.number).Scan(&hadGraph)
		if errors.Is(err, pgx.ErrNoRows) {
			return store.NotFound(name)
		}
		if err != nil {
			return err
		}
		for _, table := range shardedTables {
			if _, err := tx.Exec(ctx, "DELETE FROM semblance."+table+" WHERE collection = $1", c.number); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil && hadGraph {
		return c.asMaintainer(ctx, true, func(m maintainer) error { return m.dropGraphs(ctx) })
	}
	return err
}
