// Command load has many clients mix searches and writes on one collection: in process, over
// HTTP with binary bodies, and over HTTP with JSON. The three take turns, so that each
// meets the same collection and the same machine.
//
//	go run ./bench/load -items 100000 -duration 5m PHOTOS_OR_SIGNATURES
//
// The input is a folder of JPEG photos, which are cropped at random, or a file of items
// of a built-in profile, as JSON Lines or binary.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"runtime"
	"runtime/pprof"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/edge/store/bolt"
)

var (
	items      = flag.Int("items", 100_000, "the size of the collection")
	duration   = flag.Duration("duration", 5*time.Minute, "how long to run, over all three ways")
	clients    = flag.Int("clients", 64, "concurrent clients")
	writeEvery = flag.Int("write-every", 20, "one request in so many replaces an item")
	rounds     = flag.Int("rounds", 10, "how many turns each way has")
	cpuProfile = flag.String("cpuprofile", "", "write a CPU profile of the turns to this file")
)

func main() {
	if flag.Parse(); flag.NArg() != 1 || min(*items, *clients, *rounds) < 1 || *writeEvery < 2 {
		log.Fatal("usage: load [flags] PHOTOS_OR_SIGNATURES")
	}
	if err := run(context.Background(), flag.Arg(0)); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, input string) error {
	stored, queries, err := readInput(input, *items)
	if err != nil {
		return err
	}
	p, err := profile.Of(stored[0].Profile)
	if err != nil {
		return err
	}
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
	c, _, err := db.Create(ctx, collectionName, p)
	for batch := range slices.Chunk(stored, 10_000) {
		if err == nil {
			err = c.Apply(ctx, collection.Batch{Put: batch})
		}
	}
	if err != nil {
		return err
	}
	db.Settle(ctx)
	server, err := startServer(db, dir)
	if err != nil {
		return err
	}
	defer server.Close()
	ways := []*way{
		{name: "in process", connect: inProcess(ctx, c, stored, queries)},
		{name: "HTTP, binary", connect: server.overHTTP(stored, queries, true)},
		{name: "HTTP, JSON", connect: server.overHTTP(stored, queries, false)},
	}
	if *cpuProfile != "" {
		file, err := os.Create(*cpuProfile)
		if err != nil {
			return err
		}
		defer file.Close()
		if err := pprof.StartCPUProfile(file); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	fmt.Printf("%d items of %s, %d queries, %d clients, %d cores\nlive heap after each round, MB:", len(stored), p.Name, len(queries), *clients, runtime.GOMAXPROCS(0))
	for range *rounds {
		for _, w := range ways {
			w.turn(*duration / time.Duration(*rounds*len(ways)))
		}
		var memory runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&memory)
		fmt.Printf(" %d", memory.HeapAlloc>>20)
	}
	fmt.Printf("\n%-14s %10s %8s %10s %7s\n", "", "searches/s", "share", "writes/s", "errors")
	for _, w := range ways {
		fmt.Printf("%-14s %10.0f %7.0f%% %10.0f %7d\n", w.name, w.rate(), 100*w.rate()/ways[0].rate(), float64(w.writes.Load())/w.took.Seconds(), w.errors.Load())
		err = errors.Join(err, w.firstError)
	}
	if n, _ := c.Len(ctx); n != len(stored) {
		err = cmp.Or(err, fmt.Errorf("%d items are left of %d", n, len(stored)))
	}
	return err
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

func (w *way) turn(length time.Duration) {
	var group sync.WaitGroup
	began := time.Now()
	for range *clients {
		group.Go(func() {
			c := w.connect()
			defer c.close()
			for time.Since(began) < length {
				do, count := c.search, &w.searches
				if w.requests.Add(1)%int64(*writeEvery) == 0 {
					do, count = c.write, &w.writes
				}
				if err := do(int(count.Add(1))); err != nil && w.errors.Add(1) == 1 {
					w.firstError = fmt.Errorf("%s: %w", w.name, err)
				}
			}
		})
	}
	group.Wait()
	w.took += time.Since(began)
}
