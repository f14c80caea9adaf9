// Package index finds the few signatures that can be near a query, by lower bounds.
//
// SQFD is Euclidean distance in the kernel's feature space, so an orthogonal
// projection p can only shorten it. With r(X) = √(⟨X,X⟩ − |p(X)|²),
//
//	SQFD(X,Y)² ≥ |p(X) − p(Y)|² + (r(X) − r(Y))²
//
// for any number of leading coordinates. A search tries ever longer bounds: a box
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
	full []*block[T]
	open *block[T]
	// boxes bounds the heads of the first boxed blocks, vec.Block boxes to a run.
	boxes []int32
	boxed int
	// heads and stages, if not nil, are the memory of those blocks' own.
	heads, stages []int32
}

// block holds up to vec.Block rows. The first stage of every search reads all of them
// at once, so heads and sketches are stored by dimension.
type block[T any] struct {
	n        int
	heads    []int32
	stages   []int32 // by stage, then by row
	sketches []uint32
	// A row with no projection, or no sketch, has its bit set here.
	unprojected, unsketched uint64
	bits                    [vec.Block]uint64
	refs                    [vec.Block]T
}

// Len is the number of rows.
func (x Index[T]) Len() int {
	if x.open == nil {
		return len(x.full) * vec.Block
	}
	return len(x.full)*vec.Block + x.open.n
}

// Unsorted is the number of rows that every search must read, having no box.
func (x Index[T]) Unsorted() int { return x.Len() - x.boxed*vec.Block }

func (x Index[T]) blocks() int { return (x.Len() + vec.Block - 1) / vec.Block }

func (x Index[T]) block(i int) *block[T] {
	if i == len(x.full) {
		return x.open
	}
	return x.full[i]
}

// Append returns x with more rows. x stays valid for searches, but only one of
// the indexes that are made from it may be kept.
func (x Index[T]) Append(rows iter.Seq[Row[T]]) Index[T] {
	shared := x.open
	for row := range rows {
		switch x.open {
		case nil:
			x.open = new(block[T])
		case shared:
			// Stages are written past what readers of the old block reach.
			b := *shared
			b.heads, b.sketches = slices.Clone(b.heads), slices.Clone(b.sketches)
			x.open = &b
		}
		if x.open.add(row); x.open.n == vec.Block {
			x.full, x.open = append(x.full, x.open), nil
		}
	}
	return x
}

func (b *block[T]) add(row Row[T]) {
	b.set(b.n, row)
	b.n++
}

func (b *block[T]) set(i int, row Row[T]) {
	b.refs[i], b.bits[i] = row.Ref, row.Bits
	b.unsketched, b.unprojected = b.unsketched&^(1<<i), b.unprojected&^(1<<i)
	if row.Sketch == nil {
		b.unsketched |= 1 << i
	} else if b.sketches == nil {
		b.sketches = make([]uint32, len(row.Sketch)*vec.Block)
	}
	for d, word := range row.Sketch {
		b.sketches[d*vec.Block+i] = word
	}
	if row.Projection == nil {
		b.unprojected |= 1 << i
		return
	}
	if b.heads == nil {
		b.heads, b.stages = make([]int32, headWords*vec.Block), make([]int32, (len(row.Projection)-headWords)*vec.Block)
	}
	for d, word := range row.Projection[:headWords] {
		b.heads[d*vec.Block+i] = word
	}
	for s := range b.stageCount() {
		copy(b.stage(s, i), row.Projection[headWords+s*stageWords:])
	}
}

func (b *block[T]) stageCount() int { return len(b.stages) / (stageWords * vec.Block) }

func (b *block[T]) stage(s, i int) []int32 {
	return b.stages[(s*vec.Block+i)*stageWords:][:stageWords]
}

// row returns row i, reusing the memory of into.
func (b *block[T]) row(i int, into *Row[T]) Row[T] {
	row := Row[T]{Ref: b.refs[i], Bits: b.bits[i]}
	if b.unsketched>>i&1 == 0 {
		row.Sketch = into.Sketch[:0]
		for at := i; at < len(b.sketches); at += vec.Block {
			row.Sketch = append(row.Sketch, b.sketches[at])
		}
		into.Sketch = row.Sketch
	}
	if b.unprojected>>i&1 == 0 {
		row.Projection = into.Projection[:0]
		for at := i; at < len(b.heads); at += vec.Block {
			row.Projection = append(row.Projection, b.heads[at])
		}
		for s := range b.stageCount() {
			row.Projection = append(row.Projection, b.stage(s, i)...)
		}
		into.Projection = row.Projection
	}
	return row
}

// Row returns a copy of row i.
func (x Index[T]) Row(i int) Row[T] { return x.row(i, new(Row[T])) }

func (x Index[T]) row(i int, into *Row[T]) Row[T] { return x.block(i/vec.Block).row(i%vec.Block, into) }

// Rows yields the rows from a place on, in order. Each overwrites the slices of the last.
func (x Index[T]) Rows(from int) iter.Seq[Row[T]] {
	return func(yield func(Row[T]) bool) {
		var memory Row[T]
		for i := from; i < x.Len() && yield(x.row(i, &memory)); i++ {
		}
	}
}

// Refs yields every row's Ref and Bits, in order.
func (x Index[T]) Refs() iter.Seq2[T, uint64] {
	return func(yield func(T, uint64) bool) {
		for at := range x.blocks() {
			b := x.block(at)
			for i := range b.n {
				if !yield(b.refs[i], b.bits[i]) {
					return
				}
			}
		}
	}
}
