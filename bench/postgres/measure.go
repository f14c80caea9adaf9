//go:build unix

package main

import (
	"fmt"
	"slices"

	"github.com/semblance/semblance/bench/internal/must"
	"github.com/semblance/semblance/bench/internal/report"
	"github.com/semblance/semblance/bench/internal/searches"
	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/edge/store/postgres"
	"github.com/semblance/semblance/internal/pgtest"
)

const warmUps = 5

// row times the queries one at a time. With no true results to score them by, it holds the first to a scan's.
func (b *bench) row(t *report.Table, l loaded, label string, q collection.Query, truth *searches.Run) *searches.Run {
	searches.Time(b.ctx, l, q, b.queries[len(b.queries)-warmUps:])
	run := searches.Time(b.ctx, l, q, b.queries)
	recall := ""
	if truth != nil {
		recall = fmt.Sprintf("%.4f", run.Recall(*truth))
	} else {
		q.Scan = true
		if scan := searches.Time(b.ctx, l, q, b.queries[:1]); run.Recall(scan) != 1 {
			panic(label + ": the index and the scan disagree")
		}
	}
	t.Row(slices.Concat([]any{l.items, label}, run.Cells(), []any{recall})...)
	return &run
}

// writes times a collection from its first item to its removal.
func (b *bench) writes(in *pgtest.Instance) *report.Table {
	must.Do(in.Exec("postgres", "DROP DATABASE IF EXISTS fresh"))
	db := b.open(in, "fresh", postgres.Write)
	defer db.Close()
	c, items := b.create(db), b.items(smaller)
	t := report.NewTable("Work", "Items", "Time", "Items a second")
	timed := func(label string, count int, do func()) {
		took := report.Seconds(do)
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
		query := fmt.Sprintf(`SELECT pg_table_size('semblance.%[1]s'), pg_indexes_size('semblance.%[1]s'),
			coalesce(sum(pg_relation_size(indexrelid)), 0)::bigint
			FROM pg_stat_user_indexes WHERE relname = '%[1]s' AND indexrelname LIKE 'hnsw%%'`, table)
		must.Do(l.in.Scan(l.database, query, &rows, &indexes, &graph))
		t.Row("`"+table+"`", rows/l.items, (indexes-graph)/l.items, graph/l.items)
	}
	return t
}
