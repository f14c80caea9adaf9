package emd

import (
	"math"
	"math/bits"
	"slices"

	"github.com/semblance/semblance/internal/vec"
)

// simplex solves a balanced transportation problem on whole numbers. Nodes below n
// are rows and the rest columns. The basis is a spanning tree, and the reduced cost
// of an arc is cost − potential[row] + potential[column].
type simplex struct {
	n, m, stride int
	nodes        []node
	// place is each node's number in preorder, so that a subtree is a range of places, and
	// moving one takes a few vector passes and no walk. Padding follows both of these.
	place, potential    []int32
	cost                []int32 // n rows of stride
	root                int32
	spare               int     // low bits of each mass that hold only its perturbation
	massUnit            float64 // the weight of one unit above those bits
	prices, order, path []int32
	shifts              []vec.Shift
}

// node is a row or column, with the arc to its parent.
type node struct {
	flow   int64
	parent int32
	size   int32 // of its subtree
}

// blocked is a cost that no arc of a tree, or reduced cost, comes near.
const blocked = 1 << 30

// setMasses turns weights into whole numbers, exactly unless their sizes span more
// than 2²⁴, and returns the mass to be moved. Each row gets a little extra, so that
// no rows weigh exactly as much as any columns: then every pivot lowers the cost,
// and the simplex cannot cycle.
func (s *simplex) setMasses(rows, columns []float32, lighter, heavier float64) (moved float64) {
	s.spare = bits.Len(uint(len(rows)+1)) + 1
	// No column can take more than all there is to move, so capping them changes
	// nothing, and keeps precision beside a far heavier signature.
	ceiling := 2 * lighter
	_, exponent := math.Frexp(min(heavier, ceiling*float64(len(columns))))
	scale := math.Ldexp(1, 61-s.spare-exponent)
	s.massUnit = 1 / scale

	s.nodes = s.nodes[:0]
	add := func(weights []float32) (sum int64) {
		for _, w := range weights {
			mass := max(1, int64(min(float64(w), ceiling)*scale))
			s.nodes = append(s.nodes, node{flow: mass << s.spare, size: 1})
			sum += mass
		}
		return sum
	}
	supply := add(rows)
	excess := add(columns) - supply
	s.n, s.m = len(rows), len(columns)
	if excess > 0 {
		s.nodes = append(s.nodes, s.nodes[s.n])
		copy(s.nodes[s.n+1:], s.nodes[s.n:])
		s.nodes[s.n].flow = excess << s.spare
		s.n++
	}
	for i := range s.n {
		s.nodes[i].flow++
	}
	// A shortfall can only come from rounding.
	s.nodes[len(s.nodes)-1].flow += max(0, -excess)<<s.spare + int64(s.n)
	return float64(supply)
}

// carried is the mass on a node's arc, without the perturbation.
func (s *simplex) carried(node int) float64 {
	return float64((s.nodes[node].flow + 1<<(s.spare-1)) >> s.spare)
}

// arc is the row and column that a node's arc joins. It means nothing at the root.
func (s *simplex) arc(node int) (i, j int) {
	parent := int(s.nodes[node].parent)
	return min(node, parent), max(node, parent) - s.n
}

// setCosts rounds the costs so finely that the sum along any path just fits an
// int32, and returns the cost of one unit.
func (s *simplex) setCosts(costs []float32, stride int) (unit float64) {
	_, exponent := math.Frexp(max(float64(vec.Largest(costs)), 0x1p-80))
	unit = math.Ldexp(1, exponent+bits.Len(uint(len(s.nodes)))-29)
	s.stride, s.cost = stride, vec.Resize(s.cost, s.n*stride)
	vec.Quantize(s.cost[:len(costs)], costs, float32(1/unit))
	clear(s.cost[len(costs):])
	padded := (len(s.nodes) + 4*vec.Pad - 1) &^ (4*vec.Pad - 1)
	s.place, s.potential = vec.Resize(s.place, padded), vec.Resize(s.potential, max(padded, s.n+stride))
	for i := len(s.nodes); i < padded; i++ {
		s.place[i] = -1
	}
	for j := s.m; j < stride; j++ {
		s.potential[s.n+j] = blocked
	}
	return unit
}

// startGreedily builds a first tree. Each row in turn fills the columns that are
// cheapest at the given prices. Every step uses up one node, which becomes a child
// of the other, and the last node left is the root.
func (s *simplex) startGreedily(prices []float32, unit float64) {
	s.prices, s.order = vec.Resize(s.prices, s.stride), s.order[:0]
	vec.Quantize(s.prices, prices, float32(1/unit))
	copy(s.prices[s.m:], s.potential[s.n+s.m:])
	mask, none := int32(1)<<bits.Len(uint(s.stride-1))-1, s.potential[:1]
	none[0] = 0
	for i := int32(0); int(i) < s.n; {
		j := vec.Cheapest(s.cost[int(i)*s.stride:], none, s.prices, mask) & mask
		child, parent := i, int32(s.n)+j
		if s.nodes[parent].flow < s.nodes[child].flow {
			child, parent = parent, child
			s.prices[j] = blocked
		} else {
			i++
		}
		c, p := &s.nodes[child], &s.nodes[parent]
		// For now, a place counts from the parent's.
		c.parent, s.place[child] = parent, p.size
		p.flow, p.size = p.flow-c.flow, p.size+c.size
		s.order, s.root = append(s.order, child), parent
	}
	s.nodes[s.root].parent, s.place[s.root], s.potential[s.root] = s.root, 0, 0
	for _, child := range slices.Backward(s.order) {
		parent := s.nodes[child].parent
		i, j := s.arc(int(child))
		offset := s.cost[i*s.stride+j]
		if child > parent {
			offset = -offset
		}
		s.place[child], s.potential[child] = s.place[child]+s.place[parent], s.potential[parent]+offset
	}
}

// blockRows is how many rows are priced for one pivot.
func (s *simplex) blockRows() int { return min(s.n, max(2, 768/s.stride)) }

// cheapest returns an arc with the least reduced cost among some rows, to within
// the low bits, and a number that is negative exactly when that cost is.
func (s *simplex) cheapest(first, rows int) (i, j int, key int32) {
	mask := int32(1)<<bits.Len(uint(rows*s.stride-1)) - 1
	key = vec.Cheapest(s.cost[first*s.stride:], s.potential[first:first+rows], s.potential[s.n:s.n+s.stride], mask)
	at := uint32(key & mask)
	return first + int(at/uint32(s.stride)), int(at % uint32(s.stride)), key &^ mask
}

// optimize pivots until no arc has a negative reduced cost.
func (s *simplex) optimize() {
	block := s.blockRows()
	for first, clean := 0, 0; clean < s.n; {
		rows := min(block, s.n-first)
		if i, j, key := s.cheapest(first, rows); key < 0 {
			s.pivot(i, j)
			clean = 0
		} else {
			clean += rows
		}
		if first += rows; first == s.n {
			first = 0
		}
	}
}
