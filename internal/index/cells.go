package index

import (
	"cmp"
	"math"
	"slices"

	"github.com/semblance/semblance/internal/cluster"
)

// A cell is all the heads that are nearest to one centre. A database that indexes rows by cell
// finds near ones without a scan, and with a small reach has few cells to read.

// Centres clusters some heads, and returns at most count centres that follow each other.
func Centres(heads [][]float32, count int) (centres []float32) {
	var samples cluster.Samples
	samples.Reset(len(heads), HeadLength)
	for i, head := range heads {
		samples.Weights[i] = 1
		samples.SetPoint(i, head)
	}
	found := new(cluster.KMeans).Run(&samples, count, 8).Centres
	for c := range found.N {
		centres = found.AppendPoint(centres, c)
	}
	return centres
}

// Cells divides heads among centres. It is not safe for concurrent use.
type Cells struct {
	centres *Heads
	// Squared distances to each centre: from the last head, and from the last rival.
	gaps, fromRival []float32
}

// NewCells returns the cells of at least one centre.
func NewCells(centres *Heads) *Cells { return &Cells{centres: centres} }

// Of returns the cell of a head.
func (c *Cells) Of(head []float32) int {
	c.gaps = c.centres.SquaredGaps(c.gaps, head)
	return slices.Index(c.gaps, slices.Min(c.gaps))
}

// Nearest returns up to count cells, nearest centre first.
func (c *Cells) Nearest(head []float32, count int) (cells []int) {
	c.gaps = c.centres.SquaredGaps(c.gaps, head)
	byGap := func(cell int, gap float32) int { return cmp.Compare(c.gaps[cell], gap) }
	for cell, gap := range c.gaps {
		if len(cells) < count || gap < c.gaps[cells[count-1]] {
			at, _ := slices.BinarySearchFunc(cells, gap, byGap)
			cells = slices.Insert(cells, at, cell)
			cells = cells[:min(count, len(cells))]
		}
	}
	return cells
}

// rivals is how many of the nearest centres are tried for a wall that shuts a cell off.
const rivals = 8

// Mark sets reached for each cell that can hold a head within reach of one. All of a cell
// lies behind the wall half way between its centre and any other.
func (c *Cells) Mark(reached []bool, head []float32, reach float64) {
	longest := math.Sqrt(squaredLength(head)) + reach
	gapError := 4 * c.centres.roundingError(longest*longest)
	apartError := 2 * c.centres.roundingError(c.centres.longestSquared)
	shut := make([]bool, len(reached))
	for _, rival := range c.Nearest(head, rivals) {
		c.fromRival = c.centres.SquaredGaps(c.fromRival, c.centres.at(rival))
		for cell, gap := range c.gaps {
			// The head is lead / (2·√squaredApart) from the wall.
			lead := float64(gap) - float64(c.gaps[rival]) - gapError
			squaredApart := float64(c.fromRival[cell]) + apartError
			if lead > 0 && lead*lead > 4*reach*reach*squaredApart {
				shut[cell] = true
			}
		}
	}
	for cell := range reached {
		reached[cell] = reached[cell] || !shut[cell]
	}
}
