//go:build unix

package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/semblance/semblance/bench/internal/must"
	"github.com/semblance/semblance/bench/internal/report"
	"github.com/semblance/semblance/bench/internal/serve"
	"github.com/semblance/semblance/core/archive"
	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/client"
	"github.com/semblance/semblance/edge/cmd/worker/workerd"
	"github.com/semblance/semblance/edge/media"
	"github.com/semblance/semblance/edge/store"
	"github.com/semblance/semblance/edge/store/bolt"
	"github.com/semblance/semblance/edge/wire"
)

var callHeadings = []any{
	"Items", "Through", "Add all", "Search", "1% filter", "By EMD", "Add one", "Export", "Delete a tenth",
}

// workload is what each catalog is given.
type workload struct {
	profile profile.Profile
	items   []signature.Item
	queries []signature.Item
}

func (t trial) timeCalls(table *report.Table) {
	ctx := context.Background()
	file := must.Get(archive.Open(ctx, archive.InMemory(must.Get(os.ReadFile(t.exported())))))
	w := workload{profile: file.Profile()}
	for it, err := range file.All(ctx) {
		must.Do(err)
		it.Meta = fmt.Appendf(nil, `{"shop":%d}`, len(w.items)%100)
		w.items = append(w.items, must.Get(wire.Clean(it)))
	}
	var e media.Extractor
	for _, entry := range must.Get(os.ReadDir(t.queries)) {
		w.queries = append(w.queries, must.Get(e.File(ctx, filepath.Join(t.queries, entry.Name()), w.profile)))
	}
	row := func(through string, catalog store.Catalog) {
		cells := append([]any{t.label, through}, w.time(ctx, catalog)...)
		fmt.Fprintln(os.Stderr, cells...)
		table.Row(cells...)
	}
	local := must.Get(bolt.Open(filepath.Join(t.scratch, "go"), bolt.Write))
	row("Go", local)
	must.Do(local.Close())
	server := must.Get(serve.Start(t.Binary, "--data", filepath.Join(t.scratch, "http")))
	defer server.Stop()
	row("HTTP", must.Get(client.New(server.URL, "")))
	const token = "a-token-for-the-benchmark-only"
	worker := must.Get(workerd.Start(workerd.Options{
		Folder:    must.Get(filepath.Abs(t.scratch)),
		Variables: []string{"TOKEN_BENCH=" + token + " admin"},
	}))
	defer worker.Kill()
	row("Worker", must.Get(client.New(worker.URL, token)))
}

// median times n calls, or as many as start within a few seconds.
func median(n int, do func(i int)) string {
	var seconds []float64
	for first := time.Now(); len(seconds) < n && time.Since(first) < 3*time.Second; {
		seconds = append(seconds, report.Seconds(func() { do(len(seconds)) }))
	}
	return report.Duration(report.Median(seconds))
}

const batchWindows = 2000

func (w workload) time(ctx context.Context, catalog store.Catalog) []any {
	const name = "bench-features"
	c, _, err := catalog.Create(ctx, name, w.profile)
	must.Do(err)
	defer func() { must.Do(catalog.Drop(ctx, name)) }()
	adding := median(1, func(int) {
		for batch := range slices.Chunk(w.items, max(1, batchWindows/len(w.items[0].Windows))) {
			must.Do(c.Apply(ctx, collection.Batch{Put: batch}))
		}
	})
	search := func(q collection.Query) string {
		return median(len(w.queries), func(i int) {
			q.Item = w.queries[i]
			must.Get(c.Search(ctx, q))
		})
	}
	// A server trains its index in the background, and does not say when it has.
	for began := time.Now(); time.Since(began) < time.Second+time.Duration(len(w.items))*100*time.Microsecond; {
		search(collection.Query{})
	}
	var tenth collection.Batch
	for i := 0; i < len(w.items); i += 10 {
		tenth.Delete = append(tenth.Delete, w.items[i].ID)
	}
	return []any{
		adding,
		search(collection.Query{}),
		search(collection.Query{Filter: collection.Filter{"shop": {7}}}),
		search(collection.Query{Metric: refine.EMD}),
		median(5, func(i int) { must.Do(c.Apply(ctx, collection.Batch{Put: w.items[i : i+1]})) }),
		median(1, func(int) {
			for _, err := range c.Export(ctx) {
				must.Do(err)
			}
		}),
		median(1, func(int) { must.Do(c.Apply(ctx, tenth)) }),
	}
}
