package collection_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/core/sqfd"
	"github.com/semblance/semblance/internal/sigtest"
)

type memoryStore struct {
	records map[uint64]collection.Record
	basis   []byte
	fail    error
	small   bool
}

func (m *memoryStore) Commit(change collection.Change) error {
	if m.fail != nil {
		return m.fail
	}
	for _, key := range change.Delete {
		delete(m.records, key)
	}
	for _, r := range change.Put {
		if r.Item == nil {
			r.Item = m.records[r.Key].Item
		}
		m.records[r.Key] = r
	}
	if change.Basis != nil {
		m.basis = change.Basis
	}
	return nil
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (m *memoryStore) open(t testing.TB, p profile.Profile) *collection.Collection {
	options := collection.Options{Store: m}
	if m.small {
		options.Memory = 75e6
	}
	c, err := collection.NewWith(p, options)
	must(t, err)
	must(t, c.Restore(m.basis, func(yield func(collection.Record, error) bool) {
		for _, key := range slices.Sorted(maps.Keys(m.records)) {
			yield(m.records[key], nil)
		}
	}))
	return c
}

func pointsProfile(k sqfd.Kernel) profile.Profile {
	p := profile.Default(profile.Custom)
	p.Kernel, p.EMDGround = k, k.Ground
	return p
}

func newCollection(t testing.TB, p profile.Profile) (*collection.Collection, *memoryStore) {
	store := &memoryStore{records: map[uint64]collection.Record{}}
	return store.open(t, p), store
}

// randomItem is a single signature, a recording, or a picture with parts.
func randomItem(r *rand.Rand, id string) signature.Item {
	it := signature.Item{ID: id, Meta: fmt.Appendf(nil, `{"shop":%d}`, r.IntN(40))}
	style := r.IntN(12)
	for i := 0; i == 0 || style < 2 && i < 3; i++ {
		source := r
		if style == 2 {
			source = sigtest.Rand(uint64(r.IntN(3))) // many identical items
		}
		w := signature.Window{Signature: sigtest.Pack(sigtest.Grid(source, 1+source.IntN(6), 4)), Part: style == 1 &&
			i > 0}
		if style == 0 {
			w.Start, w.End = float64(i), float64(i+2)
		}
		it.Windows = append(it.Windows, w)
	}
	return it
}

func randomItems(r *rand.Rand, n, ids int) (items []signature.Item) {
	for range n {
		items = append(items, randomItem(r, fmt.Sprint(r.IntN(ids))))
	}
	return items
}

func search(t testing.TB, c *collection.Collection, q collection.Query) collection.Answer {
	t.Helper()
	answer, err := c.Search(t.Context(), q)
	must(t, err)
	return answer
}

func TestIndexedSearchEqualsTheScanAfterAnyMixOfWrites(t *testing.T) {
	for trial, kernel := range sigtest.Kernels(40) {
		r, p := sigtest.Rand(uint64(trial)), pointsProfile(kernel)
		store := &memoryStore{records: map[uint64]collection.Record{}, small: trial%2 == 1}
		c := store.open(t, p)
		model := map[string]signature.Item{}
		var indexed, scanned int
		for round := range 8 {
			batch := collection.Batch{Put: randomItems(r, 100+r.IntN(600), 2500)}
			for _, id := range slices.Sorted(maps.Keys(model)) {
				if r.IntN(8) == 0 {
					batch.Delete = append(batch.Delete, id)
					delete(model, id)
				}
			}
			for _, it := range batch.Put {
				model[it.ID] = it
			}
			growth, err := c.Check(batch)
			before := c.Footprint()
			must(t, errors.Join(err, c.Apply(batch)))
			if c.Footprint() > before+growth || c.Footprint() < 400*len(model) {
				t.Fatalf("%d bytes and at most %d more became %d", before, growth, c.Footprint())
			}
			if round%3 != 1 {
				must(t, c.Maintain(t.Context()))
			}
			if round == 5 {
				c = store.open(t, p)
			}
			if c.Len() != len(model) {
				t.Fatalf("%d items, want %d", c.Len(), len(model))
			}
			for i := range 6 {
				q := collection.Query{Item: randomItem(r, ""), N: 1 + r.IntN(30),
					Metric: []refine.Metric{refine.SQFD, refine.SQFD, refine.EMD}[i%3], Scan: true}
				if i >= 3 {
					q.Filter = collection.Filter{"shop": {1, 2, 3}}
				}
				want := search(t, c, q)
				if i%2 == 1 {
					q.N, q.Radius = 0, &want.Results[len(want.Results)/2].Distance
					want = search(t, c, q)
				}
				q.Scan = false
				got := search(t, c, q)
				if !reflect.DeepEqual(got.Results, want.Results) {
					t.Fatalf("%+v, round %d, query %d:\n got %v\nwant %v", kernel, round, i, got.Results, want.Results)
				}
				if round >= 5 && q.Metric == refine.SQFD {
					indexed, scanned = indexed+got.Distances, scanned+want.Distances
				}
				if round == 7 && i%2 == 0 {
					checkAgainstModel(t, model, p, q, got.Results)
				}
			}
		}
		if indexed*2 > scanned {
			t.Errorf("%+v: the index computed %d distances, the scan %d", kernel, indexed, scanned)
		}
	}
}

// checkAgainstModel compares with each item on its own, which shares no state with a search.
func checkAgainstModel(
	t *testing.T,
	model map[string]signature.Item,
	p profile.Profile,
	q collection.Query,
	got []refine.Result,
) {
	t.Helper()
	var want []refine.Result
	for _, it := range model {
		inShop := func(shop any) bool { return string(it.Meta) == fmt.Sprintf(`{"shop":%d}`, shop) }
		if q.Filter == nil || slices.ContainsFunc(q.Filter["shop"], inShop) {
			result, err := refine.Compare(q.Item, it, p, q.Metric)
			must(t, err)
			want = append(want, result)
		}
	}
	if want = refine.Merge(want, q.N); !reflect.DeepEqual(got, want) {
		t.Fatalf("got %v\nwant %v", got, want)
	}
}

func TestAFailedBatchChangesNothing(t *testing.T) {
	r := sigtest.Rand(1)
	c, store := newCollection(t, pointsProfile(sqfd.Default()))
	must(t, c.Put(randomItem(r, "kept")))
	wide, _ := signature.NewItem("wide", sigtest.Grid(r, 2, 5))
	foreign := randomItem(r, "foreign")
	foreign.Profile = "image-1"
	good := randomItem(r, "good")
	for want, batch := range map[string]collection.Batch{
		"5 dimensions":   {Put: []signature.Item{good, wide}},
		`"image-1"`:      {Put: []signature.Item{good, foreign}},
		"id: is missing": {Put: []signature.Item{good, randomItem(r, "")}},
		"exists already": {Put: []signature.Item{good, randomItem(r, "kept")}, KeepExisting: true},
	} {
		_, foreseen := c.Check(batch)
		err := c.Apply(batch)
		if err == nil || !strings.Contains(err.Error(), want) || fmt.Sprint(foreseen) != err.Error() {
			t.Errorf("got %v after %v, want %s", err, foreseen, want)
		}
	}
	store.fail = errors.New("disk full")
	err := c.Apply(collection.Batch{Put: []signature.Item{good}, Delete: []string{"kept"}})
	if !errors.Is(err, store.fail) {
		t.Errorf("got %v", err)
	}
	if _, err := c.Get("kept"); err != nil || c.Len() != 1 || len(store.records) != 1 {
		t.Errorf("%d items, %d records, %v", c.Len(), len(store.records), err)
	}
}

func TestSearchesSeeWholeBatchesDuringWritesAndMaintenance(t *testing.T) {
	c, store := newCollection(t, pointsProfile(sigtest.Kernels(40)[0]))
	var group sync.WaitGroup
	for writer := range 3 {
		group.Go(func() {
			r := sigtest.Rand(uint64(writer))
			twin := randomItem(r, "")
			for round := range 40 {
				// Each batch replaces both twins, so a search finds exactly two.
				batch := randomItems(r, 30, 3000)
				for _, name := range []string{"a", "b"} {
					twin.ID, twin.Meta = fmt.Sprint(name, writer), fmt.Appendf(nil, `{"twin":%d}`, (writer+1)%3)
					batch = append(batch, twin)
				}
				err := errors.Join(c.Put(batch...), c.Maintain(t.Context()))
				answer, searchErr := c.Search(t.Context(),
					collection.Query{Item: twin, Filter: collection.Filter{"twin": {writer}}})
				if n := len(answer.Results); err != nil || searchErr != nil || n != 0 && n != 2 {
					t.Errorf("round %d: %d twins, %v, %v", round, n, err, searchErr)
				}
			}
		})
	}
	group.Wait()
	if again := store.open(t, c.Profile()); !reflect.DeepEqual(slices.Collect(again.All()), slices.Collect(c.All())) {
		t.Error("the store differs from memory")
	}
}

func TestAnEmptiedCollectionTakesOtherDimensionsAfterARestart(t *testing.T) {
	r := sigtest.Rand(4)
	c, store := newCollection(t, pointsProfile(sigtest.Kernels(40)[0]))
	must(t, errors.Join(c.Put(randomItems(r, collection.FirstTraining, 1e9)...), c.Maintain(t.Context())))
	for it := range c.All() {
		must(t, c.Delete(it.ID))
	}
	wide, _ := signature.NewItem("wide", sigtest.Grid(r, 2, 5))
	must(t, store.open(t, c.Profile()).Put(wide))
	got := search(t, store.open(t, c.Profile()), collection.Query{Item: wide}).Results
	if len(got) != 1 || store.basis == nil {
		t.Errorf("got %v", got)
	}
}

func TestSearchByIDLeavesThatItemOut(t *testing.T) {
	c, _ := newCollection(t, pointsProfile(sigtest.Kernels(40)[0]))
	must(t, c.Put(randomItem(sigtest.Rand(1), "a"), randomItem(sigtest.Rand(1), "b")))
	got := search(t, c, collection.Query{Item: signature.Item{ID: "a"}}).Results
	if len(got) != 1 || got[0].ID != "b" || got[0].Distance != 0 {
		t.Errorf("got %v", got)
	}
	_, err := c.Search(t.Context(), collection.Query{Item: signature.Item{ID: "c"}})
	if !errors.Is(err, collection.ErrNotFound) {
		t.Errorf("got %v", err)
	}
}

func TestCandidatesRerankTheNearestBySQFD(t *testing.T) {
	r := sigtest.Rand(2)
	c, _ := newCollection(t, pointsProfile(sigtest.Kernels(40)[0]))
	must(t, c.Put(randomItems(r, 200, 1e6)...))
	q := collection.Query{Item: randomItem(r, ""), N: 5}
	ids := func(q collection.Query) (ids []string) {
		for _, r := range search(t, c, q).Results {
			ids = append(ids, r.ID)
		}
		return slices.Sorted(slices.Values(ids))
	}
	bySQFD := ids(q)
	q.Metric = refine.EMD
	byEMD := ids(q)
	for candidates, want := range map[int][]string{5: bySQFD, 200: byEMD} {
		if q.Candidates = candidates; !slices.Equal(ids(q), want) {
			t.Errorf("%d candidates: got %v, want %v", candidates, ids(q), want)
		}
	}
}

func TestAScanSolvesEveryEMD(t *testing.T) {
	r := sigtest.Rand(4)
	c, _ := newCollection(t, pointsProfile(sqfd.Default()))
	must(t, c.Put(largeItems(r, 300)...))
	q := collection.Query{Item: largeItems(r, 1)[0], Metric: refine.EMD}
	bounded := search(t, c, q)
	q.Scan = true
	scanned := search(t, c, q)
	if scanned.Distances != 300 || bounded.Distances > 100 || !reflect.DeepEqual(bounded.Results, scanned.Results) {
		t.Errorf("the scan gave %v, and the index %v", scanned, bounded)
	}
}

func TestAnEndedContextStopsASearch(t *testing.T) {
	r := sigtest.Rand(3)
	c, _ := newCollection(t, pointsProfile(sqfd.Default()))
	must(t, c.Put(randomItems(r, 100, 1e6)...))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := c.Search(ctx, collection.Query{Item: randomItem(r, "")}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func Example() {
	c, _ := collection.New(profile.Default(profile.Custom), nil)
	for id, x := range map[string]float32{"near": 1, "far": 5} {
		s, _ := signature.New("", [][]float32{{x}}, []float32{1})
		it, _ := signature.NewItem(id, s)
		_ = c.Put(it)
	}
	s, _ := signature.New("", [][]float32{{0}}, []float32{1})
	query, _ := signature.NewItem("", s)
	answer, _ := c.Search(context.Background(), collection.Query{Item: query, Metric: refine.EMD})
	for _, r := range answer.Results {
		fmt.Println(r.ID, r.Distance)
	}
	// Output:
	// near 1
	// far 5
}
