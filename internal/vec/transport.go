package vec

// Cheapest looks through rows of len(columns) costs for the least value of
// cost − rows[i] + columns[j], in arithmetic that wraps. It returns that value with
// the bits of mask replaced by its place in costs, so mask is at least len(costs)−1.
// len(columns) is a multiple of Pad.
func Cheapest(costs, rows, columns []int32, mask int32) int32 {
	key := cheapest(costs[:len(rows)*len(columns)], rows, columns, mask)
	leave()
	return key
}

// Quantize sets dst[i] to a[i]·scale, rounded down. The length is a multiple of Pad.
func Quantize(dst []int32, a []float32, scale float32) {
	quantize(dst, a[:len(dst)], scale)
	leave()
}

// Largest is the maximum of a multiple of Pad numbers that are not negative.
func Largest(a []float32) float32 { return largest(a) }

// ReduceRows takes rows of len(columns) costs, none negative, that are raised by
// prices[j]. It sets rows[i] to the minimum of row i, and columns[j] to the
// minimum of cost − rows[i] in column j, without the price.
func ReduceRows(rows, columns, costs, prices []float32) {
	reduceRows(rows, columns, costs[:len(rows)*len(columns)], prices[:len(columns)])
	leave()
}

// ColumnMinima sets dst to the least of each column of rows as long as it, none negative.
func ColumnMinima(dst, rows []float32) {
	columnMinima(dst, rows[:len(rows)/len(dst)*len(dst)])
	leave()
}
