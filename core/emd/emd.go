// Package emd computes the Earth Mover's Distance of Rubner, Tomasi and Guibas
// (2000): the least total of flow × ground distance that moves the lighter
// signature's weight onto the other, divided by the weight moved.
//
// The solver is a network simplex for small dense problems. It pivots on costs
// rounded to int32, sixteen to a vector, then proves the result optimal for the
// real costs, and goes on in extended precision in the rare case that it is not.
package emd

import (
	"math"

	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/vec"
)

// Distance is the EMD between a and b.
func Distance(a, b signature.Signature, ground signature.Ground) (float64, error) {
	plan, err := Transport(a, b, ground)
	return plan.Distance, err
}

// Move is weight that goes from a point of the first signature to one of the second.
type Move struct {
	From, To int
	Weight   float64
}

// Plan is an optimal flow, with the proof that it is.
type Plan struct {
	Distance float64
	Flow     []Move
	// From and To are the dual values of each signature's points. From[i] + To[j] is
	// at most the ground distance between those points, and equals it where weight
	// moves. On a heavier signature they are at most 0, and 0 where weight stays.
	// Points with no weight have the value −Inf.
	From, To []float64
}

// Transport returns the optimal flow between a and b.
func Transport(a, b signature.Signature, ground signature.Ground) (Plan, error) {
	p, q, err := signature.PackPair(a, b)
	if err != nil {
		return Plan{}, err
	}
	s, err := NewSolver(ground)
	if err != nil {
		return Plan{}, err
	}
	s.SetQuery(p)
	return s.Plan(q), nil
}

// Solver compares one query with many signatures of its dimensions, and allocates
// nothing for each. It is not safe for concurrent use.
type Solver struct {
	ground       vec.Ground
	query, other side
	// rows is the lighter side. If columns is heavier, one more row, with no costs,
	// takes up the difference.
	rows, columns *side
	costs         []float32 // rows by columns.Stride
	duals         duals
	scaling       scaling
	nearest       vec.Nearest
	simplex
	exact       []extended // potentials for the real costs
	largestCost float64    // at least any path's cost
}

// side is a signature without its weightless points.
type side struct {
	vec.Points
	packed signature.Packed
	origin []int // each point's place in packed
	total  float64
}

// negligible is the share of its signature below which a weight counts as none.
const negligible = 0x1p-50

func (s *side) set(p signature.Packed) {
	s.Load(p)
	s.packed = p
	s.total = p.Total()
	s.origin = s.origin[:0]
	for i, w := range s.Weights[:s.N] {
		if float64(w) > negligible*s.total {
			s.origin = append(s.origin, i)
		}
	}
	s.Keep(s.origin)
}

// NewSolver returns a solver for a ground distance, if that is valid.
func NewSolver(ground signature.Ground) (*Solver, error) {
	if err := ground.Validate(); err != nil {
		return nil, err
	}
	return &Solver{ground: vec.GroundOf(ground)}, nil
}

// SetQuery sets the signature that later calls compare with.
func (s *Solver) SetQuery(p signature.Packed) {
	s.query.set(p)
	if s.query.Grid {
		s.nearest.SetQuery(&s.query.Points)
	}
}

// Distance is the EMD from the query to p.
func (s *Solver) Distance(p signature.Packed) float64 {
	d, _ := s.Within(p, math.Inf(1))
	return d
}

// Within is Distance, unless a lower bound shows that the distance exceeds limit.
// Then it returns that bound and false, at a small part of the cost.
func (s *Solver) Within(p signature.Packed, limit float64) (distance float64, solved bool) {
	if p.Equal(s.query.packed) {
		return 0, true
	}
	if limit < math.Inf(1) {
		if bound := s.nearestBound(p); bound > limit {
			return bound, false
		}
	}
	s.load(p)
	if bound := s.bestBound(limit); bound > limit {
		return bound, false
	}
	return s.solve(), true
}

func (s *Solver) load(p signature.Packed) {
	s.other.set(p)
	s.rows, s.columns = &s.other, &s.query
	if s.query.total < s.other.total {
		s.rows, s.columns = s.columns, s.rows
	}
	s.costs = vec.Resize(s.costs, s.rows.Stride*s.columns.Stride)
	vec.Distances(s.costs, &s.rows.Points, 0, s.rows.N, &s.columns.Points, s.ground)
	s.costs = s.costs[:s.rows.N*s.columns.Stride]
}

func (s *Solver) solve() float64 {
	moved := s.setMasses(s.rows, s.columns)
	unit := s.setCosts(s.costs, s.columns.Stride)
	s.startGreedily(s.duals.prices, unit)
	s.optimize()
	if !s.provenOptimal(unit) {
		s.polish()
	}
	var work float64
	for node := range s.nodes {
		work += s.carried(node) * s.exact[node].cost
	}
	return work / moved
}

// Plan returns the optimal flow from the query to p.
func (s *Solver) Plan(p signature.Packed) Plan {
	s.load(p)
	s.bestBound(math.Inf(1)) // for its prices
	plan := Plan{Distance: s.solve()}
	plan.Flow = s.moves()
	plan.From, plan.To = s.dualValues()
	if s.rows != &s.query {
		plan.From, plan.To = plan.To, plan.From
		for i, m := range plan.Flow {
			plan.Flow[i].From, plan.Flow[i].To = m.To, m.From
		}
	}
	return plan
}

// moves returns the solved flow from the rows to the columns.
func (s *Solver) moves() (flow []Move) {
	for node := range s.nodes {
		if i, j := s.arc(node); s.carried(node) > 0 && i < s.rows.N {
			flow = append(flow, Move{s.rows.origin[i], s.columns.origin[j], s.carried(node) * s.massUnit})
		}
	}
	return flow
}

// dualValues returns those of the solved problem, by each side's original points.
func (s *Solver) dualValues() (rows, columns []float64) {
	// Values count from the row that takes up the difference in weight, if there is one.
	var zero extended
	if s.rowCount > s.rows.N {
		zero = s.exact[s.rows.N]
	}
	rows = unweighted(s.rows.packed.Len())
	for i, origin := range s.rows.origin {
		rows[origin] = s.exact[i].minus(zero)
	}
	columns = unweighted(s.columns.packed.Len())
	for j, origin := range s.columns.origin {
		columns[origin] = -s.exact[s.rowCount+j].minus(zero)
	}
	return rows, columns
}

// unweighted returns the dual values of n points with no weight.
func unweighted(n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = math.Inf(-1)
	}
	return values
}
