package index

import (
	"slices"

	"github.com/semblance/semblance/internal/vec"
)

// Build returns the rows of x that are to be kept, grouped into blocks of near
// neighbours with a box around each. It sorts a copy, so searches of x may go on.
func Build[T any](x Index[T], keep func(T) bool) Index[T] {
	kept := Index[T]{}.Append(func(yield func(Row[T]) bool) {
		for row := range x.Rows(0) {
			if keep(row.Ref) && !yield(row) {
				return
			}
		}
	})
	kept.sort(func(T) bool { return true }, kept.Len())
	return kept
}

// BuildInPlace is [Build] with next to no extra memory, and a little less order. It spoils x,
// and every index that x was made from.
func BuildInPlace[T any](x Index[T], keep func(T) bool) Index[T] {
	x.sort(keep, 256*vec.Block)
	return x
}

// sort drops the rows that are not kept, and puts first those with a projection. It groups near
// neighbours within runs of so many rows, and takes memory for one run.
func (x *Index[T]) sort(keep func(T) bool, run int) {
	order := make([]int32, 0, x.Len())
	var unprojected, dropped []int32
	for row := range x.Len() {
		switch b, i := x.locate(row); {
		case !keep(b.refs[i]):
			dropped = append(dropped, int32(row))
		case b.hasProjection(i):
			order = append(order, int32(row))
		default:
			unprojected = append(unprojected, int32(row))
		}
	}
	projected := len(order)
	x.groupNeighbours(order, run)
	order = append(order, unprojected...)
	kept := len(order)
	x.permute(append(order, dropped...))
	x.truncate(kept)
	x.makeBoxes(projected / vec.Block)
}

// groupNeighbours reorders each run of rows so that those of a block are near each other.
func (x *Index[T]) groupNeighbours(rows []int32, run int) {
	memory := make([]point, min(run, len(rows)))
	for rows := range slices.Chunk(rows, max(run, 1)) {
		points := memory[:len(rows)]
		for k, row := range rows {
			b, i := x.locate(int(row))
			points[k].row = row
			for d := range splitCoordinates {
				points[k].at[d] = b.headCoordinate(d, i)
			}
		}
		split(points)
		for k := range points {
			rows[k] = points[k].row
		}
	}
}

// permute moves row order[i] to place i, one cycle at a time. It overwrites order.
func (x *Index[T]) permute(order []int32) {
	var heldMemory, memory rowMemory
	for start := range order {
		if int(order[start]) == start {
			continue
		}
		held := x.get(start, &heldMemory)
		to := start
		for int(order[to]) != start {
			from := int(order[to])
			x.set(to, x.get(from, &memory))
			order[to] = int32(to)
			to = from
		}
		x.set(to, held)
		order[to] = int32(to)
	}
}

// truncate keeps so many rows, and lets go of what the rest refer to.
func (x *Index[T]) truncate(rows int) {
	b, inLast := x.locate(rows)
	x.last = *b
	clear(x.last.refs[inLast:])
	x.last.refs = x.last.refs[:inLast]
	if inLast == 0 {
		x.last = block[T]{}
	}
	x.full = slices.Clone(x.full[:rows/vec.Block])
}

func (x *Index[T]) makeBoxes(blocks int) {
	x.boxed = blocks
	groups := (blocks + vec.Block - 1) / vec.Block
	x.boxes = make([]int32, groups*vec.Block*HeadLength)
	for number := range blocks {
		x.full[number].writeBox(x.boxGroup(number)[number%vec.Block:])
	}
}

// boxGroup returns the vec.Block boxes among which a block's lies.
func (x *Index[T]) boxGroup(number int) []int32 {
	const size = vec.Block * HeadLength
	return x.boxes[number/vec.Block*size:][:size]
}
