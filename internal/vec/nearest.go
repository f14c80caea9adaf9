package vec

// Nearest bounds the distance from each point of a query to the nearest of a set, both on the
// grid. It works in 16 bits, which gives a vector twice the lanes of float32: each word of the
// query holds a coordinate twice, and meets that coordinate of two points of the set.
//
// Along one dimension, ⌊x²/2⌋ + ⌈q²/2⌉ − xq is from 0 to half of (x−q)² + 1. The sum of those may
// wrap round, and that only lowers a bound.
type Nearest struct {
	// query has a row for each dimension, and then one of halved squared lengths. So has pairs.
	query, pairs, words []uint32
	dims                int
	squares             []float32
}

// nearestTile is how many pairs of points, and vectors of the query, are kept in registers.
const nearestTile = 3

// SetQuery takes points that are on the grid.
func (x *Nearest) SetQuery(q *Points) {
	const tileWidth = nearestTile * Pad
	const bothHalves = 1<<16 | 1
	columns := (q.Stride + tileWidth - 1) / tileWidth * tileWidth
	x.dims = q.Dims
	x.query = Resize(x.query, (q.Dims+1)*columns)
	x.squares = Resize(x.squares, columns)
	clear(x.query)
	for j := range q.N {
		var halfSquare uint16
		for d := range q.Dims {
			c := uint16(q.Row(d)[j])
			x.query[d*columns+j] = uint32(c) * bothHalves
			halfSquare += (c*c + 1) / 2
		}
		x.query[q.Dims*columns+j] = uint32(halfSquare) * bothHalves
	}
}

// Squares returns, for each point of the query and its padding, at most its squared distance
// from the nearest of n points, which are given as for [Points.SetBytes]. The next call overwrites it.
func (x *Nearest) Squares(n int, words []uint32) []float32 {
	pairs := (n + 2*nearestTile - 1) / (2 * nearestTile) * nearestTile
	if pairs > n {
		clear(x.squares)
		return x.squares
	}
	// Point i goes with point i+n−pairs, so a few may be there twice. Loads run into the padding.
	groups, stride := (x.dims+3)/4, Padded(pairs)
	x.words = Resize(x.words, groups*n+Pad)
	x.pairs = Resize(x.pairs, (4*groups+1)*stride)
	copy(x.words, words[:groups*n])
	if x.dims%4 != 0 {
		last := x.words[(groups-1)*n:][:n]
		for i := range last {
			last[i] &= 1<<24 - 1 // the spare byte may hold a weight
		}
	}
	pairBytes(x.pairs, x.words, n, n-pairs, stride)
	nearestSquares(x.squares, x.query, x.pairs, x.dims, pairs, stride)
	leave()
	return x.squares
}
