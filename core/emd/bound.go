package emd

import (
	"math"

	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/vec"
)

// duals is a feasible solution of the dual problem: a value for each row and a
// price for each column, with value − price at most the cost between them.
type duals struct {
	values, prices []float32
	// columns holds the least cost in each column, from which its price is made.
	columns []float32
}

func (d *duals) reset(rows, columns *side) {
	d.values = vec.Resize(d.values, rows.Stride)
	d.columns = vec.Resize(d.columns, columns.Stride)
	d.prices = vec.Resize(d.prices, columns.Stride)
	clear(d.values)
	clear(d.prices)
}

// afterRounding is the share of a float32 bound that is left once its errors are allowed for.
const afterRounding = 1 - 1e-3

// nearestBound is the cost of taking each of the query's points to the nearest of p's. It
// needs no roots but the last few, and rules out most of what a search offers.
func (s *Solver) nearestBound(p signature.Packed) float64 {
	if p.Total() < s.query.total {
		return 0 // not all of the query has to move
	}
	q := &s.query.Points
	var nearest []float32
	if q.Grid && p.OnGrid() && s.ground != vec.L1 {
		nearest = s.nearest.Squares(p.Len(), p.Words())[:q.Stride]
	} else {
		nearest = s.nearestOffGrid(p)
	}
	if s.ground == vec.L2 {
		vec.Map(vec.Sqrt, nearest, nearest, nearest)
	}
	return trusted(float64(vec.Dot(nearest, q.Weights)), s.query.total)
}

// nearestOffGrid leaves the l2 distance squared.
func (s *Solver) nearestOffGrid(p signature.Packed) []float32 {
	q, other := &s.query.Points, &s.other.Points
	other.Load(p)
	ground := s.ground
	if ground == vec.L2 {
		ground = vec.L2Squared
	}
	s.costs = vec.Resize(s.costs, other.Stride*q.Stride)
	s.duals.columns = vec.Resize(s.duals.columns, q.Stride)
	vec.Distances(s.costs, other, 0, other.N, q, ground)
	vec.ColumnMinima(s.duals.columns, s.costs[:other.N*q.Stride])
	return s.duals.columns
}

// trusted turns float32 work into a bound, or into none where it may have overflowed or underflowed.
func trusted(work, moved float64) float64 {
	if !(work > 1e-25 && work < math.MaxFloat32 && work/moved > 1e-15) {
		return 0
	}
	return work / moved * afterRounding
}

// bestBound returns a bound on the loaded problem's distance, and stops at one that exceeds limit.
// Otherwise it leaves prices for the solver to start from.
func (s *Solver) bestBound(limit float64) float64 {
	s.duals.reset(s.rows, s.columns)
	bound := s.dualBound()
	if bound > limit || !s.worthScaling(bound) {
		return bound
	}
	s.improvePrices(bound)
	return s.dualBound()
}

// dualBound returns the bound that the prices give, and then sets those to the best for the rows' values.
func (s *Solver) dualBound() float64 {
	d := &s.duals
	for padding := s.columns.N; padding < s.columns.Stride; padding++ {
		d.prices[padding] = math.MaxFloat32 / 2 // so that no row chooses it
	}
	// Each row pays for its cheapest column, and each column for the cheapest of what is left.
	vec.ReduceRows(d.values[:s.rows.N], d.columns, s.costs, d.prices)
	clear(d.columns[s.columns.N:])
	work := float64(vec.Dot(d.values, s.rows.Weights))
	if everyColumnFills := s.rows.total == s.columns.total; everyColumnFills {
		work += float64(vec.Dot(d.columns, s.columns.Weights))
	} else {
		work -= float64(vec.Dot(d.prices, s.columns.Weights))
	}
	vec.Affine(d.prices, d.columns, -1, vec.Largest(d.columns))
	return trusted(work, s.rows.total)
}
