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
func (s *simplex) rehang(stem []int32, anchor int32, amount int64, rise int32) {
	nodes := s.nodes
	top := stem[len(stem)-1]
	oldStart, moved := s.place[top], nodes[top].size

	// The old subtrees of the stem lie one inside another. In the new preorder each follows the
	// one inside it, which splits it in two.
	part := s.part[:0]
	parent, flow := anchor, amount
	change := -amount
	innerStart, innerSize := s.place[stem[0]], int32(0)
	for _, x := range stem {
		old, start := nodes[x], s.place[x]
		part = append(part, s.preorder[start:innerStart]...)
		part = append(part, s.preorder[innerStart+innerSize:start+old.size]...)
		nodes[x] = node{flow: flow, parent: parent, size: moved - innerSize}

		// The arc above this node now belongs to the next.
		parent = x
		flow = old.flow + change
		change = -change
		innerStart, innerSize = start, old.size
	}
	s.part = part

	potential := s.potential
	for _, x := range part {
		potential[x] += rise
	}
	s.moveInPreorder(part, oldStart, s.place[anchor]+1)
}

// moveInPreorder takes a run of nodes out of the preorder, and puts them in a new order before some old place.
func (s *simplex) moveInPreorder(run []int32, from, before int32) {
	preorder, place := s.preorder, s.place
	end := from + int32(len(run))
	if before <= from {
		copy(preorder[before+int32(len(run)):], preorder[before:from])
		copy(preorder[before:], run)
		from = before
	} else {
		closed := int32(copy(preorder[from:], preorder[end:before]))
		copy(preorder[from+closed:], run)
		end = before
	}
	for i, x := range preorder[from:end] {
		place[x] = from + int32(i)
	}
}
