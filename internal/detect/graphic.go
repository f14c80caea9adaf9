package detect

import "math"

var (
	graphicFlat   = T("GFLAT", 0.5)
	graphicTol    = T("GTOL", 0.08)
	graphicBlocks = T("GBLOCKS", 20)
)

// graphics says which blocks of a picture hold lettering or flat artwork.
type graphics struct {
	columns, rows int
	// scores is positive for a block of graphics, negative for one of a photograph, and 0 for a blank one.
	scores []float32
}

func (g *graphics) find(p *plane) {
	side := max(6, int(sqrt(float32(p.width*p.height))/graphicBlocks))
	g.columns, g.rows = max(1, p.width/side), max(1, p.height/side)
	g.scores = g.scores[:0]
	for row := range g.rows {
		for column := range g.columns {
			left, right := column*p.width/g.columns, (column+1)*p.width/g.columns
			g.scores = append(g.scores, scoreBlock(p, left, row*p.height/g.rows, right, (row+1)*p.height/g.rows))
		}
	}
}

// scoreBlock goes by the share of pixels that are nearly the block's darkest or lightest. Ink and
// paper are, and a photograph has every shade between.
func scoreBlock(p *plane, left, top, right, bottom int) float32 {
	const blank = 20 // grey levels
	step := 1 + (right-left)/14
	low, high := uint32(math.MaxUint32), uint32(0)
	for y := top; y < bottom; y += step {
		row := p.row(y)[:right]
		for x := left; x < len(row); x += step {
			bits := math.Float32bits(row[x])
			low, high = min(low, bits), max(high, bits)
		}
	}
	darkest, lightest := math.Float32frombits(low), math.Float32frombits(high)
	if lightest-darkest < 6 {
		return 0
	}
	if lightest-darkest < blank {
		return -0.1
	}
	tolerance := float32((lightest - darkest) * graphicTol)
	low, high = math.Float32bits(darkest+tolerance), math.Float32bits(lightest-tolerance)
	var between, all uint32
	for y := top; y < bottom; y += step {
		row := p.row(y)[:right]
		for x := left; x < len(row); x += step {
			bits := math.Float32bits(row[x])
			between += ((low - bits) & (bits - high)) >> 31
			all++
		}
	}
	return 1 - float32(between)/float32(all) - graphicFlat
}

// at reports whether the blocks round a point, given as fractions of the picture, are mostly graphics.
func (g *graphics) at(x, y float32) bool {
	column, row := int(x*float32(g.columns)), int(y*float32(g.rows))
	var total float32
	for j := max(0, row-1); j <= min(g.rows-1, row+1); j++ {
		for i := max(0, column-1); i <= min(g.columns-1, column+1); i++ {
			total += g.scores[j*g.columns+i]
		}
	}
	return total+g.scores[row*g.columns+column] > 0
}
