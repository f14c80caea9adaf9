// Package index finds the few signatures that can be near a query, by lower bounds.
//
// SQFD is Euclidean distance in the kernel's feature space, so an orthogonal
// projection p can only shorten it. With the residual r(X) = √(⟨X,X⟩ − |p(X)|²),
//
//	SQFD(X,Y)² ≥ |p(X) − p(Y)|² + (r(X) − r(Y))²
//
// for any number of leading coordinates. A [Projection] is a head of 32 coordinates and then
// stages of 128, each ending in the residual so far. A search tries ever longer bounds: a box
// around a block of rows, the head of each row, and then its stages. What is left is
// refined in order of its bound, as in Seidl and Kriegel's optimal multi-step k-NN
// (1998). For EMD the bound is that of [emd.Sketch].
package index

import (
	"iter"
	"slices"

	"github.com/semblance/semblance/core/emd"
	"github.com/semblance/semblance/internal/vec"
)

// Row is one signature as the index sees it.
type Row[T any] struct {
	Ref T
	// Bits are the caller's, for skipping rows without following Ref.
	Bits       uint64
	Projection Projection
	Sketch     emd.Sketch
}

// Index is an immutable list of rows, with projections under one basis or none. Its
// zero value is empty. It has no way to remove a row: callers skip the dead, and
// leave them out of the next [Build].
type Index[T any] struct {
	full []block[T]
	last block[T] // not full, and perhaps empty
	// boxes bounds the heads of the first boxed blocks. Like rows in a block, vec.Block
	// boxes lie side by side.
	boxes []int32
	boxed int
}

// Len is the number of rows.
func (x Index[T]) Len() int { return len(x.full)*vec.Block + len(x.last.refs) }

// Unsorted is the number of rows that every search must read, having no box.
func (x Index[T]) Unsorted() int { return x.Len() - x.boxed*vec.Block }

func (x *Index[T]) blockCount() int { return (x.Len() + vec.Block - 1) / vec.Block }

func (x *Index[T]) block(number int) *block[T] {
	if number == len(x.full) {
		return &x.last
	}
	return &x.full[number]
}

// locate returns the block of a row, and the row's place in it.
func (x *Index[T]) locate(row int) (b *block[T], i int) {
	return x.block(int(uint(row) / vec.Block)), int(uint(row) % vec.Block)
}

// Append returns x with more rows. x stays valid for searches, but only one of
// the indexes that are made from it may be kept.
func (x Index[T]) Append(rows iter.Seq[Row[T]]) Index[T] {
	shared := true
	for row := range rows {
		if shared {
			// Searches of the old index read all of these two. The rest is written past their reach.
			x.last.heads = slices.Clone(x.last.heads)
			x.last.sketches = slices.Clone(x.last.sketches)
			shared = false
		}
		x.last.add(row)
		if len(x.last.refs) == vec.Block {
			x.full = append(x.full, x.last)
			x.last = block[T]{}
		}
	}
	return x
}

// Row returns a copy of one row.
func (x Index[T]) Row(row int) Row[T] { return x.get(row, new(rowMemory)) }

func (x *Index[T]) get(row int, memory *rowMemory) Row[T] {
	b, i := x.locate(row)
	return b.get(i, memory)
}

func (x *Index[T]) set(row int, value Row[T]) {
	b, i := x.locate(row)
	b.set(i, value)
}

// Rows yields the rows from a place on, in order. Each overwrites the slices of the last.
func (x Index[T]) Rows(from int) iter.Seq[Row[T]] {
	return func(yield func(Row[T]) bool) {
		var memory rowMemory
		for row := from; row < x.Len(); row++ {
			if !yield(x.get(row, &memory)) {
				return
			}
		}
	}
}

// Ref returns the Ref of one row.
func (x Index[T]) Ref(row int) T {
	b, i := x.locate(row)
	return b.refs[i]
}

// Refs yields every row's Ref and Bits, in order.
func (x Index[T]) Refs() iter.Seq2[T, uint64] {
	return func(yield func(T, uint64) bool) {
		for number := range x.blockCount() {
			b := x.block(number)
			for i, ref := range b.refs {
				if !yield(ref, b.bits[i]) {
					return
				}
			}
		}
	}
}
