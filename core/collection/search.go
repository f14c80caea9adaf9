package collection

import (
	"cmp"
	"context"
	"math"

	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/fields"
	"github.com/semblance/semblance/internal/index"
)

// DefaultN is how many results a search with neither N nor Radius returns.
const DefaultN = 10

// Query says what to search for.
type Query struct {
	// Item is what results should be like. If it has no windows, it is the stored item
	// with its ID, which is then left out of the results.
	Item signature.Item
	// N is the most results. With 0 it is DefaultN, or all that are within Radius.
	N int
	// Radius, if not nil, is the greatest distance of a result.
	Radius *float64
	// Metric is SQFD unless set.
	Metric refine.Metric
	Filter Filter
	// Scan computes every distance, with no index. The answer is the same.
	Scan bool
	// Candidates, if not 0, ranks only that many of the nearest by SQFD by the
	// metric. That is quicker for EMD, and no longer exact.
	Candidates int
}

// Answer is the results of a search, nearest first, with ties in order of ID.
type Answer struct {
	Results []refine.Result
	// Items is the size of the collection, and Distances how many were computed.
	Items, Distances int
}

// pass is one search of one state. It is the index's sink.
type pass struct {
	*worker
	ctx     context.Context
	state   *state
	query   []refine.Window
	timed   bool
	n       int
	radius  float64
	metric  refine.Metric
	filter  fields.Matcher
	exclude *entry
	ground  signature.Ground
	// offered, if not nil, notes the items that reach the loop.
	offered map[string]*entry
	offers  int
	warmth  uint32 // keeps the compiler from dropping Warm's reads
	err     error
}

func (p *pass) Admits(bits uint64) bool { return p.filter.MayAdmit(bits) }

func (p *pass) Limit() float64 {
	if p.err != nil {
		return -1
	}
	return p.Loop.Limit()
}

func (p *pass) LimitFor(w *window) float64 {
	if len(w.item.windows) == 1 && len(p.query) == 1 {
		return p.Loop.Limit() // and the item's ID need not be read
	}
	return p.Loop.LimitFor(w.item.id())
}

func (p *pass) wants(w *window) bool {
	return w.item.livesIn(p.state) && w.item != p.exclude && p.filter.Admits(w.item.meta())
}

// Warm reads a word of each cache line that refining will need. The reads overlap.
func (p *pass) Warm(windows []*window) {
	for _, w := range windows {
		p.warmth += uint32(w.item.key) + uint32(w.Len())
	}
	for _, w := range windows {
		for at, words := 0, w.Words(); at < len(words); at += 16 {
			p.warmth += words[at]
		}
	}
}

func (p *pass) Refine(w *window) {
	if p.offers++; p.offers%32 == 0 || w.Len() > 256 {
		p.err = p.ctx.Err()
	}
	if !p.wants(w) {
		return
	}
	if p.Offer(w.candidate()); p.offered != nil {
		p.offered[w.item.id()] = w.item
	}
}

// Resolve checks a query's settings, and returns them with their defaults.
func (q Query) Resolve() (metric refine.Metric, n int, radius float64, err error) {
	if metric, n, radius = cmp.Or(q.Metric, refine.SQFD), cmp.Or(q.N, DefaultN), math.Inf(1); q.Radius != nil {
		n, radius = cmp.Or(q.N, math.MaxInt32), *q.Radius
	}
	switch {
	case q.N < 0:
		err = signature.Invalid("n", "is %d; it cannot be negative", q.N)
	case !(radius >= 0):
		err = signature.Invalid("radius", "is %v; it must be 0 or more", radius)
	case q.Candidates < 0 || q.Candidates > 0 && q.Candidates < q.N:
		err = signature.Invalid("candidates", "is %d; it must be at least n", q.Candidates)
	}
	return metric, n, radius, cmp.Or(err, metric.Validate())
}

