package emd

import (
	"math"

	"github.com/semblance/semblance/internal/vec"
)

// pivot sends as much as it can along the arc from row i to column j, and swaps
// that arc into the tree for the one that runs dry.
//
// The new arc closes a cycle with two paths up the tree, one from each of its ends. Along each,
// flow falls on the first arc and on every second one after it, and rises on the others.
func (s *simplex) pivot(i, j int) {
	row, column := int32(i), int32(s.rowCount+j)
	s.path = vec.Resize(s.path, len(s.nodes))
	cutPath, dry, amount := s.climb(s.path, row, column)
	keptPath, otherDry, otherAmount := s.climb(s.path[len(cutPath):], column, row)
	anchor := column
	rise := s.cost[i*s.stride+j] - s.potential[row] + s.potential[column]
	if otherAmount < amount {
		cutPath, keptPath = keptPath, cutPath
		dry, amount = otherDry, otherAmount
		anchor = row
		rise = -rise
	}

	// The subtree under the dry arc leaves one path, and joins the other.
	moved := s.nodes[cutPath[dry]].size
	s.adjust(keptPath, -amount, moved)
	s.adjust(cutPath[dry+1:], amount, -moved)
	s.rehang(cutPath[:dry+1], anchor, amount, rise)
}

// adjust changes the flow along a path up and down in turn, and the size of each subtree.
func (s *simplex) adjust(path []int32, change int64, growth int32) {
	nodes := s.nodes
	for _, x := range path {
		nodes[x].flow += change
		nodes[x].size += growth
		change = -change
	}
}

// climb lists the nodes from one end of the new arc up to, but without, the first that is above
// the other end too. Of the arcs where flow falls, dry is the one that has least, and amount is how much.
func (s *simplex) climb(memory []int32, from, other int32) (path []int32, dry int, amount int64) {
	nodes, place := s.nodes, s.place
	target := place[other]
	amount = math.MaxInt64
	length := 0
	// One unsigned comparison says whether the target lies outside a subtree's range of places.
	for uint32(target-place[from]) >= uint32(nodes[from].size) {
		// Where flow rises, a mask makes it look endless. A branch would often be mispredicted.
		rises := -int64(length&1) & math.MaxInt64
		if flow := nodes[from].flow | rises; flow < amount {
			dry, amount = length, flow
		}
		memory[length] = from
		length++
		from = nodes[from].parent
	}
	return memory[:length], dry, amount
}

// rehang cuts the tree above the last node of stem, and hangs that part from anchor by the
// first. Each node of the stem becomes its child's child, and every potential in the part rises.
//
// Places change by a list of shifts, each of which adds to all the places from some place on.
func (s *simplex) rehang(stem []int32, anchor int32, amount int64, rise int32) {
	nodes := s.nodes
	top := stem[len(stem)-1]
	oldStart, moved := s.place[top], nodes[top].size
	newStart := s.place[anchor] + 1

	// What lies between the old and the new place closes up.
	s.shifts = vec.Resize(s.shifts, 2*len(stem)+2)
	shifts := s.shifts
	if newStart <= oldStart {
		shifts[0] = vec.Shift{From: newStart, Add: moved}
		shifts[1] = vec.Shift{From: oldStart, Add: -moved}
	} else {
		shifts[0] = vec.Shift{From: oldStart + moved, Add: -moved}
		shifts[1] = vec.Shift{From: newStart, Add: moved}
		newStart -= moved
	}

	// The old subtrees of the stem lie one inside another. In the new preorder each follows the
	// one inside it, which splits it in two. A pair of shifts moves the two pieces, and undoes
	// what the next subtree out does to them.
	parent, flow := anchor, amount
	change := -amount
	var innerSize int32
	for k, x := range stem {
		old, start := nodes[x], s.place[x]
		var outerLeft, outerRight int32
		if k+1 < len(stem) {
			outerRight = newStart - s.place[stem[k+1]]
			outerLeft = outerRight + old.size
		}
		offset := newStart - start
		shifts[2+2*k] = vec.Shift{From: start, Add: offset + innerSize - outerLeft}
		shifts[3+2*k] = vec.Shift{From: start + old.size, Add: outerRight - offset}
		nodes[x] = node{flow: flow, parent: parent, size: moved - innerSize}

		// The arc above this node now belongs to the next.
		parent = x
		flow = old.flow + change
		change = -change
		innerSize = old.size
	}
	vec.Renumber(s.place, s.potential, shifts, oldStart, oldStart+moved, rise)
}
