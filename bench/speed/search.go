package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"time"

	"github.com/semblance/semblance/bench/internal/crops"
	"github.com/semblance/semblance/bench/internal/must"
	"github.com/semblance/semblance/bench/internal/report"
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

// searches times queries on a collection as it grows.
type searches struct {
	*bench
	store.Collection
	queries   []signature.Item
	sqfd, emd *report.Table
	series    map[string][]float64
}

func (b *bench) search() error {
	ctx, p := context.Background(), profile.Default(profile.Image)
	items, queries, err := crops.Load(b.Cache, b.Photos, b.Items)
	if err != nil {
		return err
	}
	dir := filepath.Join(b.Cache, "store")
	defer os.RemoveAll(dir)
	db := must.Get(bolt.Open(dir, bolt.Write))
	s := searches{bench: b, queries: queries, series: map[string][]float64{}}
	s.sqfd = report.NewTable("Items", "Median", "p99", "Distances", "Our scan", "FAISS, flat", "Pivot table", "Its distances")
	s.emd = report.NewTable("Items", "Median", "p99", "Solved", "Scan with POT", "`candidates` 200", "Its recall")
	if s.Collection, _, err = db.Create(ctx, "image", p); err != nil {
		return err
	}
	var sizes []int
	var loading time.Duration
	for size, done := 1000, 0; size <= b.Items; size, done = 10*size, size {
		began := time.Now()
		for chunk := range slices.Chunk(items[done:size], batchSize) {
			var batch collection.Batch
			for _, it := range chunk {
				batch.Put = append(batch.Put, it)
			}
			if err := s.Apply(ctx, batch); err != nil {
				return err
			}
		}
		db.Settle(ctx)
		loading, sizes = loading+time.Since(began), append(sizes, size)
		runtime.GC()
		if err := errors.Join(s.bySQFD(items[:size]), s.byEMD(items[:size])); err != nil {
			return err
		}
	}
	err = errors.Join(db.Close(), s.sqfd.Publish(b.Page, "search"), s.emd.Publish(b.Page, "search-emd"), b.plot("search", "items", sizes, s.series))
	if err != nil {
		return err
	}
	return b.restart(dir, sizes[len(sizes)-1], loading, s.queries)
}

// run returns the seconds, distances computed and results of the first n queries.
func (s searches) run(n int, q collection.Query) (seconds, distances []float64, results [][]refine.Result) {
	for _, q.Item = range s.queries[:n] {
		began := time.Now()
		answer := must.Get(s.Search(context.Background(), q))
		seconds, distances = append(seconds, time.Since(began).Seconds()), append(distances, float64(answer.Distances))
		results = append(results, answer.Results)
	}
	return seconds, distances, results
}

// scan returns the median seconds of a scan, having checked that it gives the same results.
func (s searches) scan(n int, metric refine.Metric, indexed [][]refine.Result) (float64, error) {
	seconds, _, scanned := s.run(n, collection.Query{Metric: metric, Scan: true})
	if !reflect.DeepEqual(scanned, indexed[:n]) {
		return 0, fmt.Errorf("by %s, the index and the scan disagree", metric)
	}
	return report.Quantile(seconds, 0.5), nil
}

func (s searches) bySQFD(items []signature.Item) error {
	seconds, distances, results := s.run(crops.Queries, collection.Query{})
	median := report.Quantile(seconds, 0.5)
	scan, err := s.scan(min(crops.Queries, max(10, 5_000_000/len(items))), refine.SQFD, results)
	var faiss float64
	if err := errors.Join(err, s.peer("flat", map[string]any{"count": len(items)}, &faiss)); err != nil {
		return err
	}
	for name, value := range map[string]float64{"Semblance": median, "Semblance, scanning": scan, "FAISS IndexFlatL2": faiss} {
		s.series[name] = append(s.series[name], value)
	}
	pivotCells := []any{"", ""}
	if len(items) <= largestForAll {
		pivots := newPivotTable(s.Profile(), items)
		var took, counts []float64
		for _, q := range s.queries[:41] {
			began := time.Now()
			counts = append(counts, float64(pivots.search(q)))
			took = append(took, time.Since(began).Seconds())
		}
		s.series["Pivot table"] = append(s.series["Pivot table"], report.Quantile(took, 0.5))
		pivotCells = []any{versus(report.Quantile(took, 0.5), median), report.Digits(report.Quantile(counts, 0.5))}
	}
	s.sqfd.Row(append([]any{len(items), report.Duration(median), report.Duration(report.Quantile(seconds, 0.99)), report.Digits(report.Quantile(distances, 0.5)), versus(scan, median), versus(faiss, median)}, pivotCells...)...)
	return nil
}

func versus(theirs, ours float64) string {
	return report.Duration(theirs) + ", " + report.Ratio(theirs, ours)
}

func (s searches) byEMD(items []signature.Item) error {
	if len(items) > largestForAll {
		return nil
	}
	seconds, solved, exact := s.run(crops.Queries, collection.Query{Metric: refine.EMD})
	quick, _, approximate := s.run(crops.Queries, collection.Query{Metric: refine.EMD, Candidates: 200})
	var found, wanted float64
	var sample []signature.Signature
	for i, results := range exact {
		for _, r := range results {
			if wanted++; slices.ContainsFunc(approximate[i], func(a refine.Result) bool { return a.ID == r.ID }) {
				found++
			}
		}
		sample = append(sample, s.queries[i].Windows[0].Signature.Unpack(""), items[i*len(items)/len(exact)].Windows[0].Signature.Unpack(""))
	}
	_, scanErr := s.scan(10, refine.EMD, exact)
	_, pot, err := s.timeEMD(sample, s.Profile().EMDGround)
	median := report.Quantile(seconds, 0.5)
	s.emd.Row(len(items), report.Duration(median), report.Duration(report.Quantile(seconds, 0.99)), report.Digits(report.Quantile(solved, 0.5)),
		versus(pot*float64(len(items)), median), report.Duration(report.Quantile(quick, 0.5)), fmt.Sprintf("%.3f", found/wanted))
	return errors.Join(scanErr, err)
}
