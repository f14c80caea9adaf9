package postgres

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
)

// query gathers conditions, and the arguments that they name.
type query struct {
	conditions []string
	args       []any
}

// arg adds an argument, and returns its placeholder.
func (q *query) arg(value any) string {
	q.args = append(q.args, value)
	return fmt.Sprint("$", len(q.args))
}

// require adds the condition that one of some alternatives holds.
func (q *query) require(alternatives ...string) {
	q.conditions = append(q.conditions, "("+strings.Join(alternatives, " OR ")+")")
}

func (q *query) where() string { return strings.Join(q.conditions, " AND ") }

// uncached has a statement described each time, since FETCH gives what its cursor has.
const uncached = pgx.QueryExecModeDescribeExec

func fetchNext(count int) string { return fmt.Sprintf("FETCH %d FROM candidates", count) }

// withCursor opens the cursor that fetchNext reads, and calls next until it wants no more.
func withCursor(ctx context.Context, tx pgx.Tx, sql string, args []any, next func() (more bool, err error)) error {
	if _, err := tx.Exec(ctx, "DECLARE candidates NO SCROLL CURSOR FOR "+sql, args...); err != nil {
		return err
	}
	for {
		more, err := next()
		if err != nil {
			return err
		}
		if !more {
			break
		}
	}
	_, err := tx.Exec(ctx, "CLOSE candidates")
	return err
}
