package postgres

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/sqfd"
	"github.com/semblance/semblance/internal/index"
)

const (
	// sampleWindows and sampleBytes bound what a training reads.
	sampleWindows = 12_000
	sampleBytes   = 128 << 20
	// A basis has a cell for so many windows, up to mostCells.
	windowsPerCell = 64
	mostCells      = 1024

	// mostDirections keeps the rows of bounds short, since a search reads them whole.
	mostDirections = 2 * index.StageDirections
)

// sample returns windows from all over the collection.
func (m maintainer) sample(ctx context.Context, s state) (sample []sqfd.Prepared, err error) {
	share := min(1, sampleWindows/float64(s.windows))
	highestHash := int64(math.MinInt32 + share*(1<<32))
	err = m.store.transact(ctx, reading, func(tx pgx.Tx) error {
		keys, err := list[key](ctx, tx, `SELECT key FROM semblance.bounds
			WHERE collection = $1 AND uuid_hash(key) <= $2::bigint ORDER BY uuid_hash(key)`, m.number, highestHash)
		if err != nil {
			return err
		}
		sample = nil // the transaction may be tried again
		sampledBytes := 0
		for size := firstBatch; len(keys) > 0 && sampledBytes < sampleBytes; {
			size = min(size, len(keys))
			windows, err := windowsByKey(ctx, tx, keys[:size])
			if err != nil {
				return err
			}
			// Shards answer in any order, and the same items should give the same basis.
			slices.SortFunc(windows, func(a, b *window) int { return bytes.Compare(a.key[:], b.key[:]) })
			for _, w := range windows {
				sample = append(sample, w.Prepared)
				sampledBytes += 4 * len(w.Words())
			}
			keys = keys[size:]
			size = nextBatch(size, windows)
		}
		return nil
	})
	return sample, err
}

// train gives the collection a new basis, which every later write is under. If the items give
// no usable one, it keeps the old one until it has grown again.
func (m maintainer) train(ctx context.Context, s state) error {
	sample, err := m.sample(ctx, s)
	if err != nil {
		return err
	}
	if len(sample) == 0 {
		return errStale
	}
	var centres []float32
	size := collection.BasisSize(s.windows, sample)
	size.Directions = min(size.Directions, mostDirections)
	trained, err := index.TrainVectors(m.profile.Kernel, sample, size)
	if err == nil {
		centres = cellCentres(trained, sample, min(s.windows/windowsPerCell, mostCells))
	} else if !errors.Is(err, index.ErrDegenerate) {
		return err
	}
	return m.update(ctx, func(tx pgx.Tx, now state) error {
		id := now.basis
		if centres != nil {
			id = int64(trained.ID())
			_, err := tx.Exec(ctx, "INSERT INTO semblance.bases VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING",
				m.number, id, trained.Bytes(), centres)
			if err != nil {
				return err
			}
		}
		_, err := tx.Exec(ctx, "UPDATE semblance.collections SET basis = $2, trained_at = $3 WHERE number = $1",
			m.number, id, collection.TrainedAt(s.windows))
		return err
	})
}

// cellCentres returns nil if the basis can project none of the sample.
func cellCentres(b *index.Basis, sample []sqfd.Prepared, cells int) []float32 {
	var heads [][]float32
	projector := b.NewProjector()
	for _, signature := range sample {
		if head := projector.Vectors(signature).Head; head != nil {
			heads = append(heads, head)
		}
	}
	if len(heads) == 0 {
		return nil
	}
	return index.Centres(heads, cells)
}

// move projects the windows that are under older bases on the newest, a batch at a time so
// that writes go on. It takes them by their old cells, so that near rows come to share pages.
func (m maintainer) move(ctx context.Context, s state, to *basis) error {
	_, err := m.conn.Exec(ctx, fmt.Sprintf(`DECLARE stale NO SCROLL CURSOR WITH HOLD FOR
		SELECT key FROM semblance.bounds WHERE collection = %d AND basis <> '%d' ORDER BY cell`, m.number, s.basis))
	if err != nil {
		return err
	}
	var moved, movedAtVacuum int
	for size := firstBatch; ; {
		keys, err := list[key](ctx, m.conn, fmt.Sprintf("FETCH %d FROM stale", size))
		if err != nil {
			return err
		}
		if len(keys) == 0 {
			break
		}
		windows, err := m.moveSome(ctx, keys, to)
		if err != nil {
			return err
		}
		moved += len(keys)
		size = nextBatch(size, windows)
		if moved-movedAtVacuum > max(s.windows/10, 4*batchRows) {
			// The rows to come can then take the space of those that have gone.
			if err := m.onEachDatabase(ctx, "VACUUM (SKIP_LOCKED, TRUNCATE false) semblance.bounds"); err != nil {
				return err
			}
			movedAtVacuum = moved
		}
	}
	if _, err := m.conn.Exec(ctx, "CLOSE stale"); err != nil {
		return err
	}
	if moved == 0 {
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
		gone, err := list[key](ctx, tx,
			"DELETE FROM semblance.bounds WHERE key = ANY($1) AND basis <> $2 RETURNING key", keys, s.basis)
		if err != nil {
			return err
		}
		stale := map[key]bool{}
		for _, k := range gone {
			stale[k] = true
		}
		var replacements [][]any
		for i, w := range windows {
			if stale[w.key] {
				replacements = append(replacements, rows[i])
			}
		}
		return copyRows(ctx, tx, "bounds", boundColumns, replacements)
	})
}
