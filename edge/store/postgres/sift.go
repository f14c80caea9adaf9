package postgres

import (
	"cmp"
	"iter"
	"slices"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/semblance/semblance/internal/index"
)

// sieve tries the bounds of one stored window against all the windows of a query.
type sieve struct {
	*search
	vectors []*index.VectorQuery
	heads   *index.Heads
	// reaches holds, for each limit that has been met, the longest reach of any window.
	reaches map[float64]float64
	// gaps and close are scratch space: a row's squared gap from each window's head, and those within reach.
	gaps  []float32
	close []int
}

// sifted is a row of the table bounds.
type sifted struct {
	index.Vectors
	key  key
	part bool
	// gap is from the likeliest window of the query.
	gap float32
}

// sift is byBounds for a query of any length, in one pass and with bounded memory. The
// database sends each row that it cannot rule out, and the sieve pairs it with windows.
func (s *search) sift(p probe) error {
	v := &sieve{search: s, vectors: p.vectors, reaches: map[float64]float64{}}
	var heads []float32
	for _, vector := range p.vectors {
		heads = append(heads, vector.Head...)
	}
	v.heads = index.NewHeads(heads)
	q := s.within(p)
	columns := "key, part, head, whole"
	if s.shards > 0 {
		columns = "key, part, head_bytes, whole_bytes"
	}
	sql := s.onEachShard("bounds", estimated, "SELECT "+columns+" FROM {} WHERE "+q.where())
	return withCursor(s.ctx, s.tx, sql, q.args, v.siftBatch)
}

// siftBatch deals with the cursor's next rows.
func (v *sieve) siftBatch() (more bool, err error) {
	var kept []sifted
	var row sifted
	var head, whole pgtype.DriverBytes
	count := 0
	columns := []any{&row.key, &row.part, &head, &whole}
	err = each(v.ctx, v.tx, fetchNext(batchRows), []any{uncached}, columns, func() error {
		count++
		row.Head = readHalfvec(row.Head, head)
		row.Whole = readHalfvec(row.Whole, whole)
		if v.passes(&row) {
			kept = append(kept, row)
			row = sifted{} // its vectors are no longer free to reuse
		}
		return nil
	})
	if err != nil {
		return false, err
	}
	return count == batchRows, v.refine(kept)
}

// refine fetches the likeliest rows first, since they may bring the limit below the rest.
func (v *sieve) refine(rows []sifted) error {
	slices.SortFunc(rows, func(a, b sifted) int { return cmp.Compare(a.gap, b.gap) })
	for size := firstBatch; len(rows) > 0; size *= 2 {
		var keys []key
		byKey := map[key]*sifted{}
		for ; len(rows) > 0 && len(keys) < size; rows = rows[1:] {
			// The first batch has only just passed.
			if row := &rows[0]; size == firstBatch || v.passes(row) {
				keys = append(keys, row.key)
				byKey[row.key] = row
			}
		}
		if err := v.fetch(keys, func(windows []*window) error { return v.offerNear(windows, byKey) }); err != nil {
			return err
		}
	}
	return nil
}

// offerNear offers each window against only those of the query that its row can be near.
func (v *sieve) offerNear(windows []*window, rows map[key]*sifted) error {
	slices.SortFunc(windows, func(a, b *window) int { return cmp.Compare(rows[a.key].gap, rows[b.key].gap) })
	for _, w := range windows {
		for i := range v.near(rows[w.key]) {
			v.Turn(i)
			v.Offer(w.candidate())
		}
		if err := v.ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

func (v *sieve) passes(r *sifted) bool {
	for range v.near(r) {
		return true
	}
	return false
}

// near yields the windows of the query that a row can be within the limit of, as that falls.
// The likeliest comes first.
func (v *sieve) near(r *sifted) iter.Seq[int] {
	return func(yield func(int) bool) {
		if len(r.Head) == 0 || v.vectors == nil {
			for i := range v.query {
				if !yield(i) {
					break
				}
			}
			return
		}
		item := r.key.item()
		reach := v.reach(item)
		v.findClose(r, reach)
		for _, i := range v.close {
			if float64(v.gaps[i]) <= reach*reach && v.vectors[i].Gap(r.Whole) <= reach {
				if !yield(i) {
					return
				}
				reach = v.reach(item)
			}
		}
	}
}

// findClose lists the windows of the query whose heads are within reach of a row's, with the
// closest first, and sets the row's gap.
func (v *sieve) findClose(r *sifted, reach float64) {
	v.gaps = v.heads.SquaredGaps(v.gaps, r.Head)
	v.close = v.close[:0]
	for i, gap := range v.gaps {
		bothParts := r.part && v.query[i].Part
		if bothParts || !(float64(gap) <= reach*reach) {
			continue
		}
		v.close = append(v.close, i)
		if gap <= v.gaps[v.close[0]] {
			last := len(v.close) - 1
			v.close[0], v.close[last] = v.close[last], v.close[0]
			r.gap = gap
		}
	}
}

// reach is the greatest gap at which a window of an item can still be in the answer.
func (v *sieve) reach(item string) float64 {
	limit := v.LimitFor(item)
	reach, known := v.reaches[limit]
	if !known {
		for _, vector := range v.vectors {
			reach = max(reach, vector.Reach(limit))
		}
		if len(v.reaches) > batchRows {
			clear(v.reaches)
		}
		v.reaches[limit] = reach
	}
	return reach
}
