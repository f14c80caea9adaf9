package postgres

import (
	"context"

	"github.com/jackc/pgx/v5"
)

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
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if connectionBroke(err) {
			s.pool.Reset()
		}
		passing := connectionBroke(err) || isConflict(err)
		if final || !passing || attempt == attempts {
			return explain(err)
		}
	}
}

// querier is a connection or a transaction.
type querier interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
}

// list returns the one column of a query's rows.
func list[T any](ctx context.Context, db querier, sql string, args ...any) ([]T, error) {
	rows, _ := db.Query(ctx, sql, args...) // the rows hold the error
	return pgx.CollectRows(rows, pgx.RowTo[T])
}

// each scans every row of a query into some variables, and calls do.
func each(ctx context.Context, tx pgx.Tx, sql string, args, into []any, do func() error) error {
	rows, _ := tx.Query(ctx, sql, args...) // the rows hold the error
	_, err := pgx.ForEachRow(rows, into, do)
	return err
}

func copyRows(ctx context.Context, tx pgx.Tx, table string, columns []string, rows [][]any) error {
	if len(rows) == 0 {
		return nil
	}
	_, err := tx.CopyFrom(ctx, pgx.Identifier{"semblance", table}, columns, pgx.CopyFromRows(rows))
	return err
}
