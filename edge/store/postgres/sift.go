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
	gaps    []float32
	close   []int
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
	q, vectors := s.within(p), "head, whole"
	if s.shards > 0 {
		vectors = "head_bytes, whole_bytes"
	}
	return s.withCursor(s.onEachShard("bounds", estimated, "SELECT key, part, "+vectors+" FROM {} WHERE "+q.where()), q.args, func() (more bool, err error) {
		var kept []sifted
		var r sifted
		var head, whole pgtype.DriverBytes
		count := 0
		err = each(s.ctx, s.tx, fetchNext(batchRows), []any{uncached}, []any{&r.key, &r.part, &head, &whole}, func() error {
			count++
			if r.Head, r.Whole = readHalfvec(r.Head, head), readHalfvec(r.Whole, whole); v.passes(&r) {
				kept, r = append(kept, r), sifted{}
			}
			return nil
		})
		if err == nil {
			err = v.refine(kept)
		}
		return count == batchRows, err
	})
}

// refine fetches the likeliest rows first, since they may bring the limit below the rest.
func (v *sieve) refine(rows []sifted) error {
	slices.SortFunc(rows, func(a, b sifted) int { return cmp.Compare(a.gap, b.gap) })
	for size := firstBatch; len(rows) > 0; size *= 2 {
		var keys []key
		some := map[key]*sifted{}
		for ; len(rows) > 0 && len(keys) < size; rows = rows[1:] {
			if r := &rows[0]; size == firstBatch || v.passes(r) {
				keys, some[r.key] = append(keys, r.key), r
			}
		}
		err := v.fetch(keys, func(windows []*window) error {
			slices.SortFunc(windows, func(a, b *window) int { return cmp.Compare(some[a.key].gap, some[b.key].gap) })
			for _, w := range windows {
				for i := range v.near(some[w.key]) {
					v.Turn(i)
					v.Offer(w.candidate())
				}
				if err := v.ctx.Err(); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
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
			for i := 0; i < len(v.query) && yield(i); i++ {
			}
			return
		}
		item := r.key.item()
		reach := v.reach(item)
		v.gaps, v.close = v.heads.SquaredGaps(v.gaps, r.Head), v.close[:0]
		for i, gap := range v.gaps {
			if float64(gap) <= reach*reach && (!r.part || !v.query[i].Part) {
				if v.close = append(v.close, i); gap <= v.gaps[v.close[0]] {
					r.gap, v.close[0], v.close[len(v.close)-1] = gap, i, v.close[0]
				}
			}
		}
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
