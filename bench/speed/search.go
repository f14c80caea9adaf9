package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"

	"github.com/semblance/semblance/bench/internal/crops"
	"github.com/semblance/semblance/bench/internal/must"
	"github.com/semblance/semblance/bench/internal/report"
	"github.com/semblance/semblance/bench/internal/searches"
	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/store"
	"github.com/semblance/semblance/edge/store/bolt"
)

const (
	// Above this size, the slow peers and EMD are left out.
	largestForAll = 100_000
	batchSize     = 5000
)

// growing times queries on a collection as it grows.
type growing struct {
	*bench
	store.Collection
	queries   []signature.Item
	sqfd, emd *report.Table
	series    map[string][]float64 // for the plot
}

func (b *bench) search() error {
	ctx := context.Background()
	items, queries, err := crops.Load(b.Cache, b.Photos, b.Items)
	if err != nil {
		return err
	}
	dir := filepath.Join(b.Cache, "store")
	defer os.RemoveAll(dir)
	db := must.Get(bolt.Open(dir, bolt.Write))
	c, _, err := db.Create(ctx, "image", profile.Default(profile.Image))
	if err != nil {
		return err
	}
	g := growing{bench: b, Collection: c, queries: queries, series: map[string][]float64{}}
	g.sqfd = report.NewTable(
		"Items", "Median", "p99", "Distances", "Our scan", "FAISS, flat", "Pivot table", "Its distances")
	g.emd = report.NewTable("Items", "Median", "p99", "Solved", "Scan with POT", "`candidates` 200", "Its recall")

	var sizes []int
	var loaded int
	var loadingSeconds float64
	for size := 1000; size <= b.Items; size *= 10 {
		loadingSeconds += report.Seconds(func() {
			for batch := range slices.Chunk(items[loaded:size], batchSize) {
				must.Do(c.Apply(ctx, collection.Batch{Put: batch}))
			}
			db.Settle(ctx)
		})
		loaded = size
		sizes = append(sizes, size)
		runtime.GC()
		g.bySQFD(items[:size])
		if size <= largestForAll {
			g.byEMD(items[:size])
		}
	}
	must.Do(g.byCandidates(items[:loaded]).Publish(b.Page, "search-candidates"))
	must.Do(db.Close())
	must.Do(g.sqfd.Publish(b.Page, "search"))
	must.Do(g.emd.Publish(b.Page, "search-emd"))
	must.Do(b.plot("search", "items", sizes, g.series))
	return b.restart(dir, loaded, loadingSeconds, queries)
}

// run times the first n queries.
func (g growing) run(n int, q collection.Query) searches.Run {
	return searches.Time(context.Background(), g, q, g.queries[:n])
}

// scan returns the median seconds of a scan, having checked that it gives the same results.
func (g growing) scan(n int, metric refine.Metric, indexed searches.Run) float64 {
	scanned := g.run(n, collection.Query{Metric: metric, Scan: true})
	if !reflect.DeepEqual(scanned.Results, indexed.Results[:n]) {
		panic(fmt.Sprintf("by %s, the index and the scan disagree", metric))
	}
	return scanned.Median()
}

func (g growing) bySQFD(items []signature.Item) {
	indexed := g.run(crops.Queries, collection.Query{})
	g.series["Semblance"] = append(g.series["Semblance"], indexed.Median())
	cells := append([]any{len(items)}, indexed.Cells()...)
	compare := func(name string, seconds float64) {
		g.series[name] = append(g.series[name], seconds)
		cells = append(cells, versus(seconds, indexed.Median()))
	}

	scans := min(crops.Queries, max(10, 5_000_000/len(items)))
	compare("Semblance, scanning", g.scan(scans, refine.SQFD, indexed))
	var faiss float64
	must.Do(g.peer("flat", map[string]any{"count": len(items)}, &faiss))
	compare("FAISS IndexFlatL2", faiss)
	if len(items) > largestForAll {
		g.sqfd.Row(append(cells, "", "")...)
		return
	}

	pivots := newPivotTable(g.Profile(), items)
	var seconds, distances []float64
	for _, q := range g.queries[:41] {
		var count int
		seconds = append(seconds, report.Seconds(func() { count = pivots.search(q) }))
		distances = append(distances, float64(count))
	}
	compare("Pivot table", report.Median(seconds))
	g.sqfd.Row(append(cells, report.Digits(report.Median(distances)))...)
}

func versus(theirs, ours float64) string {
	return report.Duration(theirs) + ", " + report.Ratio(theirs, ours)
}

func (g growing) byEMD(items []signature.Item) {
	exact := g.run(crops.Queries, collection.Query{Metric: refine.EMD})
	reranked := g.run(crops.Queries, collection.Query{Metric: refine.EMD, Candidates: 200})
	g.scan(max(1, 20_000/len(items)), refine.EMD, exact)

	// POT's scan is worked out from a sample of pairs.
	var pairs []signature.Signature
	for i, query := range g.queries {
		stored := items[i*len(items)/len(g.queries)]
		pairs = append(pairs, query.Windows[0].Signature.Unpack(""), stored.Windows[0].Signature.Unpack(""))
	}
	_, potPair, err := g.timeEMD(pairs, g.Profile().EMDGround)
	must.Do(err)

	cells := append([]any{len(items)}, exact.Cells()...)
	g.emd.Row(append(cells,
		versus(potPair*float64(len(items)), exact.Median()),
		report.Duration(reranked.Median()),
		fmt.Sprintf("%.3f", reranked.Recall(exact)),
	)...)
}
