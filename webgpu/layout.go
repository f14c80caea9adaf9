//go:build js

package webgpu

import (
	_ "embed"
	"fmt"
	"math"
	"slices"

	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/core/sqfd"
	"github.com/semblance/semblance/internal/vec"
)

var (
	//go:embed products.wgsl
	productsSource string
	//go:embed shortlist.wgsl
	shortlistSource string
)

const (
	// lanes is the number of signatures in a tile, and of threads in its workgroup.
	lanes = 64
	// exactDims is the most dimensions at which every partial sum of |f|²+|g|²−2f·g
	// over bytes is exact in float32.
	exactDims = 128
	// largestValue keeps every sum finite: WGSL leaves overflow undefined.
	largestValue = 1e6
)

// layout is how a list of signatures is stored.
type layout struct {
	dims int
	// bytes says that a word holds four coordinates, as on the grid, and not one float.
	bytes bool
}

// layoutOf returns the smallest layout that can hold all the signatures.
func layoutOf(signatures []sqfd.Prepared) (layout, error) {
	l := layout{signatures[0].Dims(), true}
	for _, s := range signatures {
		if s.OnGrid() {
			continue
		}
		l.bytes = false
		if slices.ContainsFunc(s.Words(), isTooLarge) {
			return l, fmt.Errorf("%w: a signature has a value beyond ±%g", ErrUnsuitable, largestValue)
		}
	}
	return l, nil
}

func isTooLarge(float uint32) bool {
	const signBit = 1 << 31
	return math.Float32frombits(float&^signBit) > largestValue
}

// vectors is how many groups of four coordinates a point has.
func (l layout) vectors() int { return (l.dims + 3) / 4 }

// rows is the number of words in a stored point, its weight included.
func (l layout) rows() int {
	if l.bytes {
		return l.vectors() + 1
	}
	return l.dims + 1
}

func (l layout) productsShader(k sqfd.Kernel, gridQueries bool) string {
	kind, parameter := k.Float32()
	expanded := l.bytes && gridQueries && l.dims <= exactDims && k.Ground != signature.L1
	staged := min(64, 512/(l.vectors()+1)) // at most 8 KiB, half of what every adapter has
	return fmt.Sprintf(`const LANES = %du; const DIMS = %du; const VECTORS = %du; const STAGED = %du;
const BYTES = %t; const EXPANDED = %t; const GROUND = %d; const KERNEL = %d; const PARAMETER = %.9ef;
`, lanes, l.dims, l.vectors(), staged, l.bytes, expanded, vec.GroundOf(k.Ground), kind, parameter) + productsSource
}

// slack covers the error of a product, and the rounding of the key that is made of it.
func (l layout) slack() float64 { return sqfd.Margin(l.dims, signature.MaxPoints) + 1e-6 }

func (l layout) shortlistShader(want, capacity int) string {
	const constants = "const LANES = %du; const WANT = %du; const CAPACITY = %du; const SLACK = %.9ef;\n"
	return fmt.Sprintf(constants, lanes, want, capacity, l.slack()) + shortlistSource
}

// quartets is how many groups of four points the longest signature of a tile has.
func quartets(tile []sqfd.Prepared) (n int) {
	for _, s := range tile {
		n = max(n, (s.Len()+3)/4)
	}
	return n
}

// tileWords is the size of a tile with its heading.
func (l layout) tileWords(tile []sqfd.Prepared) int { return 4 + 4*quartets(tile)*l.rows()*lanes }

// packStored lays signatures out in vectors of four words. First comes a heading for
// each tile: where it starts, and its quartets. A tile is indexed by quartet, row and
// signature, so that neighbouring threads read neighbouring memory. Padding has no weight.
func (l layout) packStored(signatures []sqfd.Prepared, size int) []uint32 {
	words := make([]uint32, size)
	rows := l.rows()
	var source []uint32
	heading := 0
	start := 4 * tilesFor(len(signatures))
	for tile := range slices.Chunk(signatures, lanes) {
		words[heading] = uint32(start / 4)
		words[heading+1] = uint32(quartets(tile))
		for lane, s := range tile {
			source = l.wordsOf(source[:0], s.Packed)
			n := s.Len()
			for row := range rows {
				to := words[start+4*(row*lanes+lane):]
				for i, word := range source[row*n:][:n] {
					quartet, place := i>>2, i&3
					to[4*quartet*rows*lanes+place] = word
				}
			}
		}
		heading += 4
		start += l.tileWords(tile) - 4
	}
	return words
}

func tilesFor(signatures int) int { return (signatures + lanes - 1) / lanes }

// wordsOf appends p's rows in this layout: its coordinates, and then its weights.
func (l layout) wordsOf(words []uint32, p signature.Packed) []uint32 {
	n := p.Len()
	if l.bytes {
		words = append(words, p.Words()[:l.vectors()*n]...)
		for i := l.dims / 4 * n; i < len(words); i++ {
			words[i] &= 1<<24 - 1 // the spare byte may hold a weight
		}
	} else {
		for d := range p.Dims() {
			for i := range n {
				words = append(words, math.Float32bits(p.Coordinate(i, d)))
			}
		}
	}
	for i := range p.Len() {
		words = append(words, math.Float32bits(p.Weight(i)))
	}
	return words
}

// queryWords is the size of a query with its heading.
func (l layout) queryWords(points int) int { return 4 + 4*points*(l.vectors()+1) }

// packQueries lays queries out in vectors of four floats. First comes a heading for each:
// where it starts, and its length. A point is its coordinates, then its weight and |g|².
func (l layout) packQueries(floats []float32, queries []sqfd.Prepared) []float32 {
	floats = append(floats[:0], make([]float32, 4*len(queries))...)
	width := 4 * l.vectors()
	for at, q := range queries {
		floats[4*at] = float32(len(floats) / 4)
		floats[4*at+1] = float32(q.Len())
		for i := range q.Len() {
			floats = append(floats, make([]float32, width+4)...)
			point := floats[len(floats)-width-4:]
			var norm float32
			for d := range l.dims {
				x := q.Coordinate(i, d)
				point[d] = x
				norm += x * x
			}
			point[width] = q.Weight(i)
			point[width+1] = norm
		}
	}
	return floats
}
