//go:build unix

// Worker measures the Worker on local workerd, beside the native server, and prints Markdown.
// `make bench-edge` builds what it needs. docs/workers.md gives the method.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/semblance/semblance/bench/internal/crops"
	"github.com/semblance/semblance/bench/internal/must"
	"github.com/semblance/semblance/bench/internal/report"
	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/store"
	"github.com/semblance/semblance/edge/wire"
)

var (
	photos   = flag.String("photos", "", "a folder of JPEG photos")
	count    = flag.Int("items", 50_000, "the size of the collection")
	cache    = flag.String("cache", ".cache/bench", "where to keep the items")
	binary   = flag.String("binary", "bin/semblance", "the native server")
	page     = flag.String("page", "docs/workers.md", "the page whose tables are brought up to date")
	sections = flag.String("sections", "speed,capacity", "what to measure")
	ctx      = context.Background()
)

// batchItems is the size of the command line's batches.
const batchItems = 2000

func main() {
	flag.Parse()
	stored, queries, err := crops.Load(*cache, *photos, *count)
	must.Do(err)
	items := make([]collection.Item, len(stored))
	for i, it := range stored {
		it.Meta = fmt.Appendf(nil, `{"shop":%d}`, i%10)
		items[i] = must.Get(wire.WithFields(it))
	}
	folder := must.Get(os.MkdirTemp("", "semblance-bench"))
	defer os.RemoveAll(folder)
	w := startWorker(folder)
	defer func() { w.stop() }()
	if strings.Contains(*sections, "speed") {
		native, stop := startNative(folder)
		defer stop()
		speed(w, native, items, queries)
	}
	if strings.Contains(*sections, "capacity") {
		capacity(w, items)
	}
}

func seconds(do func()) float64 {
	began := time.Now()
	do()
	return time.Since(began).Seconds()
}

func speed(w *worker, native store.Catalog, items []collection.Item, queries []signature.Item) {
	p := profile.Default(profile.Image)
	var all [3]store.Collection // native, one shard, four shards
	for i, catalog := range []store.Catalog{native, w, w} {
		c, _, err := store.CreateSharded(ctx, catalog, fmt.Sprint("pictures", i), p, []int{1, 1, 4}[i])
		all[i] = must.Get(c, err)
	}
	memory := report.NewTable("After", "WebAssembly memory", "JavaScript heap and buffers")
	note := func(what string) {
		memory.Row(what, megabytes(w.gauge("memory_bytes", "pictures1")), megabytes(w.javaScript()))
	}
	times := report.NewTable("", "Native server", "One shard", "Ratio", "Four shards")
	row := func(name string, measure func(i int) float64) {
		t := [3]float64{measure(0), measure(1), measure(2)}
		times.Row(name, report.Duration(t[0]), report.Duration(t[1]), report.Ratio(t[1], t[0]), report.Duration(t[2]))
		fmt.Fprintln(os.Stderr, name, t)
	}

	row(fmt.Sprintf("Adding all, %d at a time", batchItems), func(i int) float64 {
		return seconds(func() {
			for batch := range slices.Chunk(items, batchItems) {
				must.Do(all[i].Apply(ctx, collection.Batch{Put: batch}))
			}
		})
	})
	note("Adding")
	search := func(name string, q collection.Query, queries []signature.Item) {
		var took [3][]float64
		for round := range 2 { // the first warms the code
			took = [3][]float64{}
			for _, q.Item = range queries[:len(queries)*(1+3*round)/4] {
				var want []refine.Result
				for i, c := range all {
					var got collection.Answer
					took[i] = append(took[i], seconds(func() { got = must.Get(c.Search(ctx, q)) }))
					if i == 0 {
						want = got.Results
					} else if !slices.EqualFunc(got.Results, want, func(a, b refine.Result) bool { return a.ID == b.ID }) {
						panic(fmt.Sprint("the answers differ: ", got.Results, want))
					}
				}
			}
		}
		row(name, func(i int) float64 { return report.Quantile(took[i], 0.5) })
	}
	search("The ten nearest by SQFD", collection.Query{}, queries)
	search("… among a tenth, by a filter", collection.Query{Filter: collection.Filter{"shop": {"3"}}}, queries[:100])
	search("The ten nearest by EMD", collection.Query{Metric: refine.EMD}, queries[:28])
	note("Searching")
	row("A search, with 64 clients at once", func(i int) float64 { return crowd(all[i], items, queries) })
	note("64 clients")
	row("Exporting all", func(i int) float64 {
		return seconds(func() {
			n := 0
			for _, err := range store.Exported(ctx, all[i]) {
				n += must.Get(1, err)
			}
			if n != len(items) {
				panic(fmt.Sprint(n, " items were exported"))
			}
		})
	})
	note("Exporting")

	w.restart()
	var cold [3]string
	for i := 1; i < 3; i++ {
		cold[i] = report.Duration(seconds(func() {
			all[i] = must.Get(w.Open(ctx, fmt.Sprint("pictures", i)))
			if found := must.Get(all[i].Search(ctx, collection.Query{Item: queries[0]})); found.Items != len(items) {
				panic(fmt.Sprint(found.Items, " items were there after a restart"))
			}
		}))
	}
	times.Row("Cold start, to the first answer", "", cold[1], "", cold[2])
	note("A restart")
	row("Deleting 1,000", func(i int) float64 {
		var b collection.Batch
		for _, it := range items[:1000] {
			b.Delete = append(b.Delete, it.ID)
		}
		return seconds(func() { must.Do(all[i].Apply(ctx, b)) })
	})
	must.Do(all[1].Apply(ctx, collection.Batch{Put: items[:batchItems]}))
	note("Deleting and replacing")
	must.Do(times.Publish(*page, "speed"))
	must.Do(memory.Publish(*page, "memory"))
}

// crowd returns the time for each request when 64 clients search, and replace an item in one request of twenty.
func crowd(c store.Collection, items []collection.Item, queries []signature.Item) float64 {
	const requests = 640
	var next atomic.Int64
	var clients sync.WaitGroup
	return seconds(func() {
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
