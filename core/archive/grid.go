package archive

import (
	"math"

	"github.com/semblance/semblance/internal/index"
	"github.com/semblance/semblance/internal/vec"
)

const cellCount = 256

// axis cuts one coordinate of the projections into cells of equal width.
type axis struct{ low, width int16 }

// grid has an axis for each coordinate.
type grid []axis

func coordinate(p index.Projection, d int) int { return int(p.HeadCoordinate(d)) }

func gridAround(projections []index.Projection, words int) grid {
	g := make(grid, 2*words)
	for d := range g {
		low, high := math.MaxInt16, math.MinInt16
		for _, p := range projections {
			if p != nil {
				low, high = min(low, coordinate(p, d)), max(high, coordinate(p, d))
			}
		}
		g[d] = axis{int16(low), int16(max(0, high-low)/cellCount + 1)}
	}
	return g
}

func (g grid) appendAxes(b []byte) []byte {
	for _, x := range g {
		b = le.AppendUint16(le.AppendUint16(b, uint16(x.low)), uint16(x.width))
	}
	return b
}

func (r *reader) grid(coordinates int) (g grid) {
	for b := r.take(4 * coordinates); len(b) > 0; b = b[4:] {
		g = append(g, axis{int16(le.Uint16(b)), int16(le.Uint16(b[2:]))})
	}
	return g
}

func (g grid) appendCells(b []byte, p index.Projection) []byte {
	if p == nil {
		return append(b, make([]byte, len(g))...)
	}
	for d, x := range g {
		b = append(b, byte((coordinate(p, d)-int(x.low))/int(x.width)))
	}
	return b
}

// nearest is the value in a cell that is nearest to another.
func (x axis) nearest(cell byte, to int) int {
	low := int(x.low) + int(cell)*int(x.width)
	return min(max(to, low), low+int(x.width)-1)
}

// nearest is the projection in some cells that is nearest to q. A bound that holds for it
// holds for the one that was stored.
func (g grid) nearest(cells []byte, q index.Projection) index.Projection {
	at := func(d int) int16 { return int16(g[d].nearest(cells[d], coordinate(q, d))) }
	p := make(index.Projection, len(q))
	for i := range p {
		p[i] = vec.Pair(at(2*i), at(2*i+1))
	}
	return p
}

// gaps tabulates the squared distance from q to each cell of each axis.
func (g grid) gaps(q index.Projection) [][cellCount]float32 {
	table := make([][cellCount]float32, len(g))
	for d, x := range g {
		for cell := range cellCount {
			gap := float32(x.nearest(byte(cell), coordinate(q, d)) - coordinate(q, d))
			table[d][cell] = gap * gap
		}
	}
	return table
}

// projects reports whether a basis that came from a file is for points with some dimensions,
// and gives heads alone.
func projects(b *index.Basis, dims int) bool {
	return b.Dims() == dims && b.Words() == index.HeadLength/2
}
