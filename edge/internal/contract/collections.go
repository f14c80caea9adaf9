// Package contract is the one test suite that every deployment passes, for collections
// and for HTTP. It leaves no collection behind.
package contract

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/store"
	"github.com/semblance/semblance/edge/wire"
)

// Collections checks that a catalog's collections answer as one in memory does.
func Collections(t *testing.T, catalog store.Catalog) {
	t.Run("names", func(t *testing.T) { names(t, catalog) })
	run := func(name, definition string, test func(*Twin, *Maker)) {
		t.Run(name, func(t *testing.T) {
			p := must(wire.ParseProfile([]byte(definition)))
			test(NewTwin(t, catalog, name, p), NewMaker(p, 1))
		})
	}
	run("ids", `"image"`, ids)
	run("batches", `"points"`, batches)
	run("patches", `"image"`, patches)
	run("ties", `"image"`, ties)
	run("writers", `"image"`, writers)
	run("pictures", `"image"`, growth)
	run("inverse", `{"features":"points","kernel":"inverse","ground":"l1"}`, growth)
	run("minus", `{"features":"points","kernel":"minus","ground":"l2"}`, growth)
	run("recordings", `"audio"`, recordings)
	run("parts", `"image"`, parts)
	run("picture-copies", `"image-copy-2"`, pictureCopies)
	run("video-copies", `"video-copy-2"`, videoCopies)
}

func dropLater(t *testing.T, catalog store.Catalog, name string) {
	// The test may have stopped its server.
	t.Cleanup(func() { _ = catalog.Drop(context.WithoutCancel(t.Context()), name) })
}

func names(t *testing.T, catalog store.Catalog) {
	const name = "é.1"
	ctx, p := t.Context(), must(wire.ParseProfile([]byte(`{"features":"points","sigma":50}`)))
	expect := func(err, kind error) {
		t.Helper()
		if !errors.Is(err, kind) {
			t.Fatalf("got %v, want %v", err, kind)
		}
	}
	for range 2 { // a name that was dropped starts empty
		_, err := catalog.Open(ctx, name)
		expect(err, collection.ErrNotFound)
		w := NewTwin(t, catalog, name, p)
		w.Put(NewMaker(p, 1).Item("a"))
		again, created, err := catalog.Create(ctx, name, p)
		if err != nil || created || fmt.Sprint(again.Profile()) != fmt.Sprint(p) {
			t.Fatalf("creating it again: %v, %v", created, err)
		}
		_, _, err = catalog.Create(ctx, name, profile.Default(profile.Image))
		expect(err, collection.ErrExists)
		_, _, err = catalog.Create(ctx, "a/b", p)
		expect(err, signature.ErrInvalid)
		w.Tested = must(catalog.Open(ctx, name))
		w.Export()
		listed := slices.Contains(must(catalog.Names(ctx)), name)
		expect(catalog.Drop(ctx, name), nil)
		expect(catalog.Drop(ctx, name), collection.ErrNotFound)
		if !listed || slices.Contains(must(catalog.Names(ctx)), name) {
			t.Fatal("the list of names is wrong")
		}
	}
}

func ids(w *Twin, m *Maker) {
	all := []string{"a/b", "../x", "100% ?#+", "-x", `'); DROP TABLE items;--`, `\x00"`, "B", "a", "_", "é", "e\u0301",
		"\U0001F600", "\uFFFD", " ", strings.Repeat("長", signature.MaxID/3)}
	for _, id := range all {
		it := m.Item(id)
		it.Meta = []byte(`{"z":"\u0000'<b>","a":1.0}`)
		w.Put(must(wire.Clean(it)))
	}
	for _, id := range append(all, "A", "absent") {
		w.Get(id)
		w.After(id, 3)
		w.Search(collection.Query{Item: signature.Item{ID: id}, N: 2})
	}
	w.Search(collection.Query{Item: m.Item(""), Filter: collection.Filter{"a": {1}}})
	w.Export()
}

func batches(w *Twin, m *Maker) {
	flat := must(wire.ParseItem([]byte(`{"id":"flat","points":[[1]],"weights":[1]}`)))
	if w.Search(collection.Query{Item: flat}) != 0 {
		w.Error("an empty collection has results")
	}
	w.refuse(signature.ErrInvalid, collection.Batch{Put: append(m.Items("new", 9), flat)})
	w.Put(m.Item("first"))
	for i := range 8 { // whichever shard it falls to
		flat.ID = fmt.Sprint("flat", i)
		w.refuse(signature.ErrInvalid, collection.Batch{Put: []signature.Item{flat}})
	}
	w.Search(collection.Query{Item: flat})
	for _, bad := range []signature.Item{flat, m.Item(""),
		NewMaker(profile.Default(profile.Image), 1).Item("picture")} {
		w.refuse(signature.ErrInvalid, collection.Batch{Put: append(m.Items("new", 20), bad)})
	}
	w.refuse(collection.ErrExists, collection.Batch{Put: append(m.Items("new", 20), m.Item("first")),
		KeepExisting: true})
	twice := slices.Concat(m.Items("item", 30), m.Items("item", 10))
	for _, b := range []collection.Batch{{Put: twice}, {Delete: []string{"item3", "item4", "item4", "absent"}}, {}} {
		for range 2 {
			if err := w.Apply(b); err != nil {
				w.Fatal(err)
			}
			w.Export()
		}
	}
}

