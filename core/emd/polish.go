package emd

import (
	"github.com/semblance/semblance/internal/vec"
)

// extended is a potential held as the sum of two float64s, so that small costs
// survive beside huge ones, with the real cost of its node's arc.
type extended struct{ high, low, cost float64 }

func (e extended) minus(f extended) float64 { return (e.high - f.high) + (e.low - f.low) }

// plus adds x and keeps the rounding error (Knuth's two-sum).
func (e extended) plus(x float64) extended {
	sum := e.high + x
	part := sum - e.high
	return extended{high: sum, low: e.low + ((e.high - (sum - part)) + (x - part))}
}

// realCost is the ground distance from row i to column j in float64.
func (s *Solver) realCost(i, j int) float64 {
	switch {
	case i == s.rows.N:
		return 0
	case s.ground != vec.L2 && s.rows.Grid && s.columns.Grid:
		return float64(s.costs[i*s.stride+j])
	}
	return vec.Distance(&s.rows.Points, i, &s.columns.Points, j, s.ground)
}

// setExact computes the tree's potentials for the real costs.
func (s *Solver) setExact() {
	s.exact = vec.Resize(s.exact, len(s.nodes))
	s.exact[s.root] = extended{}
	for _, node := range s.preorder[1:] {
		cost := s.realCost(s.arc(int(node)))
		offset := cost
		if int(node) >= s.rowCount {
			offset = -cost
		}
		s.exact[node] = s.exact[s.nodes[node].parent].plus(offset)
		s.exact[node].cost = cost
	}
}

// gain is how much a unit sent from row i to column j would save, or 0 if that is
// within the rounding of the sum.
func (s *Solver) gain(i, j int) float64 {
	cost := s.realCost(i, j)
	gain := s.exact[i].minus(s.exact[s.rowCount+j]) - cost
	if gain > 0x1p-46*cost+0x1p-100*s.largestCost {
		return gain
	}
	return 0
}

// provenOptimal checks, with real costs, each arc that rounding could have misjudged.
func (s *Solver) provenOptimal(unit float64) bool {
	s.largestCost = unit * blocked
	s.setExact()
	onGrid := s.rows.Grid && s.columns.Grid
	if onGrid && s.ground != vec.L2 && unit <= 1 {
		return true // nothing was rounded
	}
	if unit < 0x1p-60 {
		return false // float32 may have underflowed
	}
	// Each arc of a cycle can be off by a unit, and by float32's rounding.
	roundings := float64(s.rows.Dims + 2)
	if onGrid {
		roundings = 1
	}
	for _, node := range s.preorder[1:] {
		s.hide(s.arc(int(node)))
	}
	doubt := int32(float64(len(s.nodes)) + roundings*0x1p-24*blocked)
	block := s.blockRows()
	budget := len(s.nodes) // of doubtful arcs, past which polishing is quicker
	for first := 0; first < s.rowCount; {
		i, j, key := s.cheapest(first, min(block, s.rowCount-first))
		if key > doubt {
			first += block
			continue
		}
		budget--
		if budget < 0 || s.gain(i, j) > 0 {
			return false
		}
		s.hide(i, j)
	}
	return true
}

// hide takes an arc out of the pricing on whole numbers.
func (s *Solver) hide(i, j int) { s.cost[i*s.stride+j] = blocked }

// polish pivots on the real costs, one row at a time, until none can gain.
func (s *Solver) polish() {
	settled := 0 // rows in turn that had no gain
	for i := 0; settled < s.rowCount; i = (i + 1) % s.rowCount {
		best, bestGain := -1, 0.0
		for j := range s.columnCount {
			if gain := s.gain(i, j); gain > bestGain {
				best, bestGain = j, gain
			}
		}
		if best < 0 {
			settled++
			continue
		}
		s.pivot(i, best)
		s.setExact()
		settled = 0
	}
}
