// Command load has many clients mix searches and writes on one collection: in process, over
// HTTP with binary bodies, and over HTTP with JSON. The three take turns, so that each
// meets the same collection and the same machine. It writes its table to docs/measurements/server.md.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/semblance/semblance/bench/internal/crops"
	"github.com/semblance/semblance/bench/internal/report"
	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/store/bolt"
)

var (
	items      = flag.Int("items", 100_000, "the size of the collection")
	duration   = flag.Duration("duration", 5*time.Minute, "how long to run, over all three ways")
	clients    = flag.Int("clients", 64, "concurrent clients")
	writeEvery = flag.Int("write-every", 20, "one request in so many replaces an item")
	rounds     = flag.Int("rounds", 10, "how many turns each way has")
	cache      = flag.String("cache", ".cache/bench", "where the items are kept")
	page       = flag.String("page", "docs/measurements/server.md", "the page for the table")
)

func main() {
	flag.Parse()
	if flag.NArg() != 1 || min(*items, *clients, *rounds) < 1 || *writeEvery < 2 {
		log.Fatal("usage: load [flags] PHOTOS")
	}
	if err := run(context.Background(), flag.Arg(0)); err != nil {
		log.Fatal(err)
	}
}

// numbered gives items short IDs.
func numbered(items []signature.Item) []signature.Item {
	for i := range items {
		items[i].ID = fmt.Sprint("item-", i)
	}
	return items
}

func run(ctx context.Context, photos string) error {
	all, apart, err := crops.Load(*cache, photos, *items)
	if err != nil {
		return err
	}
	stored, queries := numbered(all), numbered(apart)
	dir, err := os.MkdirTemp("", "semblance-load")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	db, err := bolt.Open(dir, bolt.Write)
	if err != nil {
		return err
	}
	defer db.Close()
	c, _, err := db.Create(ctx, collectionName, profile.Default(profile.Image))
	if err != nil {
		return err
	}
	for batch := range slices.Chunk(stored, 10_000) {
		if err := c.Apply(ctx, collection.Batch{Put: batch}); err != nil {
			return err
		}
	}
	db.Settle(ctx)
	server, err := startServer(db, dir)
	if err != nil {
		return err
	}
	defer server.Close()
	ways := []*way{
		{name: "In process", connect: inProcess(ctx, c, stored, queries)},
		{name: "HTTP, binary", connect: server.overHTTP(stored, queries, true)},
		{name: "HTTP, JSON", connect: server.overHTTP(stored, queries, false)},
	}
	heaps := takeTurns(ways)
	if n, _ := c.Len(ctx); n != len(stored) {
		return fmt.Errorf("%d items are left of %d", n, len(stored))
	}
	return publish(ways, heaps)
}

// takeTurns returns the live heap after each round, in MB.
func takeTurns(ways []*way) (heaps []uint64) {
	for range *rounds {
		for _, w := range ways {
			w.turn(*duration / time.Duration(*rounds*len(ways)))
		}
		var memory runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&memory)
		heaps = append(heaps, memory.HeapAlloc>>20)
	}
	return heaps
}

// publish writes the table, and returns the first error of each way.
func publish(ways []*way, heaps []uint64) (err error) {
	table := report.NewTable("Way", "Searches a second", "Share", "Writes a second", "Errors")
	for _, w := range ways {
		share := fmt.Sprintf("%.0f%%", 100*w.rate()/ways[0].rate())
		writeRate := float64(w.writes.Load()) / w.took.Seconds()
		table.Row(w.name, report.Digits(w.rate()), share, report.Digits(writeRate), w.errors.Load())
		err = errors.Join(err, w.firstError)
	}
	fmt.Fprintf(table, "\nOver %v with %d items, the live heap stayed between %d and %d MB.\n",
		*duration, *items, slices.Min(heaps), slices.Max(heaps))
	return errors.Join(err, table.Publish(*page, "load"))
}

// caller is one client. Its nth search and write are the same in every way.
type caller struct {
	search, write func(n int) error
	close         func()
}

type way struct {
	name                               string
	connect                            func() caller
	requests, searches, writes, errors atomic.Int64
	took                               time.Duration
	firstError                         error
}

func (w *way) rate() float64 { return float64(w.searches.Load()) / w.took.Seconds() }

// request makes the next search or write.
func (w *way) request(c caller) {
	do, count := c.search, &w.searches
	if number := w.requests.Add(1); number%int64(*writeEvery) == 0 {
		do, count = c.write, &w.writes
	}
	if err := do(int(count.Add(1))); err != nil {
		if failures := w.errors.Add(1); failures == 1 {
			w.firstError = fmt.Errorf("%s: %w", w.name, err)
		}
	}
}

func (w *way) turn(length time.Duration) {
	var group sync.WaitGroup
	began := time.Now()
	for range *clients {
		group.Go(func() {
			c := w.connect()
			defer c.close()
			for time.Since(began) < length {
				w.request(c)
			}
		})
	}
	group.Wait()
	w.took += time.Since(began)
}
