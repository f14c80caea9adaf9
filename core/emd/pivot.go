package emd

import (
	"math"

	"github.com/semblance/semblance/internal/vec"
)

// pivot sends as much as it can along the arc from row i to column j, and swaps
// that arc into the tree for the one that runs dry.
func (s *simplex) pivot(i, j int) {
	row, column := int32(i), int32(s.n+j)
	s.path = vec.Resize(s.path, len(s.nodes))
	near, nearDry, amount := s.climb(s.path, row, column)
	far, farDry, farAmount := s.climb(s.path[len(near):], column, row)
	anchor, rise := column, s.cost[i*s.stride+j]-s.potential[row]+s.potential[column]
	if farAmount < amount {
		near, far, nearDry, amount, anchor, rise = far, near, farDry, farAmount, row, -rise
	}

	// The subtree above the dry arc leaves the near side of the cycle, and joins the far side.
	nodes, moved := s.nodes, s.nodes[near[nearDry]].size
	change := -amount
	for _, x := range far {
		nodes[x].flow, nodes[x].size, change = nodes[x].flow+change, nodes[x].size+moved, -change
	}
	change = amount
	for _, x := range near[nearDry+1:] {
		nodes[x].flow, nodes[x].size, change = nodes[x].flow+change, nodes[x].size-moved, -change
	}
	s.rehang(near[:nearDry+1], anchor, amount, rise)
}

// climb lists the nodes from one end of the new arc up to, but without, the first that is above
// the other end too. Flow falls on the first of their arcs and on every second one after it;
// dry is the one of those that has least, and amount is how much.
func (s *simplex) climb(memory []int32, from, other int32) (path []int32, dry int, amount int64) {
	nodes, place, target, n := s.nodes, s.place, s.place[other], 0
	amount = math.MaxInt64
	for x := &nodes[from]; uint32(target-place[from]) >= uint32(x.size); x = &nodes[from] {
		if flow := x.flow | -int64(n&1)&math.MaxInt64; flow < amount {
			amount, dry = flow, n
		}
		memory[n], from, n = from, x.parent, n+1
	}
	return memory[:n], dry, amount
}

// rehang cuts the tree above the last node of stem, and hangs that part from anchor by the
// first. Each node of the stem becomes its child's child, and its potential rises.
func (s *simplex) rehang(stem []int32, anchor int32, amount int64, rise int32) {
	nodes, top := s.nodes, stem[len(stem)-1]
	low, moved, base := s.place[top], nodes[top].size, s.place[anchor]+1
	// What lies between the old and the new place closes up.
	shifts := vec.Resize(s.shifts, 2*len(stem)+2)
	if base <= low {
		shifts[0], shifts[1] = vec.Shift{From: base, Add: moved}, vec.Shift{From: low, Add: -moved}
	} else {
		shifts[0], shifts[1] = vec.Shift{From: low + moved, Add: -moved}, vec.Shift{From: base, Add: moved}
		base -= moved
	}
	// In preorder, each node's old subtree now follows that of the one before it in the stem,
	// which splits it in two.
	parent, flow, change, inner := anchor, amount, -amount, int32(0)
	for k, x := range stem {
		old, at := nodes[x], s.place[x]
		var outerLeft, outerRight int32
		if k+1 < len(stem) {
			outerRight = base - s.place[stem[k+1]]
			outerLeft = outerRight + old.size
		}
		shifts[2+2*k] = vec.Shift{From: at, Add: base - at + inner - outerLeft}
		shifts[3+2*k] = vec.Shift{From: at + old.size, Add: outerRight - (base - at)}
		nodes[x] = node{flow, parent, moved - inner}
		parent, flow, change, inner = x, old.flow+change, -change, old.size
	}
	s.shifts = shifts
	vec.Renumber(s.place, s.potential, shifts, low, low+moved, rise)
}
