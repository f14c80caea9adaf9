package postgres

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/semblance/semblance/internal/index"
)

// probe is the query under one basis.
type probe struct {
	id    int64
	count int
	// vectors has one for each window of the query. It is nil if any can be given no bound.
	vectors []*index.VectorQuery
	cells   *index.Cells
	*basis
}

// probes returns one for each basis that has windows under it, that with the most first.
// There are several only while a collection moves to a new one.
func (s *search) probes() (all []probe, err error) {
	for _, id := range slices.Sorted(maps.Keys(s.under)) {
		p := probe{id: id, count: s.under[id]}
		if p.basis, err = s.loadBasis(s.ctx, s.tx, s.state, id); err != nil {
			return nil, err
		} else if p.basis != nil {
			projector := p.NewProjector()
			for _, w := range s.query {
				p.vectors = append(p.vectors, projector.VectorQuery(w.Prepared))
			}
			if p.cells = index.NewCells(p.centres); slices.Contains(p.vectors, nil) {
				p.vectors = nil
			}
		}
		all = append(all, p)
	}
	slices.SortStableFunc(all, func(a, b probe) int { return cmp.Compare(b.count, a.count) })
	return all, nil
}

func (s *search) boundsUnder(p probe) *query {
	q := s.newQuery()
	q.require("basis = " + q.arg(p.id))
	return q
}

// likeness is the share of two residuals that near neighbours are taken to have in common.
// The bound takes it to be all. This ranks better, where only a ranking is wanted.
const likeness = 0.4

// guess returns the vector whose nearest wholes are likeliest to be the query's nearest.
func guess(v *index.VectorQuery) []byte {
	whole := slices.Clone(v.Whole)
	whole[len(whole)-1] *= likeness
	return halfvec(whole)
}

const (
	// The first limit comes from the best rows of the cells nearest to a few windows of the query.
	seedShare   = 128
	seedRows    = 64
	seedWindows = 4
	// mostSeeded is the largest n for which that is worth the time.
	mostSeeded = 1000
)

// seed brings the limit down, so that the pass which follows lets few rows through.
func (s *search) seed(p probe) error {
	if s.n > mostSeeded {
		return nil
	}
	cells := 0
	if p.vectors != nil {
		cells = max(p.centres.Len()/seedShare, 1+8*s.n*p.centres.Len()/p.count)
	}
	for i := 0; i < len(p.vectors); i += 1 + (len(p.vectors)-1)/seedWindows {
		q := s.boundsUnder(p)
		q.require("cell = ANY(" + q.arg(p.cells.Nearest(p.vectors[i].Head, cells)) + ")")
		if err := s.offerNearest(q, "whole <-> "+q.arg(guess(p.vectors[i])), seedRows+2*s.n); err != nil {
			return err
		}
	}
	return nil
}

// offerNearest offers about so many rows with the least gap. Each shard has its share of those.
func (s *search) offerNearest(q *query, gap string, rows int) error {
	share := min(rows, rows/max(1, s.shards)+s.n)
	// Shards are asked at once only if the outer query uses both columns, and cannot merge them in order.
	firsts := s.onEachShard("bounds", estimated, "SELECT key, "+gap+" AS gap FROM {} WHERE "+q.where()+" ORDER BY 2 LIMIT "+q.arg(share))
	sql := "SELECT key FROM " + firsts + " firsts ORDER BY gap + 0 LIMIT " + q.arg(rows)
	keys, err := list[key](s.ctx, s.tx, sql, q.args...)
	if err != nil {
		return err
	}
	s.batch = max(s.batch, min(len(keys), 4*firstBatch))
	return s.meet(keys)
}

// meet offers some windows against the whole query, and notes that.
func (s *search) meet(keys []key) error {
	err := s.fetch(keys, s.offerAll)
	for _, k := range keys {
		s.met[k] = true
	}
	return err
}

// windowsInSQL is the most windows of a query whose bounds the database tries. For more, it
// is quicker to send each row once.
const windowsInSQL = 16

// within is for the rows under a basis that the present limit does not rule out.
func (s *search) within(p probe) *query {
	q := s.boundsUnder(p)
	if p.vectors == nil || math.IsInf(p.vectors[0].Reach(s.Limit()), 1) {
		return q
	}
	reached, cells := make([]bool, p.centres.Len()), []int16{noCell}
	for i := 0; i < len(p.vectors) && slices.Contains(reached, false); i++ {
		p.cells.Mark(reached, p.vectors[i].Head, p.vectors[i].Reach(s.Limit()))
	}
	for cell, is := range reached {
		if is {
			cells = append(cells, int16(cell))
		}
	}
	// With more cells the index would lead to most pages of the table anyway.
	if len(cells) <= len(reached)/8 || len(p.vectors) > 1 && len(cells) < len(reached) {
		q.require("cell = ANY(" + q.arg(cells) + ")")
	}
	if len(p.vectors) > windowsInSQL {
		return q
	}
	var alternatives []string
	for i, v := range p.vectors {
		test := fmt.Sprintf("head <-> %s <= %s AND whole <-> %s <= %[2]s", q.arg(halfvec(v.Head)), q.arg(v.Reach(s.Limit())), q.arg(halfvec(v.Whole)))
		if s.query[i].Part {
			test = "NOT part AND " + test
		}
		alternatives = append(alternatives, test)
	}
	q.require(append(alternatives, "head IS NULL")...)
	return q
}

// ranked is a window with the distance between its whole and the query's.
type ranked struct {
	key key
	gap float64
}

// mostRanked is the most rows that are ordered for one search.
const mostRanked = 1 << 16

// byBounds offers every window under a basis whose SQFD can be within the limit.
func (s *search) byBounds(p probe) error {
	if len(p.vectors) == 1 {
		if done, err := s.inOrder(p); done || err != nil {
			return err
		}
	}
	return s.sift(p)
}

// inOrder has the database order the rows within the limit by their bound, in one pass, and
// offers them until the bound passes the limit. It is not done if there were too many.
func (s *search) inOrder(p probe) (done bool, err error) {
	v, q, most := p.vectors[0], s.within(p), mostRanked
	if math.IsInf(v.Reach(s.Limit()), 1) {
		most = min(most, batchRows+4*min(s.n, most))
	}
	gap, group := "whole <-> "+q.arg(halfvec(v.Whole)), ""
	if s.shards > 0 {
		// postgres_fdw has a shard compute only aggregates. Otherwise it would fetch the vectors.
		gap, group = "min("+gap+")", " GROUP BY key"
	}
	sql := s.onEachShard("bounds", partition, "SELECT key, "+gap+" AS gap FROM {} WHERE "+q.where()+group)
	var all []ranked
	var r ranked
	sql = "SELECT key, coalesce(gap, 0) FROM " + sql + " within ORDER BY gap NULLS FIRST LIMIT " + q.arg(most)
	if err := each(s.ctx, s.tx, sql, q.args, []any{&r.key, &r.gap}, func() error { all = append(all, r); return nil }); err != nil {
		return false, err
	}
	done, s.batch = len(all) < most, min(s.batch, 2*firstBatch)
	for len(all) > 0 {
		var keys []key
		for reach := v.Reach(s.Limit()); len(all) > 0 && len(keys) < s.batch; all = all[1:] {
			if r := all[0]; r.gap > reach {
				all, done = all[:1], true
			} else if !s.met[r.key] && r.gap <= v.Reach(s.LimitFor(r.key.item())) {
				keys = append(keys, r.key)
			}
		}
		if err := s.meet(keys); err != nil {
			return false, err
		}
	}
	return done, nil
}
