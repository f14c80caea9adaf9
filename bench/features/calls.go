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
	"github.com/semblance/semblance/edge/store/postgres"
	"github.com/semblance/semblance/edge/wire"
	"github.com/semblance/semblance/internal/pgtest"
)

var callHeadings = []any{
	"Items", "Through", "Add all", "Search", "1% filter", "By EMD", "Add one", "Export", "Delete a tenth",
}

var copyCallHeadings = []any{
	"Items", "Through", "Add all", "Search, a copy", "Search, a stranger", "Match, a copy", "Match, a stranger",
	"Add one", "Export", "Delete a tenth",
}

// workload is what each catalog is given.
type workload struct {
	profile profile.Profile
	items   []signature.Item
	// The queries are files that are not stored, and files that are stored beside a copy.
	strangers, known []signature.Item
}

// searches times a collection's searches, and gives a cell for each kind.
type searches func(w workload, ctx context.Context, c store.Collection) []any

func (t trial) workload(ctx context.Context) workload {
	file := must.Get(archive.Open(ctx, archive.InMemory(must.Get(os.ReadFile(t.exported())))))
	w := workload{profile: file.Profile()}
	for it, err := range file.All(ctx) {
		must.Do(err)
		it.Meta = fmt.Appendf(nil, `{"shop":%d}`, len(w.items)%100)
		w.items = append(w.items, must.Get(wire.Clean(it)))
	}
	var e media.Extractor
	for _, entry := range must.Get(os.ReadDir(t.queries)) {
		w.strangers = append(w.strangers, must.Get(e.File(ctx, filepath.Join(t.queries, entry.Name()), w.profile)))
	}
	stored := must.Get(os.ReadDir(t.files))
	for i := 0; i < len(stored) && len(w.known) < queryCount; i += copyShare {
		w.known = append(w.known, must.Get(e.File(ctx, filepath.Join(t.files, stored[i].Name()), w.profile)))
	}
	return w
}

// shardBytes is the most of an export that is put in one shard of a Worker.
const shardBytes = 48 << 20

func (t trial) timeCalls(table *report.Table, timeSearches searches) {
	ctx := context.Background()
	w := t.workload(ctx)
	row := func(through string, catalog store.Catalog) {
		cells := append([]any{t.label, through}, w.time(ctx, catalog, timeSearches)...)
		fmt.Fprintln(os.Stderr, cells...)
		table.Row(cells...)
	}
	local := must.Get(bolt.Open(filepath.Join(t.scratch, "go"), bolt.Write))
	row("Go", local)
	must.Do(local.Close())

	server := must.Get(serve.Start(t.Binary, "--data", filepath.Join(t.scratch, "http")))
	defer server.Stop()
	row("HTTP", must.Get(client.New(server.URL, "")))

	worker, shards := t.startWorker()
	through := pick(shards == 1, "Worker", fmt.Sprintf("Worker, %d shards", shards))
	row(through, must.Get(client.New(worker.URL, workerToken)))
	worker.Kill()

	if t.isUsual {
		withPostgres(ctx, func(database store.Catalog) { row("PostgreSQL", database) })
	}
}

const workerToken = "a-token-for-the-benchmark-only"

func (t trial) startWorker() (worker *workerd.Server, shards int64) {
	shards = 1 + must.Get(os.Stat(t.exported())).Size()/shardBytes
	return must.Get(workerd.Start(workerd.Options{
		Folder:    must.Get(filepath.Abs(t.scratch)),
		Variables: []string{"TOKEN_BENCH=" + workerToken + " admin", fmt.Sprint("SHARDS=", shards)},
	})), shards
}

func withPostgres(ctx context.Context, use func(store.Catalog)) {
	folder := must.Get(os.MkdirTemp("", "semblance-features"))
	defer os.RemoveAll(folder)
	must.Do(os.Chmod(folder, 0o755)) // the instance may be another user's
	instance := must.Get(pgtest.Start(filepath.Join(folder, "data"), "shared_buffers=1GB"))
	defer instance.Crash()
	database := must.Get(postgres.Open(ctx, instance.URL("postgres"), postgres.Write))
	defer database.Close()
	use(database)
}

// median times n calls, or as many as start within a few seconds.
func median(n int, do func(i int)) string {
	var seconds []float64
	for first := time.Now(); len(seconds) < n && time.Since(first) < 3*time.Second; {
		seconds = append(seconds, report.Seconds(func() { do(len(seconds)) }))
	}
	return report.Duration(report.Median(seconds))
}

// batchBytes keeps a batch within what a nearly full shard takes.
const batchBytes = 2 << 20

func (w workload) time(ctx context.Context, catalog store.Catalog, timeSearches searches) []any {
	const name = "bench-features"
	c, _, err := catalog.Create(ctx, name, w.profile)
	must.Do(err)
	defer func() { must.Do(catalog.Drop(ctx, name)) }()
	itemBytes := len(signature.AppendItem(nil, w.items[0]))
	adding := median(1, func(int) {
		for batch := range slices.Chunk(w.items, max(1, batchBytes/itemBytes)) {
			must.Do(c.Apply(ctx, collection.Batch{Put: batch}))
		}
	})
	// A server trains its index in the background, and does not say when it has.
	for began := time.Now(); time.Since(began) < time.Second+time.Duration(len(w.items))*100*time.Microsecond; {
		timeSearch(ctx, c, w.strangers, collection.Query{})
	}
	var tenth collection.Batch
	for i := 0; i < len(w.items); i += 10 {
		tenth.Delete = append(tenth.Delete, w.items[i].ID)
	}
	cells := append([]any{adding}, timeSearches(w, ctx, c)...)
	return append(cells,
		median(5, func(i int) { must.Do(c.Apply(ctx, collection.Batch{Put: w.items[i : i+1]})) }),
		median(1, func(int) {
			for _, err := range c.Export(ctx) {
				must.Do(err)
			}
		}),
		median(1, func(int) { must.Do(c.Apply(ctx, tenth)) }),
	)
}

func timeSearch(ctx context.Context, c store.Collection, queries []signature.Item, q collection.Query) string {
	return median(len(queries), func(i int) {
		q.Item = queries[i]
		must.Get(c.Search(ctx, q))
	})
}

func (w workload) likenessSearches(ctx context.Context, c store.Collection) []any {
	return []any{
		timeSearch(ctx, c, w.strangers, collection.Query{}),
		timeSearch(ctx, c, w.strangers, collection.Query{Filter: collection.Filter{"shop": {7}}}),
		timeSearch(ctx, c, w.strangers, collection.Query{Metric: refine.EMD}),
	}
}

func (w workload) copySearches(ctx context.Context, c store.Collection) []any {
	timeMatch := func(queries []signature.Item) string {
		return median(len(queries), func(i int) { must.Get(c.Match(ctx, queries[i])) })
	}
	return []any{
		timeSearch(ctx, c, w.known, collection.Query{}),
		timeSearch(ctx, c, w.strangers, collection.Query{}),
		timeMatch(w.known),
		timeMatch(w.strangers),
	}
}
