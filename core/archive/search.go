package archive

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sort"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/fields"
)

const (
	// A search first fetches leastBatch items more than are wanted, and then growth times
	// as many in each round, since a round trip costs more than a few items.
	leastBatch, growth = 90, 4
	// bridged is the most unwanted bytes that are fetched to save a request.
	bridged = 3 << 10
)

// candidate is an item that has not been fetched, by its row with the least gap.
type candidate struct {
	item, row int
	gap       float32
}

func byGap(a, b candidate) int { return cmp.Compare(a.gap, b.gap) }

// Get returns the item with an ID, without its Fields.
func (a *Archive) Get(ctx context.Context, id string) (signature.Item, error) {
	if it, err := a.fetched.Get(id); err == nil {
		return it, nil
	}
	hashes, err := a.need(ctx, idHashes, 4*a.Len())
	if err != nil {
		return signature.Item{}, err
	}
	var alike []candidate
	for i, want := 0, hashOf(id); i < a.Len(); i++ {
		if le.Uint32(hashes[4*i:]) == want {
			alike = append(alike, candidate{item: i})
		}
	}
	if err := a.load(ctx, alike); err != nil {
		return signature.Item{}, err
	}
	return a.fetched.Get(id)
}

// load fetches items into the collection.
func (a *Archive) load(ctx context.Context, wanted []candidate) error {
	var runs []run
	for _, c := range slices.SortedFunc(slices.Values(wanted), func(a, b candidate) int { return a.item - b.item }) {
		if last := len(runs) - 1; last >= 0 && a.starts[c.item]-a.starts[runs[last].end] <= bridged {
			runs[last].end = c.item + 1
		} else {
			runs = append(runs, run{c.item, c.item + 1})
		}
	}
	var items []signature.Item
	var numbers []int
	err := a.records(ctx, runs, func(number int, it signature.Item) {
		if !a.has[number] {
			items, numbers = append(items, it), append(numbers, number)
		}
	})
	if err != nil {
		return err
	}
	if err := a.fetched.Apply(collection.Batch{Put: items, KeepExisting: true}); err != nil {
		return damaged("%v", err)
	}
	for _, number := range numbers {
		a.has[number] = true
	}
	return nil
}

// search is one query, with its answer among the items fetched so far.
type search struct {
	*Archive
	ctx    context.Context
	query  collection.Query
	admits func(item int) bool
	answer collection.Answer
	soFar  func([]refine.Result)
}

// Search gives the answer that the whole collection would.
func (a *Archive) Search(ctx context.Context, q collection.Query) (collection.Answer, error) {
	return a.SearchInRounds(ctx, q, func([]refine.Result) {})
}

// SearchInRounds is Search, and passes the best results so far to soFar after each round of
// requests. The early ones are mostly right: the later rounds are spent on making sure.
func (a *Archive) SearchInRounds(ctx context.Context, q collection.Query, soFar func([]refine.Result)) (collection.Answer, error) {
	subject := q.Item
	if len(subject.Windows) == 0 && subject.ID != "" {
		stored, err := a.Get(ctx, subject.ID)
		if err != nil {
			return collection.Answer{}, err
		}
		subject = stored
	}
	s := &search{Archive: a, ctx: ctx, query: q, soFar: soFar, admits: func(int) bool { return true }}
	// This refuses a bad query before anything is computed from it.
	if err := s.take(nil); err != nil {
		return collection.Answer{}, err
	}
	if len(q.Filter) > 0 {
		bits, err := a.need(ctx, fieldBits, 8*a.Len())
		if err != nil {
			return collection.Answer{}, err
		}
		matcher, _ := fields.NewMatcher(q.Filter)
		mayAdmit := matcher.MayAdmit
		s.admits = func(item int) bool { return mayAdmit(le.Uint64(bits[8*item:])) }
	}
	run := s.run
	if q.Candidates > 0 && q.Metric == refine.EMD {
		run = s.rerank
	}
	if err := run(a.loop.Prepare(subject)); err != nil {
		return collection.Answer{}, err
	}
	s.answer.Items = a.Len()
	return s.answer, nil
}

