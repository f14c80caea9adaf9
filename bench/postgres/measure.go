//go:build unix

package main

import (
	"fmt"
	"slices"
	"time"

	"github.com/semblance/semblance/bench/internal/must"
	"github.com/semblance/semblance/bench/internal/report"
	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/edge/store/postgres"
	"github.com/semblance/semblance/internal/pgtest"
)

const warmUps = 5

// row times the queries one at a time, and returns their results. With no true results to
// score them by, it holds the first to a scan's.
func (b *bench) row(t *report.Table, l loaded, label string, q collection.Query, truth [][]refine.Result) (results [][]refine.Result) {
	var seconds, distances []float64
	for _, q.Item = range slices.Concat(b.queries[len(b.queries)-warmUps:], b.queries) {
		began := time.Now()
		answer := must.Get(l.Search(b.ctx, q))
		seconds, distances, results = append(seconds, time.Since(began).Seconds()), append(distances, float64(answer.Distances)), append(results, answer.Results)
	}
	seconds, distances, results = seconds[warmUps:], distances[warmUps:], results[warmUps:]
	recall := ""
	if q.Item, q.Scan = b.queries[0], true; truth != nil {
		recall = fmt.Sprintf("%.4f", recallOf(results, truth))
	} else if recallOf(results[:1], [][]refine.Result{must.Get(l.Search(b.ctx, q)).Results}) != 1 {
		panic(label + ": the index and the scan disagree")
	}
	t.Row(l.items, label, report.Duration(report.Quantile(seconds, 0.5)), report.Duration(report.Quantile(seconds, 0.99)), report.Digits(report.Quantile(distances, 0.5)), recall)
	return results
}

func recallOf(results, truth [][]refine.Result) float64 {
	var found, wanted float64
	for i := range truth {
		for _, r := range truth[i] {
			if wanted++; slices.ContainsFunc(results[i], func(a refine.Result) bool { return a.ID == r.ID }) {
				found++
			}
		}
	}
	return found / wanted
}

// writes times a collection from its first item to its removal.
func (b *bench) writes(in *pgtest.Instance) *report.Table {
	must.Do(in.Exec("postgres", "DROP DATABASE IF EXISTS fresh"))
	db := b.open(in, "fresh", postgres.Write)
	defer db.Close()
	c, items := b.create(db), b.items(smaller)
	t := report.NewTable("Work", "Items", "Time", "Items a second")
	timed := func(label string, count int, do func()) {
		began := time.Now()
		do()
		took := time.Since(began).Seconds()
		t.Row(label, count, report.Duration(took), report.Digits(float64(count)/took))
	}
	timed("Load, with three trainings", smaller, func() { b.load(db, c, items) })
	timed("Load again, replacing each", smaller/5, func() { b.load(db, c, items[:smaller/5]) })
	timed("Replace one at a time", 1000, func() {
		for batch := range slices.Chunk(items[:1000], 1) {
			must.Do(c.Apply(b.ctx, collection.Batch{Put: batch}))
		}
	})
	timed("Export", smaller, func() {
		for _, err := range c.Export(b.ctx) {
			must.Do(err)
		}
	})
	timed("Delete by ID", smaller/2, func() {
		for some := range slices.Chunk(items[:smaller/2], batchSize) {
			var batch collection.Batch
			for _, it := range some {
				batch.Delete = append(batch.Delete, it.ID)
			}
			must.Do(c.Apply(b.ctx, batch))
		}
	})
	timed("Drop the collection", smaller/2, func() { must.Do(db.Drop(b.ctx, name)) })
	return t
}

// sizes gives the bytes an item of each table and its indexes.
func (l loaded) sizes() *report.Table {
	t := report.NewTable("Table", "Rows", "Indexes", "HNSW")
	for _, table := range []string{"items", "windows", "bounds"} {
		var rows, indexes, graph int
		must.Do(l.in.Scan(l.database, fmt.Sprintf(`SELECT pg_table_size('semblance.%[1]s'), pg_indexes_size('semblance.%[1]s'), coalesce(sum(pg_relation_size(indexrelid)), 0)::bigint
			FROM pg_stat_user_indexes WHERE relname = '%[1]s' AND indexrelname LIKE 'hnsw%%'`, table), &rows, &indexes, &graph))
		t.Row("`"+table+"`", rows/l.items, (indexes-graph)/l.items, graph/l.items)
	}
	return t
}
