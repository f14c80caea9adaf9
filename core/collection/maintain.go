package collection

import (
	"context"
	"iter"

	"github.com/semblance/semblance/core/sqfd"
	"github.com/semblance/semblance/internal/index"
)

// NeedsMaintenance reports whether Maintain has work to do.
func (c *Collection) NeedsMaintenance() bool {
	const mostDeadBytes = 1 << 20 // where memory is short
	s := c.state.Load()
	if c.profile.Fingerprints() {
		// Freeing them writes the index anew, so it waits until there are many.
		return s.deadBytes > s.bytes/4 || c.memory > 0 && s.deadBytes > 4*mostDeadBytes
	}
	return c.needsTraining(s) || s.needsSorting() || c.memory > 0 && s.deadBytes > mostDeadBytes
}

func (s *state) needsSorting() bool {
	dead := -s.windows
	unsorted := -s.leftUnsorted
	for _, rows := range s.rows {
		dead += rows.Len()
		unsorted += rows.Unsorted()
	}
	return dead > 64+s.windows/4 || s.basis != nil && unsorted > FirstTraining+s.windows/8
}

// Maintain trains a basis when the collection has grown enough, sorts new rows into
// blocks, and frees removed items. It makes searches quicker and changes no answer.
// If ctx ends, nothing is lost.
func (c *Collection) Maintain(ctx context.Context) error {
	c.maintaining.Lock()
	defer c.maintaining.Unlock()
	if !c.NeedsMaintenance() {
		return nil
	}
	if c.profile.Fingerprints() {
		return c.freeFingerprints(ctx)
	}
	if c.memory > 0 {
		c.sorting.Lock()
		defer c.sorting.Unlock()
		// Rows that have begun to move cannot be left as they were.
		return c.sortRows(context.WithoutCancel(ctx), index.BuildInPlace)
	}
	return c.sortRows(ctx, index.Build)
}

type rowIndex = index.Index[*window]

func (c *Collection) sortRows(ctx context.Context, build func(rowIndex, func(*window) bool) rowIndex) error {
	w := c.borrow()
	defer c.workers.Put(w)
	before := c.state.Load()
	basis, trainedAt, err := c.train(before)
	if err != nil {
		return err
	}
	retrained := basis != before.basis
	// underBasis yields the rows from a place on, with projections under the basis.
	underBasis := func(rows rowIndex, first int) iter.Seq[index.Row[*window]] {
		if retrained {
			return projected(ctx, w.on(basis), rows, first)
		}
		return rows.Rows(first)
	}
	var sorted [kindsOfView]rowIndex
	leftUnsorted := 0
	for kind, rows := range before.rows {
		if retrained {
			rows = rowIndex{}.Append(underBasis(rows, 0))
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		sorted[kind] = build(rows, func(w *window) bool { return w.item.livesIn(before) })
		leftUnsorted += sorted[kind].Unsorted()
	}

	next, err := c.replaceState(ctx, func(next *state) {
		// Writes have gone on meanwhile.
		for kind := range sorted {
			next.rows[kind] = sorted[kind].Append(underBasis(next.rows[kind], before.rows[kind].Len()))
		}
		next.rowOrder++
		next.basis = basis
		next.trainedAt = trainedAt
		next.leftUnsorted = leftUnsorted
		next.deadBytes -= before.deadBytes
	})
	if err != nil || !retrained {
		return err
	}
	return c.saveProjections(next)
}

// projected yields the rows from a place on, with new projections. It stops if ctx ends.
func projected(ctx context.Context, p *index.Projector, rows rowIndex, first int) iter.Seq[index.Row[*window]] {
	return func(yield func(index.Row[*window]) bool) {
		var ahead []index.Projection
		next := first
		for row := range rows.Rows(first) {
			if len(ahead) == 0 {
				var signatures []sqfd.Prepared
				for ; next < rows.Len() && len(signatures) < projectedAtOnce; next++ {
					signatures = append(signatures, rows.Ref(next).Prepared)
				}
				ahead = p.ProjectAll(signatures)
			}
			row.Projection = ahead[0]
			ahead = ahead[1:]
			if ctx.Err() != nil || !yield(row) {
				return
			}
		}
	}
}

// replaceState changes a copy of the state, and makes it the present one unless ctx has ended.
func (c *Collection) replaceState(ctx context.Context, change func(*state)) (*state, error) {
	c.writing.Lock()
	defer c.writing.Unlock()
	next := *c.state.Load()
	change(&next)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	c.state.Store(&next)
	return &next, nil
}

// RequireTraining has the next [Collection.Maintain] train a basis, if there are enough items. It is for
// a store that has discarded the one that it held.
func (c *Collection) RequireTraining() {
	c.maintaining.Lock()
	defer c.maintaining.Unlock()
	c.writing.Lock()
	defer c.writing.Unlock()
	next := *c.state.Load()
	next.trainedAt = 0
	c.state.Store(&next)
}
