package emd

import (
	"math"
	"math/bits"

	"github.com/semblance/semblance/core/internal/vec"
)

// simplex solves a balanced transportation problem on whole numbers. Nodes below n
// are rows and the rest columns. The basis is a spanning tree, and the reduced cost
// of an arc is cost − potential[row] + potential[column].
type simplex struct {
	n, m, stride int
	nodes        []node
	potential    []int32 // a node each, then padding
	cost         []int32 // n rows of stride
	root         int32
	spare        int     // low bits of each mass that hold only its perturbation
	massUnit     float64 // the weight of one unit above those bits
	prices       []int32
	order        []int32
}

// node is a row or column, with the arc to its parent.
type node struct {
	flow           int64
	parent, depth  int32
	next, previous int32 // in preorder, as a ring
	offset         int32 // potential less the parent's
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
			s.nodes = append(s.nodes, node{flow: mass << s.spare})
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
	s.potential = vec.Resize(s.potential, s.n+stride)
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
	mask, none := int32(1)<<bits.Len(uint(s.stride-1))-1, []int32{0}
	for i := int32(0); int(i) < s.n; {
		j := vec.Cheapest(s.cost[int(i)*s.stride:], none, s.prices, mask) & mask
		child, parent, offset := i, int32(s.n)+j, s.cost[int(i)*s.stride+int(j)]
		if s.nodes[parent].flow < s.nodes[child].flow {
			child, parent, offset = parent, child, -offset
			s.prices[j] = blocked
		} else {
			i++
		}
		s.nodes[parent].flow -= s.nodes[child].flow
		s.nodes[child].parent, s.nodes[child].offset = parent, offset
		s.order, s.root = append(s.order, child), parent
	}
	s.nodes[s.root] = node{parent: s.root, next: s.root, previous: s.root}
	s.potential[s.root] = 0
	for k := len(s.order) - 1; k >= 0; k-- {
		child := s.order[k]
		c := &s.nodes[child]
		c.depth, s.potential[child] = s.nodes[c.parent].depth+1, s.potential[c.parent]+c.offset
		s.splice(c.parent, child, child)
	}
}

// splice puts the run from first to last into the preorder ring, after anchor.
func (s *simplex) splice(anchor, first, last int32) {
	after := s.nodes[anchor].next
	s.nodes[anchor].next, s.nodes[first].previous = first, anchor
	s.nodes[last].next, s.nodes[after].previous = after, last
}

// blockRows is how many rows are priced for one pivot.
func (s *simplex) blockRows() int { return min(s.n, max(2, 768/s.stride)) }

// cheapest returns an arc with the least reduced cost among some rows, to within
// the low bits, and a number that is negative exactly when that cost is.
func (s *simplex) cheapest(first, rows int) (i, j int, key int32) {
	mask := int32(1)<<bits.Len(uint(rows*s.stride-1)) - 1
	key = vec.Cheapest(s.cost[first*s.stride:], s.potential[first:first+rows], s.potential[s.n:], mask)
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

// pivot sends as much as it can along the arc from row i to column j, and swaps
// that arc into the tree for the one that runs dry.
func (s *simplex) pivot(i, j int) {
	nodes, n := s.nodes, int32(s.n)
	row, column := int32(i), n+int32(j)

	// Around the cycle, flow falls on the arcs of rows above the row, and of columns
	// above the column.
	amount, leaving := int64(math.MaxInt64), int32(0)
	a, b := row, column
	for a != b {
		if x, y := &nodes[a], &nodes[b]; x.depth > y.depth {
			if a < n && x.flow < amount {
				amount, leaving = x.flow, a
			}
			a = x.parent
		} else {
			if b >= n && y.flow < amount {
				amount, leaving = y.flow, b
			}
			b = y.parent
		}
	}
	for x, change := row, -amount; x != a; x, change = nodes[x].parent, -change {
		nodes[x].flow += change
	}
	for x, change := column, -amount; x != a; x, change = nodes[x].parent, -change {
		nodes[x].flow += change
	}
	if cost := s.cost[i*s.stride+j]; leaving < n {
		s.rehang(row, column, leaving, amount, cost)
	} else {
		s.rehang(column, row, leaving, amount, -cost)
	}
}

// rehang cuts the tree above leaving, and hangs that part from anchor by its node
// stem. Each node on the path from stem to leaving becomes its child's child.
func (s *simplex) rehang(stem, anchor, leaving int32, flow int64, offset int32) {
	nodes, potential := s.nodes, s.potential
	shift := potential[anchor] + offset - potential[stem]
	first, tail := stem, int32(-1)
	for parent := anchor; ; {
		top := &nodes[stem]
		old, last := *top, stem
		deeper := nodes[parent].depth + 1 - old.depth
		top.depth += deeper
		potential[stem] += shift
		after := old.next
		for x := &nodes[after]; x.depth > old.depth; x = &nodes[after] {
			x.depth += deeper
			potential[after] += shift
			last, after = after, x.next
		}
		nodes[old.previous].next, nodes[after].previous = after, old.previous
		if tail >= 0 {
			nodes[tail].next, top.previous = stem, tail
		}
		top.parent, top.flow, top.offset = parent, flow, offset
		if tail = last; stem == leaving {
			break
		}
		parent, stem, flow, offset = stem, old.parent, old.flow, -old.offset
	}
	s.splice(anchor, first, tail)
}
