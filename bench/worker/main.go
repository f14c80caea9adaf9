//go:build unix

// Worker measures the Worker on local workerd, beside the native server, and prints Markdown.
// `make bench-edge` builds what it needs. docs/measurements/workers.md gives the method.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"strings"

	"github.com/semblance/semblance/bench/internal/crops"
	"github.com/semblance/semblance/bench/internal/must"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/wire"
)

var (
	photos   = flag.String("photos", "", "a folder of JPEG photos")
	count    = flag.Int("items", 50_000, "the size of the collection")
	cache    = flag.String("cache", ".cache/bench", "where to keep the items")
	binary   = flag.String("binary", "bin/semblance", "the native server")
	page     = flag.String("page", "docs/measurements/workers.md", "the page whose tables are brought up to date")
	sections = flag.String("sections", "speed,capacity", "what to measure")
	ctx      = context.Background()
)

// batchItems is the size of the command line's batches.
const batchItems = 2000

func main() {
	flag.Parse()
	stored, queries, err := crops.Load(*cache, *photos, *count)
	must.Do(err)
	items := make([]signature.Item, len(stored))
	for i, it := range stored {
		it.Meta = fmt.Appendf(nil, `{"shop":%d}`, i%10)
		items[i] = must.Get(wire.Clean(it))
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
