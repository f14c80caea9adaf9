package emd

import (
	"math"

	"github.com/semblance/semblance/core/internal/vec"
)

// duals is a feasible solution of the dual problem: a value for each row and a
// price for each column, with value − price at most the cost between them.
type duals struct{ values, columns, prices []float32 }

// lowerBound returns a bound on the loaded problem's distance, and leaves prices
// for the solver to start from.
func (s *Solver) lowerBound(limit float64) float64 {
	d, stride := &s.duals, s.columns.Stride
	d.values, d.columns, d.prices = vec.Resize(d.values, s.rows.Stride), vec.Resize(d.columns, stride), vec.Resize(d.prices, stride)
	clear(d.values)
	clear(d.prices)
	for j := s.columns.N; j < stride; j++ {
		d.prices[j] = math.MaxFloat32 / 2
	}
	vec.ReduceRows(d.values[:s.rows.N], d.columns, s.costs, d.prices)
	bound := float64(vec.Dot(d.values, s.rows.Weights))
	if s.rows.total == s.columns.total {
		bound += float64(vec.Dot(d.columns, s.columns.Weights))
	}
	clear(d.columns[s.columns.N:])
	vec.Affine(d.prices, d.columns, -1, vec.Largest(d.columns))
	_ = limit
	return bound / s.rows.total * (1 - 1e-3)
}
