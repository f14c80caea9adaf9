// Package postgres keeps collections in PostgreSQL with pgvector, so that any number of servers
// can share collections larger than their memory. The database orders candidates by a lower
// bound on their distance, and the server refines them. docs/postgres.md describes it.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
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

const connectTimeout = 5 * time.Second

// settings are for every connection, to a shard too.
var settings = []string{
	"plan_cache_mode=force_custom_plan", // collections of any size share the tables
	"jit=off",                           // compiling a query takes longer than running it
	"hnsw.iterative_scan=relaxed_order", fmt.Sprint("hnsw.ef_search=", mostBreadth),
	// A machine that vanishes must not keep its locks for hours.
	"tcp_keepalives_idle=20", "tcp_keepalives_interval=5", "tcp_keepalives_count=4",
}

// Open connects to a database by its URL, and brings its schema up to date.
func Open(ctx context.Context, url string, access Access) (*Store, error) {
	config, err := parse(url)
	if err != nil {
		return nil, err
	}
	conn, l, err := connectAndMigrate(ctx, config)
	if err != nil {
		return nil, err
	}
	_ = conn.Close(ctx) // its work is committed
	if l.coordinator != nil {
		return nil, errors.New("this database is a shard: use its coordinator")
	}
	config.AfterConnect = prepare
	s := &Store{access: access, open: map[string]*Collection{}}
	s.stopping, s.stop = context.WithCancel(context.Background())
	s.pool, err = pgxpool.NewWithConfig(s.stopping, config)
	return s, err
}

// parse never quotes the URL, which may hold a password.
func parse(url string) (*pgxpool.Config, error) {
	config, err := pgxpool.ParseConfig(url)
	// With its special characters unescaped, a password can be taken for some other part.
	if err != nil || !strings.Contains(url, "://") || strings.Contains(config.ConnConfig.Database, "@") {
		return nil, errors.New("the PostgreSQL URL must be like postgres://user:password@host:5432/database, with valid options, and any special characters percent-encoded")
	}
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = connectTimeout
	}
	if !strings.Contains(url, "pool_max_conns=") {
		config.MaxConns = max(config.MaxConns, 8)
	}
	return config, nil
}

func prepare(ctx context.Context, conn *pgx.Conn) error {
	// Vectors travel in their binary form, which halfvec makes.
	vector := &pgtype.Type{Name: "halfvec", Codec: pgtype.ByteaCodec{}}
	if err := conn.QueryRow(ctx, "SELECT 'halfvec'::regtype::oid").Scan(&vector.OID); err != nil {
		return err
	}
	conn.TypeMap().RegisterType(vector)
	_, err := conn.Exec(ctx, "SET "+strings.Join(settings, "; SET ")+
		"; SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'")
	return err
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

var (
	// reading sees one snapshot.
	reading = pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}
	// writing sees, after it has waited for a lock, what the lock's last holder wrote.
	writing = pgx.TxOptions{IsoLevel: pgx.ReadCommitted}
)

// attempts is how often a transaction is tried, since a restart leaves the pool's connections dead.
const attempts = 3

// transact may call do again after a passing fault, unless a write may have been committed.
func (s *Store) transact(ctx context.Context, options pgx.TxOptions, do func(pgx.Tx) error) error {
	return s.retry(ctx, func() (committing bool, err error) {
		err = pgx.BeginTxFunc(ctx, s.pool, options, func(tx pgx.Tx) error {
			err := do(tx)
			committing = err == nil && options == writing
			return err
		})
		return committing, err
	})
}

// scanOne runs a statement that only reads, with no transaction around it.
func (s *Store) scanOne(ctx context.Context, sql string, args []any, into ...any) error {
	return s.retry(ctx, func() (bool, error) { return false, s.pool.QueryRow(ctx, sql, args...).Scan(into...) })
}

func (s *Store) retry(ctx context.Context, try func() (final bool, err error)) error {
	for attempt := 1; ; attempt++ {
		final, err := try()
		if err == nil {
			return nil
		} else if ctx.Err() != nil {
			return ctx.Err()
		}
		if connectionBroke(err) {
			s.pool.Reset()
		} else if !isConflict(err) {
			final = true
		}
		if final || attempt == attempts {
			return explain(err)
		}
	}
}

// list returns the one column of a query's rows.
func list[T any](ctx context.Context, tx pgx.Tx, sql string, args ...any) ([]T, error) {
	rows, _ := tx.Query(ctx, sql, args...) // the rows hold the error
	return pgx.CollectRows(rows, pgx.RowTo[T])
}

// each scans every row of a query into some variables, and calls do.
func each(ctx context.Context, tx pgx.Tx, sql string, args, into []any, do func() error) error {
	rows, _ := tx.Query(ctx, sql, args...) // the rows hold the error
	_, err := pgx.ForEachRow(rows, into, do)
	return err
}
