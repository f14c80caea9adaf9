//go:build js

package webgpu

import (
	_ "embed"
	"fmt"
	"math"
	"slices"

	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/core/sqfd"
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

// form is how a list of signatures is stored.
type form struct {
	dims int
	// bytes says that a word holds four coordinates, as on the grid, and not one float.
	bytes bool
}

// formOf returns the smallest form that can hold all the signatures.
func formOf(signatures []sqfd.Prepared) (form, error) {
	f := form{signatures[0].Dims(), true}
	for _, s := range signatures {
		if s.OnGrid() {
			continue
		}
		f.bytes = false
		if slices.ContainsFunc(s.Words(), func(w uint32) bool { return math.Float32frombits(w&^(1<<31)) > largestValue }) {
			return f, fmt.Errorf("%w: a signature has a value beyond ±%g", ErrUnsuitable, largestValue)
		}
	}
	return f, nil
}

func (f form) vectors() int { return (f.dims + 3) / 4 }

// rows is the number of words in a stored point, its weight included.
func (f form) rows() int {
	if f.bytes {
		return f.vectors() + 1
	}
	return f.dims + 1
}

func (f form) productsShader(k sqfd.Kernel, gridQueries bool) string {
	kind, parameter := k.Float32()
	expanded := f.bytes && gridQueries && f.dims <= exactDims && k.Ground != signature.L1
	staged := min(64, 512/(f.vectors()+1)) // at most 8 KiB, half of what every adapter has
	return fmt.Sprintf(`const LANES = %du; const DIMS = %du; const VECTORS = %du; const STAGED = %du;
const BYTES = %t; const EXPANDED = %t; const GROUND = %d; const KERNEL = %d; const PARAMETER = %.9ef;
`, lanes, f.dims, f.vectors(), staged, f.bytes, expanded, k.Ground.Code(), kind, parameter) + productsSource
}

// slack covers the error of a product, and the rounding of the key that is made of it.
func (f form) slack() float64 { return sqfd.Margin(f.dims, signature.MaxPoints) + 1e-6 }

func (f form) shortlistShader(want, room int) string {
	return fmt.Sprintf("const LANES = %du; const WANT = %du; const ROOM = %du; const SLACK = %.9ef;\n", lanes, want, room, f.slack()) + shortlistSource
}

// quartets is how many groups of four points the longest signature of a tile has.
func quartets(tile []sqfd.Prepared) (n int) {
	for _, s := range tile {
		n = max(n, (s.Len()+3)/4)
	}
	return n
}

// tileWords is the size of a tile with its heading.
func (f form) tileWords(tile []sqfd.Prepared) int { return 4 + 4*quartets(tile)*f.rows()*lanes }

// packStored lays signatures out in vectors of four words. First comes a heading for
// each tile: where it starts, and its quartets. A tile is indexed by quartet, row and
// signature, so that neighbouring threads read neighbouring memory. Padding has no weight.
func (f form) packStored(signatures []sqfd.Prepared, size int) []uint32 {
	words, rows := make([]uint32, size), f.rows()
	var source []uint32
	heading, start := 0, 4*tilesFor(len(signatures))
	for tile := range slices.Chunk(signatures, lanes) {
		words[heading], words[heading+1] = uint32(start/4), uint32(quartets(tile))
		for lane, s := range tile {
			source = f.wordsOf(source[:0], s.Packed)
			n := s.Len()
			for row := range rows {
				to := words[start+4*(row*lanes+lane):]
				for i, word := range source[row*n:][:n] {
					to[i>>2*4*rows*lanes+i&3] = word
				}
			}
		}
		heading, start = heading+4, start+f.tileWords(tile)-4
	}
	return words
}

func tilesFor(signatures int) int { return (signatures + lanes - 1) / lanes }

// wordsOf appends p's rows in this form: its coordinates, and then its weights.
func (f form) wordsOf(words []uint32, p signature.Packed) []uint32 {
	if n := p.Len(); f.bytes {
		words = append(words, p.Words()[:f.vectors()*n]...)
		for i := f.dims / 4 * n; i < len(words); i++ {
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
func (f form) queryWords(points int) int { return 4 + 4*points*(f.vectors()+1) }

// packQueries lays queries out in vectors of four floats. First comes a heading for each:
// where it starts, and its length. A point is its coordinates, then its weight and |g|².
func (f form) packQueries(floats []float32, queries []sqfd.Prepared) []float32 {
	floats = append(floats[:0], make([]float32, 4*len(queries))...)
	width := 4 * f.vectors()
	for at, q := range queries {
		floats[4*at], floats[4*at+1] = float32(len(floats)/4), float32(q.Len())
		for i := range q.Len() {
			floats = append(floats, make([]float32, width+4)...)
			point := floats[len(floats)-width-4:]
			var norm float32
			for d := range f.dims {
				x := q.Coordinate(i, d)
				point[d], norm = x, norm+x*x
			}
			point[width], point[width+1] = q.Weight(i), norm
		}
	}
	return floats
}
