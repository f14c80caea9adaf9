package postgres

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/sqfd"
	"github.com/semblance/semblance/internal/index"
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
	if s.stopping.Err() == nil && c.maintaining.CompareAndSwap(false, true) {
		s.maintenance.Go(func() {
			defer c.maintaining.Store(false)
			c.tryToMaintain(s.stopping)
		})
	}
}

func (c *Collection) tryToMaintain(ctx context.Context) {
	err := c.asMaintainer(ctx, false, func(m maintainer) error { return m.run(ctx) })
	if err == nil || ctx.Err() != nil || errors.Is(err, collection.ErrNotFound) {
		return
	}
	if c.restUntil.Store(time.Now().Add(rest).Unix()); !errors.Is(err, errTaken) {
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
	for m := (maintainer{Collection: c, conn: conn}); ; {
		// A statement that waited for the lock would hold a snapshot, which CREATE INDEX CONCURRENTLY waits for.
		var locked bool
		if err := conn.QueryRow(ctx, "SELECT pg_try_advisory_lock($1, $2), shards FROM semblance.layout", maintenanceLock, c.number).Scan(&locked, &m.shards); err != nil {
			return explain(err)
		} else if locked {
			return explain(do(m))
		} else if !wait {
			return errTaken
		}
		time.Sleep(100 * time.Millisecond)
	}
}

// onEachDatabase runs a statement, outside any transaction, wherever the rows are.
func (m maintainer) onEachDatabase(ctx context.Context, sql string) (err error) {
	if m.shards == 0 {
		_, err = m.conn.Exec(ctx, sql)
	}
	for i := 0; i < m.shards && err == nil; i++ {
		_, err = m.conn.Exec(ctx, "SELECT semblance.dblink_exec($1::text, $2::text)", serverName(i), sql)
	}
	return err
}

// run takes steps until none is left. They make searches quicker, and change no exact answer.
func (m maintainer) run(ctx context.Context) error {
	for {
		var s state
		var b *basis
		err := m.store.transact(ctx, reading, func(tx pgx.Tx) (err error) {
			if s, err = m.readState(ctx, tx); err == nil {
				b, err = m.loadBasis(ctx, tx, s, s.basis)
			}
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

const (
	// sampleWindows and sampleBytes bound what a training reads.
	sampleWindows = 12_000
	sampleBytes   = 128 << 20
	// A basis has a cell for so many windows, up to mostCells.
	windowsPerCell = 64
	mostCells      = 1024
)

// sample returns windows from all over the collection.
func (m maintainer) sample(ctx context.Context, s state) (sample []sqfd.Prepared, err error) {
	err = m.store.transact(ctx, reading, func(tx pgx.Tx) error {
		share := min(1, sampleWindows/float64(s.windows))
		keys, err := list[key](ctx, tx, "SELECT key FROM semblance.bounds WHERE collection = $1 AND uuid_hash(key) <= $2::bigint ORDER BY uuid_hash(key)", m.number, int64(math.MinInt32+share*(1<<32)))
		sample = nil
		for size, words := firstBatch, 0; err == nil && len(keys) > 0 && 4*words < sampleBytes; {
			var windows []*window
			size = min(size, len(keys))
			windows, err = windowsByKey(ctx, tx, keys[:size])
			// Shards answer in any order, and the same items should give the same basis.
			slices.SortFunc(windows, func(a, b *window) int { return bytes.Compare(a.key[:], b.key[:]) })
			for _, w := range windows {
				sample, words = append(sample, w.Prepared), words+len(w.Words())
			}
			keys, size = keys[size:], nextBatch(size, windows)
		}
		return err
	})
	return sample, err
}

// train gives the collection a new basis, which every later write is under.
func (m maintainer) train(ctx context.Context, s state) error {
	sample, err := m.sample(ctx, s)
	if err != nil {
		return err
	} else if len(sample) == 0 {
		return errStale
	}
	var centres []float32
	trained, err := index.Train(m.profile.Kernel, sample, collection.BasisSize(s.windows, sample))
	if err == nil {
		var heads [][]float32
		projector := trained.NewProjector()
		for _, signature := range sample {
			if projection := projector.Project(signature); projection != nil {
				heads = append(heads, projection.Vectors().Head)
			}
		}
		if len(heads) > 0 {
			centres = index.Centres(heads, min(s.windows/windowsPerCell, mostCells))
		}
	} else if !errors.Is(err, index.ErrDegenerate) {
		return err
	}
	return m.update(ctx, func(tx pgx.Tx, now state) (err error) {
		if centres != nil {
			now.basis = int64(trained.ID())
			_, err = tx.Exec(ctx, "INSERT INTO semblance.bases VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING", m.number, now.basis, trained.Bytes(), centres)
		}
		if err == nil {
			_, err = tx.Exec(ctx, "UPDATE semblance.collections SET basis = $2, trained_at = $3 WHERE number = $1", m.number, now.basis, collection.TrainedAt(s.windows))
		}
		return err
	})
}

// move projects the windows that are under older bases on the newest, a batch at a time so
// that writes go on. It takes them by their old cells, so that near rows come to share pages.
func (m maintainer) move(ctx context.Context, s state, to *basis) error {
	_, err := m.conn.Exec(ctx, fmt.Sprintf("DECLARE stale NO SCROLL CURSOR WITH HOLD FOR SELECT key FROM semblance.bounds WHERE collection = %d AND basis <> '%d' ORDER BY cell", m.number, s.basis))
	moved, vacuumed := 0, 0
	for size := firstBatch; err == nil; {
		var keys []key
		rows, _ := m.conn.Query(ctx, fmt.Sprintf("FETCH %d FROM stale", size)) // the rows hold the error
		if keys, err = pgx.CollectRows(rows, pgx.RowTo[key]); len(keys) == 0 {
			break
		}
		var windows []*window
		windows, err = m.moveSome(ctx, keys, to)
		// The rows to come can then take the room of those that have gone.
		if moved, size = moved+len(keys), nextBatch(size, windows); err == nil && moved-vacuumed > max(s.windows/10, 4*batchRows) {
			vacuumed, err = moved, m.onEachDatabase(ctx, "VACUUM (SKIP_LOCKED, TRUNCATE false) semblance.bounds")
		}
	}
	if err == nil {
		_, err = m.conn.Exec(ctx, "CLOSE stale")
	}
	if err != nil {
		return err
	} else if moved == 0 {
		return m.checkCounts(ctx, s)
	}
	// Every search would pass over the old rows, and be planned for the old basis.
	return m.onEachDatabase(ctx, "VACUUM (ANALYZE, SKIP_LOCKED) semblance.bounds")
}

// checkCounts keeps counts that tell of rows which are not there from holding maintenance in a loop.
func (m maintainer) checkCounts(ctx context.Context, before state) error {
	now, err := m.current(ctx)
	if err == nil && now.basis == before.basis && now.under[now.basis] < now.windows {
		err = fmt.Errorf("%w: its counts differ from its rows", collection.ErrDamaged)
	}
	return err
}

func (m maintainer) moveSome(ctx context.Context, keys []key, to *basis) (windows []*window, err error) {
	err = m.store.transact(ctx, reading, func(tx pgx.Tx) (err error) {
		windows, err = windowsByKey(ctx, tx, keys)
		return err
	})
	if err != nil {
		return nil, err
	}
	rows := m.boundRows(to, windows)
	return windows, m.update(ctx, func(tx pgx.Tx, s state) error {
		if s.basis != int64(to.ID()) {
			return errTaken
		}
		// A window that has been written since it was read is under the new basis already.
		gone, err := list[key](ctx, tx, "DELETE FROM semblance.bounds WHERE key = ANY($1) AND basis <> $2 RETURNING key", keys, s.basis)
		if err != nil {
			return err
		}
		stale := map[key]bool{}
		for _, k := range gone {
			stale[k] = true
		}
		return copyRows(ctx, tx, "bounds", boundColumns, slices.DeleteFunc(slices.Clone(rows), func(row []any) bool { return !stale[row[0].(key)] }))
	})
}