// rerank fetches the nearest by SQFD, which the query itself then ranks.
func (s *search) rerank(windows []refine.Window) error {
	q, soFar := s.query, s.soFar
	s.query = collection.Query{Item: q.Item, N: q.Candidates, Filter: q.Filter}
	s.soFar = func([]refine.Result) {
		// The last search, below, reports an error.
		if ranked, err := s.fetched.Search(s.ctx, q); err == nil {
			soFar(ranked.Results)
		}
	}
	if err := s.take(nil); err != nil {
		return err
	}
	if err := s.run(windows); err != nil {
		return err
	}
	s.query = q
	return s.take(nil)
}

// take fetches some items, and answers again.
func (s *search) take(wanted []candidate) (err error) {
	if len(wanted) > 0 {
		if err := s.load(s.ctx, wanted); err != nil {
			return err
		}
	}
	before := s.answer.Distances
	s.answer, err = s.fetched.Search(s.ctx, s.query)
	if s.answer.Distances += before; err == nil && len(wanted) > 0 {
		s.soFar(s.answer.Results)
	}
	return err
}

// wanted is the most results, or 0 for all within a radius.
func (s *search) wanted() int {
	if s.query.Radius != nil {
		return s.query.N
	}
	return cmp.Or(s.query.N, collection.DefaultN)
}

// limit is the distance beyond which no item can be in the answer.
func (s *search) limit() float64 {
	if results := s.answer.Results; len(results) > 0 && len(results) == s.wanted() {
		return results[len(results)-1].Distance
	}
	return *cmp.Or(s.query.Radius, new(math.Inf(1)))
}

func (s *search) run(windows []refine.Window) error {
	if s.query.Scan {
		return s.take(s.candidates(refine.Window{}, noBound))
	}
	batch := min(s.wanted(), s.Len()) + leastBatch
	if s.wanted() > 0 && (len(windows) > 1 || s.query.Metric == refine.EMD) {
		if err := s.take(s.likeliest(windows, batch)); err != nil {
			return err
		}
	}
	for _, w := range windows {
		b, err := s.boundFor(w)
		if err == nil {
			err = s.exhaust(s.candidates(w, b), b, batch)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *search) boundFor(w refine.Window) (bound, error) {
	if s.query.Metric == refine.EMD {
		return s.emdBound(s.ctx, w)
	}
	return s.sqfdBound(w), s.ctx.Err()
}

// likeliest returns the n items whose projections are nearest to any window. They bring
// the limit down sooner than the best for one window, or the best by their sketches.
func (s *search) likeliest(windows []refine.Window, n int) (best []candidate) {
	for _, w := range windows {
		if s.ctx.Err() != nil {
			break
		}
		// Each window has the same items, in the same order.
		for i, c := range s.candidates(w, s.sqfdBound(w)) {
			if i == len(best) {
				best = append(best, c)
			}
			best[i].gap = min(best[i].gap, c.gap)
		}
	}
	slices.SortFunc(best, byGap)
	return best[:min(n, len(best))]
}

func (s *search) candidates(w refine.Window, b bound) (all []candidate) {
	for item, has := range s.has {
		if has || !s.admits(item) {
			continue
		}
		c := candidate{item: item, gap: math.MaxFloat32}
		for row := s.firstRows[item]; row < s.firstRows[item+1]; row++ {
			if flags, _ := s.row(row); !w.Part || flags&part == 0 {
				if gap := b.gap(row); gap < c.gap {
					c.row, c.gap = row, gap
				}
			}
		}
		all = append(all, c)
	}
	return all
}

// exhaust fetches candidates, least gap first, until the bound rules out the rest.
func (s *search) exhaust(left []candidate, b bound, batch int) error {
	beyond := func(c candidate) bool { return c.gap >= 0 && b.rulesOut(c, s.limit()) }
	if len(left) == 0 || beyond(slices.MinFunc(left, byGap)) {
		return nil
	}
	for slices.SortFunc(left, byGap); ; batch *= growth {
		if left = left[:sort.Search(len(left), func(i int) bool { return beyond(left[i]) })]; len(left) == 0 {
			return nil
		}
		// With only a radius the limit never falls, so nothing is gained by waiting.
		if batch = min(batch, len(left)); s.wanted() == 0 {
			batch = len(left)
		}
		if err := s.take(left[:batch]); err != nil {
			return err
		}
		left = slices.DeleteFunc(left[batch:], func(c candidate) bool { return s.has[c.item] })
	}
}
