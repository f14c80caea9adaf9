package emd

import (
	"math"
	"math/bits"
	"slices"

	"github.com/semblance/semblance/internal/vec"
)

// simplex solves a balanced transportation problem on whole numbers. The first nodes are rows
// and the rest columns. The basis is a spanning tree, and the reduced cost of an arc is
// cost − potential[row] + potential[column].
type simplex struct {
	rowCount, columnCount int
	cost                  []int32 // a run of stride for each row
	stride                int

	nodes []node
	root  int32
	// preorder lists the nodes, and place is each one's number in that list, so that a subtree is a
	// range of places. Moving one takes a few copies, and no walk.
	preorder, place []int32
	// potential is followed by padding.
	potential []int32

	spareBits int     // low bits of each mass that hold only its perturbation
	massUnit  float64 // the weight of one unit above those bits

	// Memory that is reused.
	prices, order, path, part []int32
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
func (s *simplex) setMasses(rows, columns *side) (moved float64) {
	s.rowCount, s.columnCount = rows.N, columns.N
	s.spareBits = bits.Len(uint(rows.N+1)) + 1
	// No column can take more than all there is to move, so capping them changes
	// nothing, and keeps precision beside a far heavier signature.
	ceiling := 2 * rows.total
	_, exponent := math.Frexp(min(columns.total, ceiling*float64(columns.N)))
	scale := math.Ldexp(1, 61-s.spareBits-exponent)
	s.massUnit = 1 / scale

	s.nodes = s.nodes[:0]
	addNodes := func(points *side) (total int64) {
		for _, weight := range points.Weights[:points.N] {
			mass := max(1, int64(min(float64(weight), ceiling)*scale))
			s.nodes = append(s.nodes, node{flow: mass << s.spareBits, size: 1})
			total += mass
		}
		return total
	}
	supply := addNodes(rows)
	demand := addNodes(columns)
	if demand > supply {
		s.nodes = slices.Insert(s.nodes, s.rowCount, node{flow: (demand - supply) << s.spareBits, size: 1})
		s.rowCount++
	}
	for i := range s.rowCount {
		s.nodes[i].flow++
	}
	// The last column takes those extras, and any shortfall, which can only come from rounding.
	shortfall := max(0, supply-demand)
	s.nodes[len(s.nodes)-1].flow += shortfall<<s.spareBits + int64(s.rowCount)
	return float64(supply)
}

// carried is the mass on a node's arc, without the perturbation.
func (s *simplex) carried(node int) float64 {
	half := int64(1) << (s.spareBits - 1)
	return float64((s.nodes[node].flow + half) >> s.spareBits)
}

// arc is the row and column that a node's arc joins. It means nothing at the root.
func (s *simplex) arc(node int) (i, j int) {
	parent := int(s.nodes[node].parent)
	return min(node, parent), max(node, parent) - s.rowCount
}

// setCosts rounds the costs so finely that the sum along any path just fits an
// int32, and returns the cost of one unit.
func (s *simplex) setCosts(costs []float32, stride int) (unit float64) {
	_, exponent := math.Frexp(max(float64(vec.Largest(costs)), 0x1p-80))
	unit = math.Ldexp(1, exponent+bits.Len(uint(len(s.nodes)))-29)
	s.stride = stride
	s.cost = vec.Resize(s.cost, s.rowCount*stride)
	vec.Quantize(s.cost[:len(costs)], costs, float32(1/unit))
	clear(s.cost[len(costs):])

	s.place = vec.Resize(s.place, len(s.nodes))
	s.preorder = vec.Resize(s.preorder, len(s.nodes))
	// The columns of the padding are never the cheapest.
	s.potential = vec.Resize(s.potential, s.rowCount+stride)
	for j := s.columnCount; j < stride; j++ {
		s.potential[s.rowCount+j] = blocked
	}
	return unit
}

// startGreedily builds a first tree. Each row in turn fills the columns that are
// cheapest at the given prices. Every step uses up one node, which becomes a child
// of the other, and the last node left is the root.
func (s *simplex) startGreedily(prices []float32, unit float64) {
	s.prices = vec.Resize(s.prices, s.stride)
	vec.Quantize(s.prices, prices, float32(1/unit))
	for padding := s.columnCount; padding < s.stride; padding++ {
		s.prices[padding] = blocked
	}
	s.order = s.order[:0]
	mask := placeMask(s.stride)
	noPotential := s.potential[:1]
	noPotential[0] = 0
	for i := 0; i < s.rowCount; {
		j := vec.Cheapest(s.cost[i*s.stride:], noPotential, s.prices, mask) & mask
		row, column := int32(i), int32(s.rowCount)+j
		if s.nodes[column].flow < s.nodes[row].flow {
			s.attach(column, row)
			s.prices[j] = blocked
		} else {
			s.attach(row, column)
			i++
		}
	}
	s.numberTree()
}

// attach gives all that is left of a node's mass to its new parent. Until numberTree, a node's
// place counts from its parent's.
func (s *simplex) attach(child, parent int32) {
	c, p := &s.nodes[child], &s.nodes[parent]
	c.parent = parent
	s.place[child] = p.size
	p.flow -= c.flow
	p.size += c.size
	s.order = append(s.order, child)
	s.root = parent
}

// numberTree gives the first tree its places and potentials, from the root down.
func (s *simplex) numberTree() {
	s.nodes[s.root].parent = s.root
	s.place[s.root] = 0
	s.preorder[0] = s.root
	s.potential[s.root] = 0
	for _, child := range slices.Backward(s.order) {
		parent := s.nodes[child].parent
		i, j := s.arc(int(child))
		offset := s.cost[i*s.stride+j]
		if isColumn := child > parent; isColumn {
			offset = -offset
		}
		s.place[child] += s.place[parent]
		s.preorder[s.place[child]] = child
		s.potential[child] = s.potential[parent] + offset
	}
}

// placeMask covers the bits of any place among so many.
func placeMask(places int) int32 { return 1<<bits.Len(uint(places-1)) - 1 }

// blockRows is how many rows are priced for one pivot.
func (s *simplex) blockRows() int { return min(s.rowCount, max(2, 768/s.stride)) }

// cheapest returns an arc with the least reduced cost among some rows, to within
// the low bits, and a number that is negative exactly when that cost is.
func (s *simplex) cheapest(first, rows int) (i, j int, key int32) {
	mask := placeMask(rows * s.stride)
	key = vec.Cheapest(s.cost[first*s.stride:], s.potential[first:][:rows], s.potential[s.rowCount:][:s.stride], mask)
	at := uint32(key & mask)
	return first + int(at/uint32(s.stride)), int(at % uint32(s.stride)), key &^ mask
}

// optimize pivots until no arc has a negative reduced cost.
func (s *simplex) optimize() {
	block := s.blockRows()
	first := 0
	settled := 0 // rows in turn that had no such arc
	for settled < s.rowCount {
		rows := min(block, s.rowCount-first)
		if i, j, key := s.cheapest(first, rows); key < 0 {
			s.pivot(i, j)
			settled = 0
		} else {
			settled += rows
		}
		first += rows
		if first == s.rowCount {
			first = 0
		}
	}
}
