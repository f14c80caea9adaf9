package contract

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/store"
)

// Twin does each thing to a collection under test and to one in memory, which is never
// indexed, and fails the test where they differ.
type Twin struct {
	*testing.T
	// Tested may be replaced, as after a restart.
	Tested store.Collection
	want   store.Memory
}

// NewTwin creates a collection, which is dropped when the test ends.
func NewTwin(t *testing.T, catalog store.Catalog, name string, p profile.Profile) *Twin {
	t.Helper()
	c, created, err := catalog.Create(t.Context(), name, p)
	if err != nil || !created {
		t.Fatalf("creating %s: %v, %v", name, created, err)
	}
	dropLater(t, catalog, name)
	return &Twin{t, c, store.Memory{Collection: must(collection.New(p, nil))}}
}

var refusals = []error{signature.ErrInvalid, collection.ErrNotFound, collection.ErrExists}

// agree reports whether both calls worked. If not, they must be refusals of one kind.
func (w *Twin) agree(what string, got, want error) bool {
	w.Helper()
	kind := slices.IndexFunc(refusals, func(kind error) bool { return errors.Is(want, kind) })
	if want == nil && got != nil || want != nil && (kind < 0 || !errors.Is(got, refusals[kind])) {
		w.Fatalf("%s: got error %v, want %v", what, got, want)
	}
	return want == nil
}

// Apply applies a batch, and returns the error that both gave.
func (w *Twin) Apply(b collection.Batch) error {
	w.Helper()
	err := w.want.Apply(w.Context(), b)
	w.agree("a batch", w.Tested.Apply(w.Context(), b), err)
	if n, err := w.Tested.Len(w.Context()); err != nil || n != w.want.Collection.Len() {
		w.Fatalf("there are %d items (%v); want %d", n, err, w.want.Collection.Len())
	}
	return err
}

// Put adds items that must be taken.
func (w *Twin) Put(items ...signature.Item) {
	w.Helper()
	if err := w.Apply(collection.Batch{Put: items}); err != nil {
		w.Fatal(err)
	}
}

func (w *Twin) refuse(kind error, b collection.Batch) {
	w.Helper()
	if err := w.Apply(b); !errors.Is(err, kind) {
		w.Errorf("got %v, want %v", err, kind)
	}
}

// rounding is the share by which a distance may differ between machines, as in WebAssembly.
const rounding = 1e-12

// Search compares an answer, and returns its length.
func (w *Twin) Search(q collection.Query) int {
	w.Helper()
	got, gotErr := w.Tested.Search(w.Context(), q)
	want, wantErr := w.want.Search(w.Context(), q)
	what := fmt.Sprintf("searching for %q in %d windows, n %d, metric %q, filter %v, candidates %d",
		q.Item.ID, len(q.Item.Windows), q.N, q.Metric, q.Filter, q.Candidates)
	// Candidates by SQFD may miss a window, and one that is no nearer then takes its place.
	mayMiss := q.Candidates > 0 && q.Metric != refine.EMD && !w.want.Profile().Fingerprints()
	if mayMiss && wantErr == nil {
		w.checkAreTrue(what, q, got.Results)
	}
	for i := range min(len(got.Results), len(want.Results)) {
		d := want.Results[i].Distance
		if math.Abs(got.Results[i].Distance-d) <= rounding*d {
			got.Results[i].Distance = d
		}
		if mayMiss && got.Results[i].Distance >= d {
			got.Results[i] = want.Results[i]
		}
	}
	if w.agree(what, gotErr, wantErr) && !slices.Equal(lines(got), lines(want)) {
		w.Fatalf("%s:\n got %.2000s\nwant %.2000s", what, fmt.Sprint(lines(got)), fmt.Sprint(lines(want)))
	}
	return len(want.Results)
}

// checkAreTrue checks results that need not be the nearest. Each must pass the filter, and have its item's
// own distance, or for a recording that of a window which is no nearer.
func (w *Twin) checkAreTrue(what string, q collection.Query, results []refine.Result) {
	w.Helper()
	every := collection.Query{Item: q.Item, Filter: q.Filter, N: collection.Unlimited}
	exact := map[string]refine.Result{}
	for _, r := range must(w.want.Search(w.Context(), every)).Results {
		exact[r.ID] = r
	}
	for _, r := range results {
		want, isAdmitted := exact[r.ID]
		excess := r.Distance - want.Distance
		isOtherWindow := excess > 0 && (r.Timed || len(must(w.want.Get(w.Context(), r.ID)).Windows) > 1)
		if !isAdmitted || math.Abs(excess) > rounding*want.Distance && !isOtherWindow {
			w.Fatalf("%s: got %+v, where the exact result is %+v", what, r, want)
		}
	}
}

// Match checks whether the collection under test finds a copy.
func (w *Twin) Match(it signature.Item, want bool) {
	w.Helper()
	if got, err := w.Tested.Match(w.Context(), it); err != nil || got != want {
		w.Fatalf("matching %q: got %v (%v), want %v", it.ID, got, err, want)
	}
}

func lines(a collection.Answer) []string {
	all := []string{fmt.Sprint(a.Items, " items")}
	for _, r := range a.Results {
		all = append(all, fmt.Sprintf("{%q %v %s %v %v %v %v}",
			r.ID, r.Distance, r.Meta, r.Timed, r.Start, r.QueryStart, r.Placing))
		if e := r.Evidence; e != nil {
			all = append(all, fmt.Sprintf("%s %.6f %.6f %.6f %.6f %.6f",
				e.Relation, e.Coverage, e.QueryCoverage, e.Region, e.QueryRegion, e.Segments))
		}
	}
	return all
}

func sameItem(a, b signature.Item) bool {
	return bytes.Equal(signature.AppendItem(nil, a), signature.AppendItem(nil, b))
}

// Get compares one item.
func (w *Twin) Get(id string) {
	w.Helper()
	got, gotErr := w.Tested.Get(w.Context(), id)
	want, wantErr := w.want.Get(w.Context(), id)
	if w.agree("getting "+id, gotErr, wantErr) && !sameItem(got, want) {
		w.Fatalf("%q came back changed, as %q with %s", id, got.ID, got.Meta)
	}
}

// After compares a run of items.
func (w *Twin) After(id string, n int) {
	w.Helper()
	got := collect(w.T, w.Tested.After(w.Context(), id, n))
	want := collect(w.T, w.want.After(w.Context(), id, n))
	if !slices.EqualFunc(got, want, sameItem) {
		w.Fatalf("the %d items after %q differ from the %d wanted", len(got), id, len(want))
	}
}

// Export compares all that the collections hold.
func (w *Twin) Export() {
	w.Helper()
	got, want := collect(w.T, w.Tested.Export(w.Context())), collect(w.T, w.want.Export(w.Context()))
	if w.Tested.Shards() > 1 { // which follow each other
		slices.SortFunc(got, func(a, b signature.Item) int { return strings.Compare(a.ID, b.ID) })
	}
	if !slices.EqualFunc(got, want, sameItem) {
		w.Fatalf("the %d exported items differ from the %d wanted", len(got), len(want))
	}
}

func collect[T any](t *testing.T, all iter.Seq2[T, error]) (list []T) {
	t.Helper()
	for value, err := range all {
		if err != nil {
			t.Fatal(err)
		}
		list = append(list, value)
	}
	return list
}
