package collection

import (
	"context"
	"math"

	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/fields"
	"github.com/semblance/semblance/internal/index"
)

// Search returns the items nearest to a query. It stops early if ctx ends.
func (c *Collection) Search(ctx context.Context, q Query) (Answer, error) {
	return Search(ctx, inMemory{c}, q)
}

// inMemory is a collection as a [Backend].
type inMemory struct{ *Collection }

func (m inMemory) Get(_ context.Context, id string) (signature.Item, error) {
	return m.Collection.Get(id)
}

// Nearest answers one step of a search, for a [Backend] that keeps some or all of its items here.
func (c *Collection) Nearest(ctx context.Context, step Step) (Answer, error) {
	if c.profile.Fingerprints() {
		return c.nearestByEvidence(ctx, step)
	}
	c.sorting.RLock()
	defer c.sorting.RUnlock()
	w := c.borrow()
	defer c.workers.Put(w)
	p, err := c.newPass(ctx, w, step)
	if err != nil {
		return Answer{}, err
	}
	p.start()
	if step.Among != nil {
		p.offerEach(p.among)
	} else {
		if !step.Scan {
			p.columns = c.columns.testsFor(p.filter, p.state)
		}
		p.searchRows()
		// The candidates may have been removed, or be the windows of a few recordings.
		if p.step.Candidates > 0 && math.IsInf(p.Limit(), 1) {
			p.step.Candidates = 0
			p.searchRows()
		}
	}
	return p.answer()
}

// pass is one step of a search of one state's signatures. It is the index's sink.
type pass struct {
	*worker
	meter
	step   Step
	state  *state
	query  []refine.Window
	among  []*entry
	filter fields.Matcher
	ground signature.Ground
	// columns rule out rows for the filter, and kindOfView says which rows are being searched.
	columns    []columnTest
	kindOfView int
	// bounds are those of the current window of the query, in a search of the index by SQFD.
	bounds *index.Query
	// workPerPoint is that of comparing the current window of the query with one stored point.
	workPerPoint float64
	// prefetched keeps the compiler from dropping the reads of Warm.
	prefetched uint32
}

func (c *Collection) newPass(ctx context.Context, w *worker, step Step) (*pass, error) {
	filter, err := fields.NewMatcher(step.Filter)
	if err != nil {
		return nil, err
	}
	p := &pass{worker: w, meter: newMeter(ctx, c.budget), step: step, filter: filter, ground: c.profile.EMDGround}
	p.state, p.among = c.snapshot(step.Among)
	if err := p.state.shape.CheckQuery(c.profile, step.Item); err != nil {
		return nil, err
	}
	// With no more wanted than there are, a limit exists as soon as each item has been seen.
	p.step.N = max(1, min(step.N, p.state.items))
	p.query = w.Prepare(step.Item)
	return p, nil
}

func (p *pass) start() {
	p.Start(p.query, p.step.Item.Timed(), p.step.Metric, p.step.N, p.step.Radius)
	p.SolvesAll = p.step.Scan
}

func (p *pass) answer() (Answer, error) {
	if p.err != nil {
		return Answer{}, p.err
	}
	return Answer{Results: p.Results(), Items: p.state.items, Distances: p.Distances}, nil
}

// turnTo makes a window of the query the current one, and reports whether the search may go on.
func (p *pass) turnTo(i int) bool {
	// Finding a window's candidates costs about as much as this many distances.
	const distancesPerWindow = 32
	w := p.query[i]
	p.workPerPoint = float64(w.Len() * (w.Dims() + 8))
	if p.step.Metric == refine.EMD {
		p.workPerPoint *= 2
		if p.step.Scan {
			p.workPerPoint *= 12
		}
	}
	p.spend(p.workPerPoint * float64(distancesPerWindow*min(w.Len(), 256)))
	p.Turn(i)
	return p.err == nil
}

// offerEach compares the query with every window of some items.
func (p *pass) offerEach(entries []*entry) {
	for i := 0; i < len(p.query) && p.turnTo(i); i++ {
		for _, e := range entries {
			for j := 0; j < len(e.windows) && p.err == nil; j++ {
				p.Refine(&e.windows[j], nil)
			}
		}
	}
}

