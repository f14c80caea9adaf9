//go:build postgres

package postgres

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/internal/contract"
	"github.com/semblance/semblance/edge/wire"
)

func profileOf(definition string) profile.Profile { return must(wire.ParseProfile([]byte(definition))) }

// small is a profile on the grid whose distances take little time.
var small = profileOf(`{"features":"image","k":8}`)

// twin is in a store that maintains nothing until the test says so.
type twin struct {
	*contract.Twin
	*contract.Maker
	c *Collection
}

func newTwin(t *testing.T, d database, name string, p profile.Profile) twin {
	w := contract.NewTwin(t, d.open(t, Read), name, p)
	return twin{w, contract.NewMaker(p, 1), w.Tested.(*Collection)}
}

func (w twin) maintain(step func(maintainer, state) error) {
	check(w.c.asMaintainer(w.Context(), true, func(m maintainer) error {
		return step(m, must(m.current(w.Context())))
	}))
}

func (w twin) settle() { w.maintain(func(m maintainer, _ state) error { return m.run(w.Context()) }) }
func (w twin) train() {
	w.maintain(func(m maintainer, s state) error { return m.train(w.Context(), s) })
}

func (w twin) expectDistances(q collection.Query, most int) {
	w.Helper()
	if w.Search(q); must(w.c.Search(w.Context(), q)).Distances > most {
		w.Errorf("%d distances were computed; want at most %d", must(w.c.Search(w.Context(), q)).Distances, most)
	}
}

func TestAnIndexedCollectionIsExactAndRulesMostOut(t *testing.T) {
	onOneAndThree(t, func(t *testing.T, d database, _ []database) {
		for i, definition := range []string{
			`{"features":"image","k":8}`, `{"features":"image","k":8,"emdGround":"l1"}`,
			`{"features":"image","k":8,"emdGround":"l2sq"}`,
			`{"features":"points"}`, `{"features":"points","kernel":"inverse","ground":"l2"}`,
			`{"features":"points","kernel":"minus","ground":"l1"}`,
		} {
			w := newTwin(t, d, fmt.Sprint(i), profileOf(definition))
			w.Put(w.Items("item", 1500)...)
			w.settle()
			query, distances := w.Item(""), 0
			for _, it := range w.Items("", 10) {
				distances += must(w.c.Search(t.Context(), collection.Query{Item: it})).Distances
			}
			if distances > 10*1500/2 {
				t.Errorf("%s: ten searches computed %d distances", definition, distances)
			}
			if w.c.profile.Features == profile.Points {
				// No basis can bound this one under the minus kernel.
				far := must(wire.ParseItem([]byte(`{"id":"far","points":[[900,900,900]],"weights":[1000]}`)))
				w.Put(far)
				w.Search(collection.Query{Item: far})
				w.Search(collection.Query{Item: query, N: 2000})
			}
			w.SearchEveryWay(query, "item3")
		}
	})
}

func TestTrainingThatWasStoppedStaysExactAndIsResumed(t *testing.T) {
	onOneAndThree(t, func(t *testing.T, d database, _ []database) {
		w := newTwin(t, d, "c", small)
		for round := range 2 {
			w.Put(w.Items(fmt.Sprint(round, "-"), 1100)...)
			w.train()
		}
		w.Put(w.Items("0-", 300)...)
		if s := must(w.c.current(t.Context())); len(s.under) != 3 {
			t.Fatalf("the windows are under %v", s.under)
		}
		w.SearchEveryWay(w.Item(""), "1-7")
		w.Search(collection.Query{Item: w.Recording("", 20)})

		next := d.open(t, Write)
		must(next.Open(t.Context(), "c"))
		next.Settle(t.Context())
		if s := must(w.c.current(t.Context())); s.under[s.basis] != 2200 {
			t.Fatalf("the windows are under %v", s.under)
		}
		w.SearchEveryWay(w.Item(""), "1-7")
	})
}

func TestRetrainingWhileOthersWriteAndSearch(t *testing.T) {
	onOneAndThree(t, func(t *testing.T, d database, _ []database) {
		w := newTwin(t, d, "c", small)
		w.Put(w.Items("item", 2000)...)
		other := newTwinOf(w, d)
		trained, done := context.WithCancel(t.Context())
		var group sync.WaitGroup
		defer group.Wait()
		group.Go(func() {
			defer done()
			for i := range 3 {
				// Each basis differs, so all the rows move each time.
				other.maintain(func(m maintainer, s state) error {
					s.windows += 13_000 * i
					return m.train(t.Context(), s)
				})
				other.settle()
			}
		})
		for round := 0; trained.Err() == nil; round++ {
			replaced := w.Items(fmt.Sprint("item", round%19+1), 90)
			w.Put(replaced...)
			w.Search(collection.Query{Item: replaced[0]})
			w.Search(collection.Query{Item: w.Item(""), N: 60})
		}
		// A window that was replaced as it moved must not have kept its old bounds.
		for it, err := range w.c.After(t.Context(), "", 5000) {
			if check(err); it.ID[len(it.ID)-1] != '7' {
				continue
			}
			found := must(w.c.Search(t.Context(), collection.Query{Item: it, Radius: new(0.0)}))
			if len(found.Results) != 1 {
				t.Fatalf("%s is found as %v", it.ID, found.Results)
			}
		}
		w.Export()
	})
}