// begin checks a query and starts its loop. The caller returns the pass's worker.
func (c *Collection) begin(ctx context.Context, q Query) (*pass, error) {
	metric, n, radius, err := q.Resolve()
	if err != nil {
		return nil, err
	}
	filter, err := fields.NewMatcher(q.Filter)
	if err != nil {
		return nil, err
	}
	p := &pass{ctx: ctx, n: n, radius: radius, metric: metric, filter: filter, ground: c.profile.EMDGround}
	c.naming.RLock()
	p.state = c.state.Load()
	if len(q.Item.Windows) == 0 && q.Item.ID != "" {
		p.exclude = c.byID[q.Item.ID]
		p.err = about(q.Item.ID, ErrNotFound)
	}
	c.naming.RUnlock()
	if p.exclude != nil {
		q.Item, p.err = c.item(p.exclude), nil
	}
	form := p.state.Form
	if err := cmp.Or(p.err, form.Admit(c.profile, q.Item)); err != nil {
		return nil, err
	}
	// With no more wanted than there are, a limit exists as soon as each item has been seen.
	if p.n = min(p.n, p.state.items); p.exclude != nil {
		p.n = min(p.n, p.state.items-1)
	}
	p.n, p.worker = max(p.n, 1), c.borrow()
	p.query, p.timed = p.Prepare(q.Item), q.Item.Timed()
	p.Start(p.query, p.timed, p.metric, p.n, p.radius)
	return p, nil
}

func (p *pass) answer() (Answer, error) {
	if p.err != nil {
		return Answer{}, p.err
	}
	return Answer{p.Results(), p.state.items, p.Distances}, nil
}

// Search returns the items nearest to a query. It stops early if ctx ends.
func (c *Collection) Search(ctx context.Context, q Query) (Answer, error) {
	p, err := c.begin(ctx, q)
	if err != nil {
		return Answer{}, err
	}
	defer c.workers.Put(p.worker)
	if q.Candidates > 0 && p.metric != refine.SQFD {
		p.rerank(q.Candidates, q.Scan)
	} else {
		p.run(p.metric, p.n, q.Scan)
	}
	return p.answer()
}

func (p *pass) run(metric refine.Metric, n int, scan bool) {
	for i, w := range p.query {
		if p.err = cmp.Or(p.err, p.ctx.Err()); p.err != nil {
			return
		}
		p.Turn(i)
		shelves := p.state.rows[:]
		if w.Part {
			shelves = shelves[:1]
		}
		search := p.scan
		if !scan {
			search = p.bounded(w, metric, min(n, 1000))
		}
		for _, rows := range shelves {
			search(rows)
		}
	}
}

func (p *pass) scan(rows index.Index[*window]) {
	for w, bits := range rows.Refs() {
		if p.err != nil {
			return
		}
		if p.Admits(bits) {
			p.Refine(w)
		}
	}
}

// bounded returns the quickest exact way to search rows for one window.
func (p *pass) bounded(w refine.Window, metric refine.Metric, want int) func(index.Index[*window]) {
	if metric == refine.EMD {
		if q := Sketch(w.Packed); q != nil {
			return func(rows index.Index[*window]) { rows.SearchEMD(q, p.ground, want, p, &p.scratch) }
		}
	} else if p.state.basis != nil {
		if q := p.on(p.state.basis).Query(w.Prepared); q != nil {
			if p.n == p.state.items && p.radius < math.Inf(1) {
				want = 0
			}
			return func(rows index.Index[*window]) { rows.Search(q, want, p, &p.scratch) }
		}
	}
	return p.scan
}

// rerank offers the pass's own loop only the nearest items by SQFD.
func (p *pass) rerank(candidates int, scan bool) {
	p.Start(p.query, p.timed, refine.SQFD, candidates, math.Inf(1))
	p.offered = map[string]*entry{}
	p.run(refine.SQFD, candidates, scan)
	nearest, first, offered := p.Results(), p.Distances, p.offered
	p.offered = nil
	p.Start(p.query, p.timed, p.metric, p.n, p.radius)
	p.Distances = first
	for i := range p.query {
		p.Turn(i)
		for _, r := range nearest {
			for j := 0; j < len(offered[r.ID].windows) && p.err == nil; j++ {
				p.Refine(&offered[r.ID].windows[j])
			}
		}
	}
}
