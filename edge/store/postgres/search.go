package postgres

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/fields"
)

// Search implements [store.Collection].
func (c *Collection) Search(ctx context.Context, q collection.Query) (answer collection.Answer, err error) {
	if len(q.Filter) > MaxFilterFields {
		const problem = "has %d fields; in PostgreSQL the limit is %d"
		return answer, signature.Invalid("filter", problem, len(q.Filter), MaxFilterFields)
	}
	err = c.view(ctx, func(tx pgx.Tx, s state) (err error) {
		answer, err = collection.Search(ctx, snapshot{c, tx, s}, q)
		return err
	})
	if err != nil {
		return collection.Answer{}, err
	}
	return answer, nil
}

func (s snapshot) Nearest(ctx context.Context, step collection.Step) (collection.Answer, error) {
	if s.profile.Fingerprints() {
		return step.ByEvidence(ctx, s, s.items)
	}
	matcher, err := fields.NewMatcher(step.Filter)
	if err != nil {
		return collection.Answer{}, err
	}
	if err := s.CheckQuery(s.profile, step.Item); err != nil {
		return collection.Answer{}, err
	}
	loop := s.borrowLoop()
	defer s.loops.Put(loop)
	one := &search{
		snapshot:   s,
		Loop:       loop,
		ctx:        ctx,
		query:      loop.Prepare(step.Item),
		metric:     step.Metric,
		n:          step.N,
		candidates: step.Candidates,
		filter:     newFilter(matcher),
		offered:    map[key]bool{},
		batch:      firstBatch,
	}
	loop.Start(one.query, step.Item.Timed(), step.Metric, step.N, step.Radius)
	loop.SolvesAll = step.Scan
	if step.Among != nil {
		err = one.offerItems(step.Among)
	} else {
		err = one.run(step.Scan)
	}
	if err != nil {
		return collection.Answer{}, err
	}
	results, err := one.results()
	return collection.Answer{Results: results, Items: s.items, Distances: loop.Distances}, err
}

// search is one search for signatures. Its loop knows each item by its key.
type search struct {
	snapshot
	*refine.Loop
	ctx context.Context

	query  []refine.Window
	metric refine.Metric
	// candidates is that of the step.
	n, candidates int
	filter        filter
	// offered holds windows that have been offered against the whole query, to save doing so again.
	offered map[key]bool
	// batch is how many windows to read next.
	batch int
}

// run offers the loop every window that can be in the answer.
func (s *search) run(scan bool) error {
	if scan || s.windows < collection.FirstTraining {
		return s.sweep(s.newQuery(), s.offerAll)
	}
	admitted, few, err := s.fewAdmitted()
	if err != nil {
		return err
	}
	if few {
		s.filter = filter{} // it has been applied
		return s.fetch(admitted, s.offerAll)
	}
	probes, err := s.probes()
	if err != nil {
		return err
	}
	done, err := s.tryGraph(probes[0])
	if done || err != nil {
		return err
	}
	done, err = s.tryCandidates(probes)
	if done || err != nil {
		return err
	}
	if err := s.seed(probes[0]); err != nil {
		return err
	}
	if s.metric == refine.EMD {
		return s.byMeans()
	}
	for _, p := range probes {
		if err := s.byBounds(p); err != nil {
			return err
		}
	}
	return nil
}

// newQuery is for the collection's windows or bounds that the filter may admit.
func (s *search) newQuery() *query {
	q := new(query)
	q.require("collection = " + q.arg(s.number))
	s.filter.onBits(q)
	return q
}

// offerItems offers the loop every window of some items.
func (s *search) offerItems(ids []string) error {
	items := make([]key, len(ids))
	for i, id := range ids {
		items[i] = s.keyOf(id)
	}
	var windows []key
	var k key
	var count int
	const sql = "SELECT key, windows FROM semblance.items WHERE key = ANY($1)"
	err := each(s.ctx, s.tx, sql, []any{items}, []any{&k, &count}, func() error {
		windows = k.appendWindows(windows, count)
		return nil
	})
	if err != nil {
		return err
	}
	return s.fetch(windows, s.offerAll)
}

// results gives the finalists their IDs, by which ties go. It reads no more of those than it needs.
func (s *search) results() (results []refine.Result, err error) {
	finalists := refine.Merge(s.Finalists(), math.MaxInt)
	for some := range slices.Chunk(finalists, batchRows) {
		if len(results) >= s.n {
			results = refine.Merge(results, s.n)
			if some[0].Distance > results[s.n-1].Distance {
				break
			}
		}
		if err := s.identify(some); err != nil {
			return nil, err
		}
		results = append(results, some...)
	}
	return refine.Merge(results, s.n), nil
}

// identify gives results their own IDs in place of their keys, and their metadata.
func (s *search) identify(results []refine.Result) error {
	places := make(map[key]*refine.Result, len(results))
	for i, r := range results {
		places[itemKey(r.ID)] = &results[i]
	}
	found, err := s.listingsByKey(s.ctx, s.tx, slices.Collect(maps.Keys(places))...)
	if err != nil {
		return err
	}
	if len(found) != len(results) {
		return fmt.Errorf("%w: some windows have no item", collection.ErrDamaged)
	}
	for _, l := range found {
		places[l.key].ID = l.ID
		places[l.key].Meta = l.Meta
	}
	return nil
}

// offerAll offers windows against every window of the query.
func (s *search) offerAll(windows []*window) error {
	candidates := make([]refine.Candidate, len(windows))
	for i, w := range windows {
		candidates[i] = w.candidate()
	}
	for i := range s.query {
		s.Turn(i)
		for _, c := range candidates {
			if err := s.ctx.Err(); err != nil {
				return err
			}
			s.Offer(c)
		}
	}
	return nil
}

// wanted leaves out the windows that have been offered, and those of items that the filter rejects.
func wanted[T any](s *search, all []T, keyOf func(T) key) ([]T, error) {
	all = slices.DeleteFunc(all, func(x T) bool { return s.offered[keyOf(x)] })
	if len(s.filter.Matcher) == 0 || len(all) == 0 {
		return all, nil
	}
	admitted := map[key]bool{}
	for _, x := range all {
		admitted[keyOf(x).window(0)] = false
	}
	err := s.markAdmitted(admitted)
	return slices.DeleteFunc(all, func(x T) bool { return !admitted[keyOf(x).window(0)] }), err
}

// fetch reads the wanted windows among some, a batch at a time.
func (s *search) fetch(keys []key, offer func([]*window) error) error {
	for len(keys) > 0 {
		size := min(len(keys), s.batch)
		some, err := wanted(s, slices.Clone(keys[:size]), func(k key) key { return k })
		if err != nil {
			return err
		}
		windows, err := windowsByKey(s.ctx, s.tx, some)
		if err != nil {
			return err
		}
		if err := offer(windows); err != nil {
			return err
		}
		keys = keys[size:]
		s.batch = nextBatch(s.batch, windows)
	}
	return nil
}

// sweep reads all the wanted windows that meet a query's conditions, a batch at a time.
func (s *search) sweep(q *query, offer func([]*window) error) error {
	return withCursor(s.ctx, s.tx, selectWindows+q.where(), q.args, func() (more bool, err error) {
		windows, err := readWindows(s.ctx, s.tx, fetchNext(s.batch), uncached)
		if err != nil {
			return false, err
		}
		more = len(windows) == s.batch
		s.batch = nextBatch(s.batch, windows)
		windows, err = wanted(s, windows, func(w *window) key { return w.key })
		if err != nil {
			return false, err
		}
		return more, offer(windows)
	})
}
