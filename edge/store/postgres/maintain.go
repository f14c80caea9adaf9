package postgres

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/semblance/semblance/core/collection"
)

// All that is left to do follows from a state, so any server can go on where another was killed.
func (s state) needsMaintenance() bool {
	return collection.TrainingDue(s.windows, s.trainedAt) || s.under[s.basis] < s.windows || s.graph != s.wantedGraph()
}

// rest is how long a server waits when another has the work, or it has failed.
const rest = 5 * time.Second

// maintainSoon starts maintenance in the background, unless some server is at it.
func (c *Collection) maintainSoon() {
	s := c.store
	if s.access != Write || time.Now().Unix() < c.restUntil.Load() {
		return
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.stopping.Err() != nil || c.maintaining.Load() {
		return
	}
	c.maintaining.Store(true)
	s.maintenance.Go(func() {
		defer c.maintaining.Store(false)
		c.tryToMaintain(s.stopping)
	})
}

func (c *Collection) tryToMaintain(ctx context.Context) {
	err := c.asMaintainer(ctx, false, func(m maintainer) error { return m.run(ctx) })
	if err == nil || ctx.Err() != nil || errors.Is(err, collection.ErrNotFound) {
		return
	}
	c.restUntil.Store(time.Now().Add(rest).Unix())
	if !errors.Is(err, errTaken) {
		slog.Warn("the index could not be brought up to date; answers stay exact", "collection", c.name, "error", err)
	}
}

// Settle waits until the open collections have no maintenance left but what another process
// is doing, or ctx ends. It must not overlap other calls.
func (s *Store) Settle(ctx context.Context) {
	defer context.AfterFunc(ctx, s.stop)()
	s.maintenance.Wait()
	s.mutex.Lock()
	open := slices.Collect(maps.Values(s.open))
	s.mutex.Unlock()
	for _, c := range open {
		c.restUntil.Store(0)
		_, _ = c.current(ctx) // this starts whatever the last writes call for
		s.maintenance.Wait()
	}
}

// maintainer holds the lock that lets one process maintain a collection. The lock goes with
// its connection.
type maintainer struct {
	*Collection
	conn   *pgx.Conn
	shards int
}

var errTaken = errors.New("another process is maintaining the collection")

func (c *Collection) asMaintainer(ctx context.Context, wait bool, do func(maintainer) error) error {
	conn, err := pgx.ConnectConfig(ctx, c.store.pool.Config().ConnConfig)
	if err != nil {
		return explain(err)
	}
	defer conn.Close(ctx)
	if err := prepare(ctx, conn); err != nil {
		return explain(err)
	}
	m := maintainer{Collection: c, conn: conn}
	for {
		// A statement that waited for the lock would hold a snapshot, which CREATE INDEX CONCURRENTLY waits for.
		var locked bool
		err := conn.QueryRow(ctx, "SELECT pg_try_advisory_lock($1, $2), shards FROM semblance.layout",
			maintenanceLock, c.number).Scan(&locked, &m.shards)
		switch {
		case err != nil:
			return explain(err)
		case locked:
			return explain(do(m))
		case !wait:
			return errTaken
		}
		time.Sleep(100 * time.Millisecond)
	}
}

// onEachDatabase runs a statement, outside any transaction, wherever the rows are.
func (m maintainer) onEachDatabase(ctx context.Context, sql string) error {
	if m.shards == 0 {
		_, err := m.conn.Exec(ctx, sql)
		return err
	}
	for i := range m.shards {
		if _, err := m.conn.Exec(ctx, runOnShard, serverName(i), sql); err != nil {
			return err
		}
	}
	return nil
}

// run takes steps until none is left. They make searches quicker, and change no exact answer.
func (m maintainer) run(ctx context.Context) error {
	for {
		var s state
		var b *basis
		err := m.store.transact(ctx, reading, func(tx pgx.Tx) (err error) {
			s, err = m.readState(ctx, tx)
			if err != nil {
				return err
			}
			b, err = m.loadBasis(ctx, tx, s, s.basis)
			return err
		})
		switch {
		case err != nil || !s.needsMaintenance():
			return err
		case collection.TrainingDue(s.windows, s.trainedAt):
			err = m.train(ctx, s)
		case s.graph != 0 && s.graph != s.wantedGraph():
			err = m.dropGraphs(ctx) // before any move, or vacuuming would repair it
		case s.under[s.basis] < s.windows:
			err = m.move(ctx, s, b)
		default:
			err = m.buildGraph(ctx, s, b)
		}
		if err != nil {
			return err
		}
	}
}