// searchRows takes a recording's windows from all along it first. Neighbours are much alike, so the
// limit falls sooner that way.
func (p *pass) searchRows() {
	const stride = 8
	for _, first := range [stride]int{0, 4, 2, 6, 1, 5, 3, 7} {
		for i := first; i < len(p.query) && p.turnTo(i); i += stride {
			p.searchWindow(p.query[i])
		}
	}
}

func (p *pass) searchWindow(w refine.Window) {
	search := p.searchFor(w)
	for kind, rows := range p.state.rows {
		if kind == wholeViews || !w.Part {
			p.kindOfView = kind
			search(rows)
		}
	}
}

// searchFor returns the quickest exact way to search rows for one window.
func (p *pass) searchFor(w refine.Window) func(index.Index[*window]) {
	// The index first looks for this many near rows, to have a limit early.
	seeds := min(p.step.N, 1000)
	switch {
	case p.step.Scan:
	case p.step.Metric == refine.EMD:
		if sketch := Sketch(w.Packed); sketch != nil {
			return func(rows index.Index[*window]) { rows.SearchEMD(sketch, p.ground, seeds, p, &p.scratch) }
		}
	case p.state.basis != nil:
		if p.step.N == p.state.items && p.step.Radius < math.Inf(1) {
			seeds = 0 // the radius is the only limit that there will be
		}
		if bounds := p.on(p.state.basis).Query(w.Prepared); bounds != nil {
			p.bounds = bounds
			if p.step.Candidates > 0 {
				count := max(p.step.Candidates, p.step.N)
				return func(rows index.Index[*window]) { rows.SearchLikeliest(bounds, count, p, &p.scratch) }
			}
			return func(rows index.Index[*window]) { rows.Search(bounds, seeds, p, &p.scratch) }
		}
	}
	return p.scan
}

func (p *pass) scan(rows index.Index[*window]) {
	for w, summary := range rows.Refs() {
		if p.err != nil {
			return
		}
		if p.filter.MayAdmit(summary) {
			p.Refine(w, nil)
		}
	}
}

func (p *pass) wants(w *window) bool {
	return w.item.livesIn(p.state) && p.filter.Admits(w.item.meta())
}

// AdmitsAll implements [index.Sink].
func (p *pass) AdmitsAll() bool { return len(p.columns) == 0 && p.filter.AdmitsAnySummary() }

// Admits implements [index.Sink].
func (p *pass) Admits(row int, summary uint64) bool {
	for i := range p.columns {
		if test := &p.columns[i]; !test.steps.MayAdmit(test.spans[p.kindOfView][row]) {
			return false
		}
	}
	return p.filter.MayAdmit(summary)
}

// Limit implements [index.Sink].
func (p *pass) Limit() float64 {
	if p.err != nil {
		return -1
	}
	return p.Loop.Limit()
}

// Refine implements [index.Sink].
func (p *pass) Refine(w *window, projection index.Projection) {
	if !p.wants(w) {
		return
	}
	p.spend(p.workPerPoint * float64(w.Len()))
	if len(projection) == 0 {
		p.Offer(w.candidate())
	} else if product, near := p.bounds.Product(w.Prepared, projection, p.LimitFor(w)); near {
		p.OfferProduct(w.candidate(), product)
	}
}

// LimitFor implements [index.Guide].
func (p *pass) LimitFor(w *window) float64 {
	if len(w.item.windows) == 1 && len(p.query) == 1 {
		return p.Loop.Limit() // and the item's ID need not be read
	}
	return p.Loop.LimitFor(w.item.id())
}

// Warm implements [index.Guide]. It reads a word of each cache line that refining will need.
func (p *pass) Warm(windows []*window) {
	const wordsPerCacheLine = 16
	for _, w := range windows {
		p.prefetched += uint32(w.item.key) + uint32(w.Len())
	}
	for _, w := range windows {
		words := w.Words()
		for at := 0; at < len(words); at += wordsPerCacheLine {
			p.prefetched += words[at]
		}
	}
}
