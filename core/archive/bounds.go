package archive

import (
	"context"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/internal/index"
	"github.com/semblance/semblance/internal/vec"
)

// bound tells how near each row can be to one window of a query.
type bound struct {
	// gap rises with the bound. It is asked of rows in order, and is negative for no bound.
	gap func(row int) float32
	// rulesOut reports whether a row with a bound, and so each with a larger gap, is beyond a limit.
	rulesOut func(c candidate, limit float64) bool
}

var noBound = bound{gap: func(int) float32 { return -1 }}

func (a *Archive) sqfdBound(w refine.Window) bound {
	if a.basis == nil {
		return noBound
	}
	projector := a.basis.NewProjector()
	query, projection := projector.Query(w.Prepared), projector.Project(w.Prepared)
	if query == nil {
		return noBound
	}
	return bound{
		gap: a.gapFrom(projection),
		rulesOut: func(c candidate, limit float64) bool {
			_, cells := a.row(c.row)
			return query.Excludes(a.grid.nearest(cells, projection), limit)
		},
	}
}

// sqfdEstimate orders rows by their likely distances. It rules none out.
func (a *Archive) sqfdEstimate(w refine.Window) bound {
	projection := a.basis.NewProjector().Project(w.Prepared)
	if projection == nil {
		return noBound
	}
	return bound{gap: a.gapFrom(projection.Guess())}
}

func (a *Archive) gapFrom(projection index.Projection) func(row int) float32 {
	table := a.grid.gaps(projection)
	return func(row int) (sum float32) {
		flags, cells := a.row(row)
		if flags&unprojected != 0 {
			return -1
		}
		for d, cell := range cells {
			sum += table[d][cell]
		}
		return sum
	}
}

func (a *Archive) emdBound(ctx context.Context, w refine.Window) (bound, error) {
	query := collection.Sketch(w.Packed)
	if query == nil || a.lengths[sketches] == 0 {
		return noBound, nil
	}
	blocks, err := a.need(ctx, sketches, sketchesSize(a.firstRows[a.Len()], a.dims))
	var bounds [vec.Block]float32
	words, current := make([]uint32, a.dims*vec.Block), -1
	return bound{
		gap: func(row int) float32 {
			if flags, _ := a.row(row); flags&unsketched != 0 {
				return -1
			}
			if current != row/vec.Block {
				current = row / vec.Block
				for i := range words {
					words[i] = le.Uint32(blocks[4*(current*len(words)+i):])
				}
				query.Bounds(&bounds, words, a.Profile().EMDGround)
			}
			return bounds[row%vec.Block]
		},
		rulesOut: func(c candidate, limit float64) bool { return c.gap > float32(limit) },
	}, err
}
