package index

import (
	"math"
	"slices"

	"github.com/semblance/semblance/internal/vec"
)

// splitCoordinates is how many leading coordinates decide which rows share a block.
const splitCoordinates = 16

// place is a row on its way to a block.
type place struct {
	at  [splitCoordinates]int16
	row int32
}

// Build returns the rows of x that are to be kept, grouped into blocks of near
// neighbours with a box around each.
func Build[T any](x Index[T], keep func(T) bool) Index[T] {
	order, projected := x.order(keep, x.Len())
	var built Index[T]
	var memory Row[T]
	// A search then finds a row from its number alone, and reads most heads in order.
	if boxed := projected / vec.Block; boxed > 0 {
		heads, stages := headWords*vec.Block, (len(x.row(int(order[0]), &memory).Projection)-headWords)*vec.Block
		built.heads, built.stages = make([]int32, boxed*heads), make([]int32, boxed*stages)
		for at := range boxed {
			b := &block[T]{heads: built.heads[at*heads:][:heads], stages: built.stages[at*stages:][:stages]}
			for _, row := range order[at*vec.Block:][:vec.Block] {
				b.add(x.row(int(row), &memory))
			}
			built.full = append(built.full, b)
		}
	}
	built = built.Append(func(yield func(Row[T]) bool) {
		for _, row := range order[built.Len():] {
			yield(x.row(int(row), &memory))
		}
	})
	built.box(projected)
	return built
}

// inPlaceRun is how many rows BuildInPlace sorts together, which bounds its memory.
const inPlaceRun = 256 * vec.Block

// BuildInPlace is [Build] with no second copy of the rows. It spoils x, and every index
// that x was made from.
func BuildInPlace[T any](x Index[T], keep func(T) bool) Index[T] {
	order, projected := x.order(keep, inPlaceRun)
	kept := len(order)
	// The rest go last, which makes the order a permutation.
	for row := range x.Len() {
		if !keep(x.block(row / vec.Block).refs[row%vec.Block]) {
			order = append(order, int32(row))
		}
	}
	var held, memory Row[T]
	for start := range order {
		first, to := x.row(start, &held), start
		for from := int(order[to]); from != start; from = int(order[to]) {
			x.block(to/vec.Block).set(to%vec.Block, x.row(from, &memory))
			order[to], to = int32(to), from
		}
		x.block(to/vec.Block).set(to%vec.Block, first)
		order[to] = int32(to)
	}
	built := Index[T]{full: slices.Clone(x.full[:kept/vec.Block])}
	if n := kept % vec.Block; n > 0 {
		built.open = x.block(kept / vec.Block)
		built.open.n = n
		clear(built.open.refs[n:])
	}
	built.box(projected)
	return built
}

// order lists the rows to keep: those with a projection, near neighbours together within
// each run, and then the others.
func (x Index[T]) order(keep func(T) bool, run int) (order []int32, projected int) {
	near, order := make([]place, 0, min(run, x.Len())), make([]int32, 0, x.Len())
	flush := func() {
		split(near)
		for _, p := range near {
			order = append(order, p.row)
		}
		near = near[:0]
	}
	var rest []int32
	for row := range x.Len() {
		b, i := x.block(row/vec.Block), row%vec.Block
		switch {
		case !keep(b.refs[i]):
		case b.unprojected>>i&1 == 1:
			rest = append(rest, int32(row))
		default:
			p := place{row: int32(row)}
			for d := range splitCoordinates / 2 {
				word := b.heads[d*vec.Block+i]
				p.at[2*d], p.at[2*d+1] = int16(word>>16), int16(word)
			}
			if near = append(near, p); len(near) == run {
				flush()
			}
		}
	}
	flush()
	return append(order, rest...), len(order)
}

// box bounds the whole blocks among so many leading rows.
func (x *Index[T]) box(rows int) {
	x.boxed = rows / vec.Block
	x.boxes = make([]int32, (x.boxed+vec.Block-1)/vec.Block*vec.Block*headCoordinates)
	for at, b := range x.full[:x.boxed] {
		b.box(x.boxes[at/vec.Block*vec.Block*headCoordinates+at%vec.Block:])
	}
}

// box writes the range of each head coordinate to every vec.Block-th word of dst.
func (b *block[T]) box(dst []int32) {
	for d := range headCoordinates {
		low, high := int16(math.MaxInt16), int16(math.MinInt16)
		for _, word := range b.heads[d/2*vec.Block:][:vec.Block] {
			x := int16(word >> (16 * (1 - d%2)))
			low, high = min(low, x), max(high, x)
		}
		dst[d*vec.Block] = vec.Pair(high, low)
	}
}

// split orders places as the leaves of a k-d tree, halving between whole blocks.
func split(places []place) {
	if len(places) <= vec.Block {
		return
	}
	half := (len(places) + vec.Block) / (2 * vec.Block) * vec.Block
	selectBy(places, half, widest(places))
	split(places[:half])
	split(places[half:])
}

// widest is the coordinate that varies most over a sample of places.
func widest(places []place) (best int) {
	var sums, squares [splitCoordinates]int64
	var n, most int64
	for i := 0; i < len(places); i += 1 + len(places)/256 {
		for d, x := range &places[i].at {
			sums[d], squares[d] = sums[d]+int64(x), squares[d]+int64(x)*int64(x)
		}
		n++
	}
	for d := range sums {
		if spread := n*squares[d] - sums[d]*sums[d]; spread > most {
			best, most = d, spread
		}
	}
	return best
}

// selectBy moves the k places that are lowest in coordinate d to the front. It finds
// the dividing value by counting, so that no input can make it slow.
func selectBy(places []place, k, d int) {
	var value, below int
	for shift := 8; shift >= 0; shift -= 8 {
		var counts [256]int32
		for i := range places {
			if x := int(places[i].at[d]) - math.MinInt16; x>>(shift+8) == value {
				counts[uint8(x>>shift)]++
			}
		}
		digit := 0
		for ; below+int(counts[digit]) <= k; digit++ {
			below += int(counts[digit])
		}
		value = value<<8 | digit
	}
	pivot, ties, front := int16(value+math.MinInt16), k-below, 0
	for i := range places {
		if x := places[i].at[d]; x < pivot || x == pivot && ties > 0 {
			if x == pivot {
				ties--
			}
			places[front], places[i] = places[i], places[front]
			front++
		}
	}
}
