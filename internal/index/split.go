package index

import (
	"math"

	"github.com/semblance/semblance/internal/vec"
)

// splitCoordinates is how many leading coordinates decide which rows share a block.
const splitCoordinates = 16

// point is a row on its way to a block.
type point struct {
	at  [splitCoordinates]int16
	row int32
}

// split orders points as the leaves of a k-d tree, halving between whole blocks.
func split(points []point) {
	if len(points) <= vec.Block {
		return
	}
	middle := (len(points) + vec.Block) / (2 * vec.Block) * vec.Block
	moveLowestFirst(points, middle, widestCoordinate(points))
	split(points[:middle])
	split(points[middle:])
}

// widestCoordinate is the one that varies most over a sample of the points.
func widestCoordinate(points []point) (widest int) {
	var sums, squares [splitCoordinates]int64
	var count int64
	for i := 0; i < len(points); i += 1 + len(points)/256 {
		for d, x := range &points[i].at {
			sums[d] += int64(x)
			squares[d] += int64(x) * int64(x)
		}
		count++
	}
	var greatestSpread int64
	for d := range sums {
		if spread := count*squares[d] - sums[d]*sums[d]; spread > greatestSpread {
			widest, greatestSpread = d, spread
		}
	}
	return widest
}

// moveLowestFirst moves the count points that are lowest in coordinate d to the front.
func moveLowestFirst(points []point, count, d int) {
	pivot, below := valueAtRank(points, count, d)
	tiesWanted := count - below
	front := 0
	for i := range points {
		x := points[i].at[d]
		if x > pivot || x == pivot && tiesWanted == 0 {
			continue
		}
		if x == pivot {
			tiesWanted--
		}
		points[front], points[i] = points[i], points[front]
		front++
	}
}

// valueAtRank returns the value of coordinate d that sorting would put at a place, and how many
// are below it. It finds one byte at a time by counting, so that no input can make it slow.
func valueAtRank(points []point, rank, d int) (value int16, below int) {
	prefix := 0 // the bytes found so far, of the value counted from the lowest possible
	for shift := 8; shift >= 0; shift -= 8 {
		var counts [256]int32
		for i := range points {
			if x := int(points[i].at[d]) - math.MinInt16; x>>(shift+8) == prefix {
				counts[uint8(x>>shift)]++
			}
		}
		digit := 0
		for below+int(counts[digit]) <= rank {
			below += int(counts[digit])
			digit++
		}
		prefix = prefix<<8 | digit
	}
	return int16(prefix + math.MinInt16), below
}
