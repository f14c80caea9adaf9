package postgres

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/fields"
)

// search is one search of one snapshot. Its loop knows each item by its key.
type search struct {
	*Collection
	*refine.Loop
	state
	ctx context.Context
	tx  pgx.Tx

	query  []refine.Window
	metric refine.Metric
	n      int
	filter filter
	// met holds windows that have been offered against the whole query, to save doing so again.
	met map[key]bool
	// batch is how many windows to read next.
	batch int
}

// Search implements [store.Collection].
func (c *Collection) Search(ctx context.Context, q collection.Query) (answer collection.Answer, err error) {
	if len(q.Filter) > MaxFilterFields {
		const problem = "has %d fields; in PostgreSQL the limit is %d"
		return answer, signature.Invalid("filter", problem, len(q.Filter), MaxFilterFields)
	}
	err = c.view(ctx, func(tx pgx.Tx, now state) (err error) {
		answer, err = collection.Search(ctx, snapshot{c, tx, now}, q)
		return err
	})
	if err != nil {
		return collection.Answer{}, err
	}
	return answer, nil
}

// snapshot is a collection as one transaction sees it. It is a [collection.Backend].
type snapshot struct {
	*Collection
	tx  pgx.Tx
	now state
}

func (v snapshot) Get(ctx context.Context, id string) (signature.Item, error) {
	return v.get(ctx, v.tx, id)
}

func (v snapshot) Nearest(ctx context.Context, step collection.Step) (collection.Answer, error) {
	matcher, err := fields.NewMatcher(step.Filter)
	if err != nil {
		return collection.Answer{}, err
	}
	if err := v.now.CheckQuery(v.profile, step.Item); err != nil {
		return collection.Answer{}, err
	}
	loop := v.borrowLoop()
	defer v.loops.Put(loop)
	s := &search{
		Collection: v.Collection, Loop: loop, state: v.now, ctx: ctx, tx: v.tx,
		query: loop.Prepare(step.Item), metric: step.Metric, n: step.N, filter: newFilter(matcher),
		met: map[key]bool{}, batch: firstBatch,
	}
	s.Start(s.query, step.Item.Timed(), step.Metric, step.N, step.Radius)
	if step.Among != nil {
		err = s.offerItems(step.Among)
	} else {
		err = s.run(step.Scan)
	}
	if err != nil {
		return collection.Answer{}, err
	}
	results, err := s.results()
	return collection.Answer{Results: results, Items: v.now.items, Distances: s.Distances}, err
}

// run offers the loop every window that can be in the answer.
func (s *search) run(scan bool) error {
	if scan || s.windows < collection.FirstTraining {
		return s.sweep(s.newQuery(), s.offerAll)
	}
	if keys, few, err := s.fewAdmitted(); err != nil {
		return err
	} else if few {
		return s.fetch(keys, s.offerAll)
	}
	probes, err := s.probes()
	if err != nil {
		return err
	}
	if done, err := s.tryGraph(probes[0]); done || err != nil {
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

// results gives the finalists their IDs, by which ties go.
func (s *search) results() (results []refine.Result, err error) {
	finalists := refine.Merge(s.Finalists(), math.MaxInt)
	for len(finalists) > 0 && (len(results) < s.n || finalists[0].Distance == results[s.n-1].Distance) {
		some := finalists[:min(len(finalists), batchRows)]
		keys, places := make([]key, len(some)), make(map[key]*refine.Result, len(some))
		for i := range some {
			keys[i] = itemKey(some[i].ID)
			places[keys[i]] = &some[i]
		}
		found, err := s.listingsByKey(s.ctx, s.tx, keys...)
		if err != nil {
			return nil, err
		} else if len(found) != len(keys) {
			return nil, fmt.Errorf("%w: some windows have no item", collection.ErrDamaged)
		}
		for _, l := range found {
			places[l.key].ID, places[l.key].Meta = l.ID, l.Meta
		}
		if results, finalists = append(results, some...), finalists[len(some):]; len(results) >= s.n || len(finalists) == 0 {
			results = refine.Merge(results, s.n)
		}
	}
	return results, nil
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

// wanted leaves out the windows that have been met, and those of items that cannot be results.
func wanted[T any](s *search, all []T, keyOf func(T) key) ([]T, error) {
	all = slices.DeleteFunc(all, func(x T) bool { return s.met[keyOf(x)] })
	if len(s.filter.tags) == 0 || len(all) == 0 {
		return all, nil
	}
	items := map[key]bool{}
	for _, x := range all {
		items[keyOf(x).window(0)] = false
	}
	err := s.markAdmitted(items)
	return slices.DeleteFunc(all, func(x T) bool { return !items[keyOf(x).window(0)] }), err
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
		} else if err := offer(windows); err != nil {
			return err
		}
		keys, s.batch = keys[size:], nextBatch(s.batch, windows)
	}
	return nil
}

// sweep reads all the wanted windows that meet a query's conditions, a batch at a time.
func (s *search) sweep(q *query, offer func([]*window) error) error {
	return s.withCursor(selectWindows+q.where(), q.args, func() (more bool, err error) {
		windows, err := readWindows(s.ctx, s.tx, fetchNext(s.batch), uncached)
		if err != nil {
			return false, err
		}
		more, s.batch = len(windows) == s.batch, nextBatch(s.batch, windows)
		if windows, err = wanted(s, windows, func(w *window) key { return w.key }); err != nil {
			return false, err
		}
		return more, offer(windows)
	})
}

// uncached has a statement described each time, since FETCH gives what its cursor has.
const uncached = pgx.QueryExecModeDescribeExec

func fetchNext(count int) string { return fmt.Sprintf("FETCH %d FROM candidates", count) }

// withCursor opens the cursor that fetchNext reads, and calls next until it wants no more.
func (s *search) withCursor(sql string, args []any, next func() (more bool, err error)) error {
	_, err := s.tx.Exec(s.ctx, "DECLARE candidates NO SCROLL CURSOR FOR "+sql, args...)
	for more := true; more && err == nil; {
		more, err = next()
	}
	if err == nil {
		_, err = s.tx.Exec(s.ctx, "CLOSE candidates")
	}
	return err
}

// query gathers conditions, and the arguments that they name.
type query struct {
	conditions []string
	args       []any
}

// newQuery is for the collection's windows or bounds that the filter may admit.
func (s *search) newQuery() *query {
	q := new(query)
	q.require("collection = " + q.arg(s.number))
	s.filter.onBits(q)
	return q
}

func (q *query) arg(value any) string {
	q.args = append(q.args, value)
	return fmt.Sprint("$", len(q.args))
}

// require adds the condition that one of some alternatives holds.
func (q *query) require(alternatives ...string) {
	q.conditions = append(q.conditions, "("+strings.Join(alternatives, " OR ")+")")
}

func (q *query) where() string { return strings.Join(q.conditions, " AND ") }
