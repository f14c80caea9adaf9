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
		for d, x := range head {
			samples.Row(d)[i] = x
		}
	}
	found := new(cluster.KMeans).Run(&samples, count, 8).Centres
	for c := range found.N {
		for d := range HeadLength {
			centres = append(centres, found.Row(d)[c])
		}
	}
	return centres
}

// Cells divides heads among centres. It is not safe for concurrent use.
type Cells struct {
	centres     *Heads
	gaps, apart []float32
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
	for cell, gap := range c.gaps {
		if len(cells) < count || gap < c.gaps[cells[count-1]] {
			at, _ := slices.BinarySearchFunc(cells, gap, func(cell int, gap float32) int { return cmp.Compare(c.gaps[cell], gap) })
			cells = slices.Insert(cells, at, cell)[:min(count, len(cells)+1)]
		}
	}
	return cells
}

// rivals is how many of the nearest centres are tried for a wall that shuts a cell off.
const rivals = 8

// Mark sets reached for each cell that can hold a head within reach of one. All of a cell
// lies behind the wall half way between its centre and any other.
func (c *Cells) Mark(reached []bool, head []float32, reach float64) {
	length := math.Sqrt(squaredLength(head)) + reach
	allowance, shut := 4*c.centres.blur(length*length), make([]bool, len(reached))
	centre, stride := make([]float32, HeadLength), len(c.centres.rows)/(HeadLength+1)
	for _, rival := range c.Nearest(head, rivals) {
		for d := range centre {
			centre[d] = c.centres.rows[d*stride+rival]
		}
		c.apart = c.centres.SquaredGaps(c.apart, centre)
		blur := 2 * c.centres.blur(c.centres.longest)
		for cell, gap := range c.gaps {
			lead := float64(gap) - float64(c.gaps[rival]) - allowance
			shut[cell] = shut[cell] || lead > 0 && lead*lead > 4*reach*reach*(float64(c.apart[cell])+blur)
		}
	}
	for cell := range reached {
		reached[cell] = reached[cell] || !shut[cell]
	}
}
