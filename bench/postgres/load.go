//go:build unix

package main

import (
	"fmt"
	"log"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/semblance/semblance/bench/internal/crops"
	"github.com/semblance/semblance/bench/internal/must"
	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/store"
	"github.com/semblance/semblance/edge/store/postgres"
	"github.com/semblance/semblance/edge/wire"
	"github.com/semblance/semblance/internal/pgtest"
)

const (
	name      = "image"
	batchSize = 5000
)

// loaded is a collection that is kept between runs. It is open to read, so nothing maintains it.
type loaded struct {
	store.Collection
	in       *pgtest.Instance
	database string
	items    int
}

func (b *bench) open(in *pgtest.Instance, database string, access postgres.Access) *postgres.Store {
	if in.Exec(database, "SELECT") != nil {
		must.Do(in.Exec("postgres", "CREATE DATABASE "+database))
	}
	return must.Get(postgres.Open(b.ctx, in.URL(database), access))
}

func (b *bench) create(db *postgres.Store) store.Collection {
	c, _, err := db.Create(b.ctx, name, profile.Default(profile.Image))
	return must.Get(c, err)
}

// items have two fields to filter by.
func (b *bench) items(n int) (items []signature.Item) {
	all, _, err := crops.Load(b.Cache, b.Photos, n)
	for i, it := range must.Get(all, err) {
		it.Meta = fmt.Appendf(nil, `{"tenth":%d,"thousandth":%d}`, i%10, i%1000)
		items = append(items, must.Get(wire.Clean(it)))
	}
	return items
}

// load sends batches two at a time, and waits for the index.
func (b *bench) load(db *postgres.Store, c store.Collection, items []signature.Item) {
	var group errgroup.Group
	group.SetLimit(2)
	for batch := range slices.Chunk(items, batchSize) {
		group.Go(func() error { return c.Apply(b.ctx, collection.Batch{Put: batch}) })
	}
	must.Do(group.Wait())
	db.Settle(b.ctx)
}

// keep loads a database and builds its graph, unless an earlier run has.
func (b *bench) keep(in *pgtest.Instance, database string, n int, graph bool) loaded {
	reader := b.open(in, database, postgres.Read)
	l := loaded{b.create(reader), in, database, n}
	if must.Get(l.Len(b.ctx)) < n {
		log.Printf("loading %d items", n)
		db := b.open(in, database, postgres.Write)
		b.load(db, b.create(db), b.items(n))
		must.Do(db.Close())
		must.Do(in.Exec(database, "VACUUM ANALYZE"))
	}
	log.Printf("indexing %d items", n)
	must.Do(reader.UseHNSW(b.ctx, name, graph))
	l.answerByGraph(false)
	return l
}

// answerByGraph turns the graph on or off without the work of building it again.
func (l loaded) answerByGraph(on bool) {
	must.Do(l.in.Exec(l.database, fmt.Sprint("UPDATE semblance.collections SET hnsw = ", on)))
}

func (l loaded) prewarm() {
	must.Do(l.in.Exec(l.database, `CREATE EXTENSION IF NOT EXISTS pg_prewarm;
		SELECT pg_prewarm(oid) FROM pg_class
		WHERE relnamespace = 'semblance'::regnamespace AND relkind IN ('r', 'i')`))
}
