package vec

import (
	"math"
	"slices"
)

func cheapestPlain(costs, rows, columns []int32, mask int32) int32 {
	best, at := int32(math.MaxInt32), int32(0)
	for _, u := range rows {
		for _, v := range columns {
			best = min(best, (costs[at]-u+v)&^mask|at)
			at++
		}
	}
	return best
}

func quantizePlain(dst []int32, a []float32, scale float32) {
	for i, x := range a {
		dst[i] = int32(x * scale)
	}
}

func largestPlain(a []float32) float32 { return slices.Max(a) }

func reduceRowsPlain(rows, columns, costs, prices []float32) {
	for j := range columns {
		columns[j] = math.MaxFloat32
	}
	for i := range rows {
		row := costs[i*len(columns):][:len(columns)]
		rows[i] = math.MaxFloat32
		for j, c := range row {
			rows[i] = min(rows[i], c+prices[j])
		}
		for j, c := range row {
			columns[j] = min(columns[j], c-rows[i])
		}
	}
}

func columnMinimaPlain(dst, rows []float32) {
	copy(dst, rows)
	for i, x := range rows {
		dst[i%len(dst)] = min(dst[i%len(dst)], x)
	}
}
