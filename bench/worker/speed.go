//go:build unix

package main

import (
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/semblance/semblance/bench/internal/must"
	"github.com/semblance/semblance/bench/internal/report"
	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/store"
)

// timing is one row of the table. Only a Worker has a cold start.
type timing struct {
	name           string
	native, worker float64
}

// trial puts the same items in the native server and in the Worker, and times each thing in both.
type trial struct {
	both    [2]store.Collection
	queries []signature.Item
	timings []timing
}

func (t *trial) note(name string, measure func(i int) float64) {
	t.timings = append(t.timings, timing{name, measure(0), measure(1)})
	fmt.Fprintln(os.Stderr, t.timings[len(t.timings)-1])
}

func (t *trial) time(name string, do func(store.Collection)) {
	t.note(name, func(i int) float64 { return report.Seconds(func() { do(t.both[i]) }) })
}

// search takes turns between the two, and checks that they agree.
func (t *trial) search(name string, q collection.Query, queries int) {
	var took [2][]float64
	for _, count := range []int{queries / 4, queries} { // the first round warms the code
		took = [2][]float64{}
		for _, q.Item = range t.queries[:count] {
			var found [2]collection.Answer
			for i, c := range t.both {
				took[i] = append(took[i], report.Seconds(func() { found[i] = must.Get(c.Search(ctx, q)) }))
			}
			sameID := func(a, b refine.Result) bool { return a.ID == b.ID }
			if !slices.EqualFunc(found[0].Results, found[1].Results, sameID) {
				panic(fmt.Sprint("the answers differ: ", found))
			}
		}
	}
	t.note(name, func(i int) float64 { return report.Median(took[i]) })
}

func speed(w *worker, native store.Catalog, items []signature.Item, queries []signature.Item) {
	memory := report.NewTable("After", "WebAssembly memory", "JavaScript, live", "JavaScript, with garbage")
	// One shard goes first, so that it is alone in the isolate.
	one := run(w, native, 1, items, queries, func(after string) {
		all, live := w.javaScript()
		memory.Row(after, megabytes(w.gauge("memory_bytes", "pictures1")), megabytes(live), megabytes(all))
	})
	four := run(w, native, 4, items, queries, func(string) {})
	times := report.NewTable("", "Native server", "One shard", "Ratio", "Four shards")
	for i, t := range one {
		var nativeTime, ratio string
		if t.native > 0 {
			nativeTime, ratio = report.Duration(t.native), report.Ratio(t.worker, t.native)
		}
		times.Row(t.name, nativeTime, report.Duration(t.worker), ratio, report.Duration(four[i].worker))
	}
	must.Do(times.Publish(*page, "speed"))
	must.Do(memory.Publish(*page, "memory"))
}

// run times everything on a Worker's collection with some shards. It calls after as each part ends.
func run(w *worker, native store.Catalog, shards int, items, queries []signature.Item, after func(string)) []timing {
	t := trial{queries: queries}
	name := fmt.Sprint("pictures", shards)
	for i, catalog := range []store.Catalog{native, w} {
		c, _, err := catalog.Create(ctx, name, profile.Default(profile.Image), store.Layout{Shards: i * shards})
		t.both[i] = must.Get(c, err)
	}
	t.time(fmt.Sprintf("Adding all, %d at a time", batchItems), func(c store.Collection) {
		for batch := range slices.Chunk(items, batchItems) {
			must.Do(c.Apply(ctx, collection.Batch{Put: batch}))
		}
	})
	after("Adding and training")
	t.search("The ten nearest by SQFD", collection.Query{}, 200)
	t.search("The same among a tenth, by a filter", collection.Query{Filter: collection.Filter{"shop": {3}}}, 100)
	t.search("The ten nearest by EMD", collection.Query{Metric: refine.EMD}, 28)
	nothing := collection.Query{Radius: new(0.0), Filter: collection.Filter{"shop": {}}}
	t.search("The trip alone: a filter that admits nothing", nothing, 100)
	t.note("Each request, with 64 clients at once", func(i int) float64 { return crowd(t.both[i], items, queries) })
	after("Searching, and 64 clients")
	t.time("Exporting all", func(c store.Collection) {
		n := 0
		for _, err := range c.Export(ctx) {
			must.Do(err)
			n++
		}
		mustHaveAll(n, items)
	})
	after("Exporting")

	w.restart()
	t.timings = append(t.timings, timing{name: "Cold start, to the first answer", worker: report.Seconds(func() {
		t.both[1] = must.Get(w.Open(ctx, name))
		mustHaveAll(must.Get(t.both[1].Search(ctx, collection.Query{Item: queries[0]})).Items, items)
	})})
	for _, it := range queries[:4] {
		must.Get(t.both[1].Search(ctx, collection.Query{Item: it, Metric: refine.EMD}))
	}
	after("A restart, and searching")
	var gone collection.Batch
	for _, it := range items[:1000] {
		gone.Delete = append(gone.Delete, it.ID)
	}
	t.time("Deleting 1,000", func(c store.Collection) { must.Do(c.Apply(ctx, gone)) })
	must.Do(t.both[1].Apply(ctx, collection.Batch{Put: items[:batchItems]}))
	after("Deleting, and a batch that replaces")
	must.Do(native.Drop(ctx, name))
	must.Do(w.Drop(ctx, name))
	return t.timings
}

func mustHaveAll(n int, items []signature.Item) {
	if n != len(items) {
		panic(fmt.Sprintf("there are %d items of %d", n, len(items)))
	}
}

// crowd returns the time for each request when 64 clients search, and replace an item in one request of twenty.
func crowd(c store.Collection, items []signature.Item, queries []signature.Item) float64 {
	const requests = 640
	var next atomic.Int64
	var clients sync.WaitGroup
	return report.Seconds(func() {
		for range 64 {
			clients.Go(func() {
				for i := int(next.Add(1)); i <= requests; i = int(next.Add(1)) {
					if i%20 == 0 {
						must.Do(c.Apply(ctx, collection.Batch{Put: items[i%len(items):][:1]}))
					} else {
						must.Get(c.Search(ctx, collection.Query{Item: queries[i%len(queries)]}))
					}
				}
			})
		}
		clients.Wait()
	}) / requests
}

func megabytes(bytes int) string { return fmt.Sprintf("%.1f MB", float64(bytes)/1e6) }
