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
		p.basis, err = s.loadBasis(s.ctx, s.tx, s.state, id)
		if err != nil {
			return nil, err
		}
		if p.basis != nil {
			p.cells = index.NewCells(p.centres)
			p.vectors = s.project(p.basis)
		}
		all = append(all, p)
	}
	slices.SortStableFunc(all, func(a, b probe) int { return cmp.Compare(b.count, a.count) })
	return all, nil
}

// project returns nil unless every window of the query can be given a bound.
func (s *search) project(b *basis) (vectors []*index.VectorQuery) {
	projector := b.NewProjector()
	for _, w := range s.query {
		vector := projector.VectorQuery(w.Prepared)
		if vector == nil {
			return nil
		}
		vectors = append(vectors, vector)
	}
	return vectors
}

func (s *search) boundsUnder(p probe) *query {
	q := s.newQuery()
	q.require("basis = " + q.arg(p.id))
	return q
}

// guess returns the vector whose nearest wholes are likeliest to be the query's nearest.
func guess(v *index.VectorQuery) []byte { return halfvec(v.Guess()) }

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
	if s.n > mostSeeded || p.vectors == nil {
		return nil
	}
	// These are enough cells to hold about eight times the results.
	cells := max(p.centres.Len()/seedShare, 1+8*s.n*p.centres.Len()/p.count)
	stride := 1 + (len(p.vectors)-1)/seedWindows
	for i := 0; i < len(p.vectors); i += stride {
		q := s.boundsUnder(p)
		q.require("cell = ANY(" + q.arg(p.cells.Nearest(p.vectors[i].Head, cells)) + ")")
		if err := s.offerNearest(q, "whole <-> "+q.arg(guess(p.vectors[i])), seedRows+2*s.n); err != nil {
			return err
		}
	}
	return nil
}

// rowsPerCandidate is about how many rows are ranked for each that is measured.
const rowsPerCandidate = 256

// tryCandidates offers only the likeliest rows, if the search allows that and they give enough results.
func (s *search) tryCandidates(probes []probe) (done bool, err error) {
	p := probes[0]
	if s.candidates == 0 || s.candidates >= s.windows || len(probes) > 1 || p.vectors == nil {
		return false, nil
	}
	rows := max(s.candidates, s.n)
	cells := 1 + rowsPerCandidate*rows*p.centres.Len()/p.count
	for _, vector := range p.vectors {
		q := s.boundsUnder(p)
		if len(s.filter.Matcher) == 0 { // a filter may admit few rows of the nearest cells
			q.require("cell = ANY(" + q.arg(p.cells.Nearest(vector.Head, cells)) + ")")
		}
		if err := s.offerNearest(q, "whole <-> "+q.arg(guess(vector)), rows); err != nil {
			return false, err
		}
	}
	return !math.IsInf(s.Limit(), 1), nil
}

// offerNearest offers about so many rows with the least gap. Each shard has its share of those.
func (s *search) offerNearest(q *query, gap string, rows int) error {
	share := min(rows, rows/max(1, s.shards)+s.n)
	// Shards are asked at once only if the outer query uses both columns, and cannot merge them in order.
	firsts := s.onEachShard("bounds", estimated,
		"SELECT key, "+gap+" AS gap FROM {} WHERE "+q.where()+" ORDER BY 2 LIMIT "+q.arg(share))
	sql := "SELECT key FROM " + firsts + " firsts ORDER BY gap + 0 LIMIT " + q.arg(rows)
	keys, err := list[key](s.ctx, s.tx, sql, q.args...)
	if err != nil {
		return err
	}
	s.batch = max(s.batch, min(len(keys), 4*firstBatch))
	return s.offerOnce(keys)
}

// offerOnce offers some windows against the whole query, and notes that.
func (s *search) offerOnce(keys []key) error {
	err := s.fetch(keys, s.offerAll)
	for _, k := range keys {
		s.offered[k] = true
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
	reached := make([]bool, p.centres.Len())
	for i := 0; i < len(p.vectors) && slices.Contains(reached, false); i++ {
		p.cells.Mark(reached, p.vectors[i].Head, p.vectors[i].Reach(s.Limit()))
	}
	cells := []int16{noCell}
	for cell, isReached := range reached {
		if isReached {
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
		test := fmt.Sprintf("head <-> %s <= %s AND whole <-> %s <= %[2]s",
			q.arg(halfvec(v.Head)), q.arg(v.Reach(s.Limit())), q.arg(halfvec(v.Whole)))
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
		done, err := s.inOrder(p)
		if done || err != nil {
			return err
		}
	}
	return s.sift(p)
}

// inOrder has the database order the rows within the limit by their bound, in one pass, and
// offers them until the bound passes the limit. It is not done if there were too many.
func (s *search) inOrder(p probe) (done bool, err error) {
	vector := p.vectors[0]
	most := mostRanked
	if math.IsInf(vector.Reach(s.Limit()), 1) {
		most = min(most, batchRows+4*min(s.n, most))
	}
	rows, err := s.rank(p, most)
	if err != nil {
		return false, err
	}
	done = len(rows) < most
	s.batch = min(s.batch, 2*firstBatch)
	for len(rows) > 0 {
		reach := vector.Reach(s.Limit())
		var keys []key
		for len(rows) > 0 && len(keys) < s.batch {
			row := rows[0]
			if row.gap > reach {
				return true, s.offerOnce(keys)
			}
			if !s.offered[row.key] && row.gap <= vector.Reach(s.LimitFor(row.key.item())) {
				keys = append(keys, row.key)
			}
			rows = rows[1:]
		}
		if err := s.offerOnce(keys); err != nil {
			return false, err
		}
	}
	return done, nil
}

// rank returns the first rows within the limit, by their gap from a query of one window.
func (s *search) rank(p probe, most int) (rows []ranked, err error) {
	q := s.within(p)
	gap := "whole <-> " + q.arg(halfvec(p.vectors[0].Whole))
	var group string
	if s.shards > 0 {
		// postgres_fdw has a shard compute only aggregates. Otherwise it would fetch the vectors.
		gap = "min(" + gap + ")"
		group = " GROUP BY key"
	}
	within := s.onEachShard("bounds", partition, "SELECT key, "+gap+" AS gap FROM {} WHERE "+q.where()+group)
	sql := "SELECT key, coalesce(gap, 0) FROM " + within + " within ORDER BY gap NULLS FIRST LIMIT " + q.arg(most)
	var row ranked
	err = each(s.ctx, s.tx, sql, q.args, []any{&row.key, &row.gap}, func() error {
		rows = append(rows, row)
		return nil
	})
	return rows, err
}
