// Package postgres keeps collections in PostgreSQL with pgvector, so that any number of servers
// can share collections larger than their memory. The database orders candidates by a lower
// bound on their distance, and the server refines them. docs/postgres.md describes it.
package postgres

import (
	"context"
	"errors"
	"sync"

	"github.com/jackc/pgx/v5/pgxpool"
)

// Store is a [store.Catalog]. It holds no items in memory.
type Store struct {
	pool   *pgxpool.Pool
	access Access

	mutex sync.Mutex
	open  map[string]*Collection

	stopping    context.Context
	stop        func()
	maintenance sync.WaitGroup
}

// Access says whether a store sees to its collections' indexes.
type Access int

// A store that is opened to write maintains indexes in the background.
const (
	Read Access = iota
	Write
)

// Open connects to a database by its URL, and brings its schema, and that of any shards, up to date.
func Open(ctx context.Context, url string, access Access) (*Store, error) {
	db, err := connectAndMigrate(ctx, url)
	if err != nil {
		return nil, err
	}
	defer db.conn.Close(ctx)
	if db.coordinator != nil {
		return nil, errors.New("this database is a shard: use its coordinator")
	}
	if err := db.migrateShards(ctx); err != nil {
		return nil, err
	}
	db.config.AfterConnect = prepare
	s := &Store{access: access, open: map[string]*Collection{}}
	s.stopping, s.stop = context.WithCancel(context.Background())
	s.pool, err = pgxpool.NewWithConfig(s.stopping, db.config)
	return s, err
}

// Close stops any maintenance, which loses nothing, and closes the connections.
func (s *Store) Close() error {
	s.mutex.Lock()
	s.stop()
	s.mutex.Unlock()
	s.maintenance.Wait()
	s.pool.Close()
	return nil
}
