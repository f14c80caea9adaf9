package postgres

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/semblance/semblance/internal/index"
)

// basis is a trained basis, with the centres of its cells. It never changes.
type basis struct {
	*index.Basis
	centres *index.Heads
}

// loadBasis returns nil for basis 0.
func (c *Collection) loadBasis(ctx context.Context, tx pgx.Tx, s state, id int64) (*basis, error) {
	if id == 0 {
		return nil, nil
	}
	if cached, ok := c.bases.Load(id); ok {
		return cached.(*basis), nil
	}
	var directions []byte
	var centres []float32
	err := tx.QueryRow(ctx, "SELECT directions, centres FROM semblance.bases WHERE collection = $1 AND id = $2",
		c.number, id).Scan(&directions, &centres)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, errStale
	}
	if err != nil {
		return nil, err
	}
	stored, err := index.ReadBasis(directions, c.profile.Kernel)
	if err != nil {
		return nil, fmt.Errorf("collection %q: %w", c.name, err)
	}
	for old := range c.bases.Range {
		if old != s.basis && s.under[old.(int64)] == 0 {
			c.bases.Delete(old)
		}
	}
	b := &basis{Basis: stored, centres: index.NewHeads(centres)}
	c.bases.Store(id, b)
	return b, nil
}