func ties(w *Twin, m *Maker) {
	same := m.Item("")
	items := m.Items("other", 20)
	for i := range 60 {
		same.ID = fmt.Sprint("Aa"[i%2:][:1], i*7%60)
		items = append(items, same)
	}
	w.Put(items...)
	for _, metric := range []refine.Metric{refine.SQFD, refine.EMD} {
		w.Search(collection.Query{Item: same, Metric: metric, N: 7})
		n := w.Search(collection.Query{Item: signature.Item{ID: same.ID}, Metric: metric, Radius: new(0.0)})
		if n != 59 {
			w.Errorf("%d copies were found", n)
		}
	}
}

// writers checks that each of several clients finds at once what it has written.
func writers(w *Twin, m *Maker) {
	var group sync.WaitGroup
	for writer := range 8 {
		items := m.Items(fmt.Sprint(writer, "-"), 12)
		_ = w.want.Put(items...) // Export shows any that is missing
		group.Go(func() {
			for batch := range slices.Chunk(items, 3) {
				err := w.Tested.Apply(w.Context(), collection.Batch{Put: batch})
				found, searchErr := w.Tested.Search(w.Context(), collection.Query{Item: batch[0], N: 1})
				err = errors.Join(err, searchErr)
				if err != nil || len(found.Results) != 1 || found.Results[0].ID != batch[0].ID {
					w.Errorf("after writing %s: %v, %v", batch[0].ID, found.Results, err)
				}
			}
		})
	}
	group.Wait()
	w.Export()
}

// growth searches before there is an index, as one is trained, and after changes to it.
func growth(w *Twin, m *Maker) {
	w.Put(m.Items("early", 200)...)
	w.SearchEveryWay(m.Item(""), "early5")
	// Each of four shards gets enough to train on.
	for batch := range slices.Chunk(m.Items("item", 9*collection.FirstTraining/2), 1200) {
		w.Put(batch...)
		w.Search(collection.Query{Item: m.Item("")})
	}
	w.SearchEveryWay(m.Item(""), "item7")
	w.Put(m.Items("item", 300)...)
	var gone collection.Batch
	for i := range 150 {
		gone.Delete = append(gone.Delete, fmt.Sprint("early", i))
	}
	if err := w.Apply(gone); err != nil {
		w.Fatal(err)
	}
	w.SearchEveryWay(m.Item(""), "item7")
	w.After("item2", 1100)
}

func recordings(w *Twin, m *Maker) {
	items := m.Items("clip", 20)
	for i := range 12 {
		items = append(items, m.Recording(fmt.Sprint("tape", i), 2+i*i*3))
	}
	w.Put(items...)
	excerpt := items[len(items)-1]
	excerpt.Windows = excerpt.Windows[100:104]
	w.SearchEveryWay(excerpt, "tape1")
	w.Put(m.Recording("tape11", 5))
	w.Search(collection.Query{Item: excerpt})
	w.Export()
}

func parts(w *Twin, m *Maker) {
	var items []signature.Item
	for i := range 260 {
		items = append(items, m.withParts(fmt.Sprint("view", i)))
	}
	w.Put(items...)
	// The query shares a part with one item, and that must not count.
	query := m.withParts("")
	query.Windows[4] = items[9].Windows[3]
	w.SearchEveryWay(query, "view3")
	w.Get("view9")
}

// SearchEveryWay compares the answers for a query, and for a stored item, under every setting.
func (w *Twin) SearchEveryWay(query signature.Item, id string) {
	w.Helper()
	for _, metric := range []refine.Metric{refine.SQFD, refine.EMD} {
		if metric.ValidateFor(w.want.Profile()) != nil {
			continue
		}
		nearest := must(w.want.Search(w.Context(), collection.Query{Item: query, Metric: metric, N: 15})).Results
		edge := new(nearest[len(nearest)-1].Distance * (1 + rounding))
		for _, q := range []collection.Query{
			{}, {N: 1}, {N: 120}, {Radius: edge}, {Radius: edge, N: 4}, {Scan: true}, {N: 5, Candidates: 12},
			{Filter: collection.Filter{"shop": {1, 3}}}, {Filter: collection.Filter{"shop": {2}, "tags": {"t7", "t8"}}},
			{Filter: collection.Filter{"absent": {1}}}, {Item: signature.Item{ID: id}}, {N: -1}, {N: 5, Candidates: 2},
			{N: 7, Offset: 7}, {N: 4, Offset: 4, Candidates: 12}, {Item: signature.Item{ID: id}, Offset: 3},
			{Offset: -1},
			{Filter: collection.Filter{"price": {collection.Condition{GTE: 10, LT: 12.5}}}},
			{Filter: collection.Filter{"seller.id": {3}, "shop": {collection.Condition{Not: []any{1, 2}}}}},
			{Filter: collection.Filter{"tags": {collection.Condition{GT: "t4", LTE: "t45"}}, "shop": {0, 1}}},
			{Filter: collection.Filter{"price": {collection.Condition{GT: 1, LT: "2"}}}},
		} {
			q.Metric = metric
			if q.Item.ID == "" {
				q.Item = query
			}
			w.Search(q)
		}
	}
}
