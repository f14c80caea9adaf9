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
	timed  bool
	metric refine.Metric
	n      int
	filter filter
	// exclude is the item that is the query, if one is.
	exclude *key
	// met holds windows that have been offered against the whole query, to save doing so again.
	met map[key]bool
	// batch is how many windows to read next.
	batch int
}

// Search implements [store.Collection].
func (c *Collection) Search(ctx context.Context, q collection.Query) (answer collection.Answer, err error) {
	metric, n, radius, err := q.Resolve()
	if err != nil {
		return answer, err
	} else if len(q.Filter) > MaxFilterFields {
		return answer, signature.Invalid("filter", "has %d fields; in PostgreSQL the limit is %d", len(q.Filter), MaxFilterFields)
	}
	matcher, err := fields.NewMatcher(q.Filter)
	if err != nil {
		return answer, err
	}
	loop := c.borrowLoop()
	defer c.loops.Put(loop)
	err = c.view(ctx, func(tx pgx.Tx, now state) (err error) {
		s := &search{Collection: c, Loop: loop, state: now, ctx: ctx, tx: tx, filter: newFilter(matcher), batch: firstBatch}
		if err := s.setQuery(q); err != nil {
			return err
		}
		if q.Candidates > 0 && metric != refine.SQFD {
			err = s.rerank(q, metric, n, radius)
		} else {
			s.begin(metric, n, radius)
			err = s.run(q.Scan)
		}
		if err == nil {
			answer.Results, _, err = s.results()
		}
		answer.Items, answer.Distances = now.items, s.Distances
		return err
	})
	if err != nil {
		return collection.Answer{}, err
	}
	return answer, nil
}

func (s *search) setQuery(q collection.Query) error {
	if len(q.Item.Windows) == 0 && q.Item.ID != "" {
		stored, err := s.get(s.ctx, s.tx, q.Item.ID)
		if err != nil {
			return err
		}
		q.Item, s.exclude = stored, new(s.keyOf(q.Item.ID))
	}
	if err := s.Admit(s.profile, q.Item); err != nil {
		return err
	}
	s.query, s.timed = s.Prepare(q.Item), q.Item.Timed()
	return nil
}

func (s *search) begin(metric refine.Metric, n int, radius float64) {
	s.metric, s.n, s.met = metric, n, map[key]bool{}
	s.Start(s.query, s.timed, metric, n, radius)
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

// rerank offers the loop, for a metric, only the nearest items by SQFD.
func (s *search) rerank(q collection.Query, metric refine.Metric, n int, radius float64) error {
	s.begin(refine.SQFD, q.Candidates, math.Inf(1))
	if err := s.run(q.Scan); err != nil {
		return err
	}
	nearest, counts, err := s.results()
	if err != nil {
		return err
	}
	var keys []key
	for _, r := range nearest {
		keys = s.keyOf(r.ID).appendWindows(keys, counts[r.ID])
	}
	first := s.Distances
	s.begin(metric, n, radius)
	s.Distances, s.filter = first, filter{}
	return s.fetch(keys, s.offerAll)
}

// results gives the finalists their IDs, by which ties go. It also counts the windows of each.
func (s *search) results() (results []refine.Result, windows map[string]int, err error) {
	finalists := refine.Merge(s.Finalists(), math.MaxInt)
	windows = map[string]int{}
	for len(finalists) > 0 && (len(results) < s.n || finalists[0].Distance == results[s.n-1].Distance) {
		some := finalists[:min(len(finalists), batchRows)]
		keys, places := make([]key, len(some)), make(map[key]*refine.Result, len(some))
		for i := range some {
			keys[i] = itemKey(some[i].ID)
			places[keys[i]] = &some[i]
		}
		found, err := s.listingsByKey(s.ctx, s.tx, keys...)
		if err != nil {
			return nil, nil, err
		} else if len(found) != len(keys) {
			return nil, nil, fmt.Errorf("%w: some windows have no item", collection.ErrDamaged)
		}
		for _, l := range found {
			places[l.key].ID, places[l.key].Meta, windows[l.ID] = l.ID, l.Meta, l.windows
		}
		if results, finalists = append(results, some...), finalists[len(some):]; len(results) >= s.n || len(finalists) == 0 {
			results = refine.Merge(results, s.n)
		}
	}
	return results, windows, nil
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
	all = slices.DeleteFunc(all, func(x T) bool { return s.met[keyOf(x)] || s.exclude != nil && keyOf(x).window(0) == *s.exclude })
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