// newTwinOf reaches the same collection through another store.
func newTwinOf(w twin, d database) twin {
	w.c = must(d.open(w.T, Read).find(w.Context(), w.c.name))
	return w
}

func TestLongRecordingsAreNotComparedWindowByWindow(t *testing.T) {
	onOneAndThree(t, func(t *testing.T, d database, _ []database) {
		w := newTwin(t, d, "c", profileOf(`{"features":"audio","k":4}`))
		tapes := []signature.Item{w.Recording("long", 3000), w.Recording("short", 400), w.Item("clip")}
		w.Put(tapes...)
		w.settle()
		excerpt := tapes[0]
		excerpt.Windows = excerpt.Windows[2000:2300]
		// There are fewer items than results, so only each item's own best bounds its windows.
		w.expectDistances(collection.Query{Item: excerpt}, 300*3400/4)
		w.expectDistances(collection.Query{Item: excerpt, Radius: new(1.0)}, 300*3400/50)
		w.Search(collection.Query{Item: signature.Item{ID: "short"}, N: 1})
		excerpt.Windows = excerpt.Windows[:windowsInSQL+1]
		w.Search(collection.Query{Item: excerpt, Metric: refine.EMD})
		w.Export()
	})
}

func TestCandidatesMeasureFewAndFindMost(t *testing.T) {
	onOneAndThree(t, func(t *testing.T, d database, _ []database) {
		w := newTwin(t, d, "candidates", small)
		w.Put(w.Items("stored", 1500)...)
		w.settle()
		found := 0
		for _, query := range w.Items("query", 10) {
			got := must(w.c.Search(t.Context(), collection.Query{Item: query, Candidates: 40}))
			if got.Distances > 40*len(query.Windows)*len(query.Windows) || len(got.Results) != 10 {
				t.Fatalf("%d results from %d distances", len(got.Results), got.Distances)
			}
			exact := must(w.c.Search(t.Context(), collection.Query{Item: query})).Results
			for _, r := range got.Results {
				if r.Distance <= exact[9].Distance {
					found++
				}
			}
		}
		if found < 90 {
			t.Errorf("%d of the 100 nearest were found", found)
		}
	})
}

func TestMoreTiesThanOnePassOrders(t *testing.T) {
	onOneAndThree(t, func(t *testing.T, d database, _ []database) {
		w := newTwin(t, d, "c", small)
		items := w.Items("item", 7000)
		for i := range 6500 {
			items[i].Windows = items[0].Windows
		}
		w.Put(items...)
		w.settle()
		for _, n := range []int{3, mostSeeded + 1} {
			w.Search(collection.Query{Item: items[0], N: n})
		}
	})
}

func TestHNSWIsOnlyWhereItIsAskedFor(t *testing.T) {
	onOneAndThree(t, func(t *testing.T, d database, holders []database) {
		w := newTwin(t, d, "c", small)
		graphs := func(want int) {
			t.Helper()
			for _, h := range holders {
				if n := h.count("SELECT count(*) FROM pg_indexes WHERE indexdef LIKE '%USING hnsw%'"); n != want {
					t.Fatalf("there are %d graphs; want %d", n, want)
				}
			}
		}
		check(w.c.store.UseHNSW(t.Context(), "c", true))
		graphs(0)
		w.Put(w.Items("item", 2500)...)
		w.settle()
		graphs(1)
		w.Put(w.Items("item", 100)...)
		found := 0
		for range 20 {
			query := w.Item("")
			answer := must(w.c.Search(t.Context(), collection.Query{Item: query}))
			if answer.Distances != graphRows {
				t.Fatalf("%d distances are not those of the graph's candidates", answer.Distances)
			}
			for _, r := range must(w.c.Search(t.Context(), collection.Query{Item: query, Scan: true})).Results {
				if slices.ContainsFunc(answer.Results, func(a refine.Result) bool { return a.ID == r.ID }) {
					found++
				}
			}
			w.Search(collection.Query{Item: query, Filter: collection.Filter{"shop": {1}}})
		}
		if found < 198 {
			t.Errorf("the graph gave %d of the 200 nearest", found)
		}
		n := len(must(w.c.Search(t.Context(), collection.Query{Item: w.Item(""), N: mostByGraph})).Results)
		if n != mostByGraph {
			t.Errorf("there are only %d results", n)
		}
		w.train()
		w.Search(collection.Query{Item: w.Item("")})
		w.settle()
		graphs(1)
		check(w.c.store.UseHNSW(t.Context(), "c", false))
		graphs(0)
		check(w.c.store.UseHNSW(t.Context(), "c", true))
		check(w.c.store.Drop(t.Context(), "c"))
		graphs(0)
	})
}
