//go:build unix

// Command postgres measures the PostgreSQL store on instances of its own, and prints Markdown.
// It keeps what it has loaded, so a second run takes minutes.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/semblance/semblance/bench/internal/crops"
	"github.com/semblance/semblance/bench/internal/must"
	"github.com/semblance/semblance/bench/internal/report"
	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/store/postgres"
	"github.com/semblance/semblance/internal/pgtest"
)

type bench struct {
	Photos   string `required:"" help:"A folder of JPEG photos."`
	Cache    string `default:".cache/bench" help:"Where the items' signatures are kept."`
	Data     string `default:"${data}" help:"Where the databases are kept. For root, others must reach it too."`
	Items    int    `default:"1000000" help:"The size of the larger collection."`
	Page     string `default:"docs/measurements/postgres.md" help:"The page whose tables are rewritten."`
	LoadOnly bool   `help:"Load and index what later runs reuse, and time nothing."`

	ctx     context.Context
	queries []signature.Item
}

const (
	smaller = 100_000
	shards  = 3
)

func main() {
	var b bench
	kong.Parse(&b, kong.Vars{"data": filepath.Join(os.TempDir(), "semblance-bench-postgres")})
	// An interruption ends in a panic, which stops the instances.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	b.ctx = ctx
	_, queries, err := crops.Load(b.Cache, b.Photos, crops.Queries)
	b.queries = must.Get(queries, err)
	must.Do(os.MkdirAll(b.Data, 0o755))
	in := b.start("main", "shared_buffers=4GB", "maintenance_work_mem=2GB")
	defer in.Stop()
	var shardURLs []string
	for i := range shards {
		shard := b.start(fmt.Sprint("shard", i), "shared_buffers=512MB")
		defer shard.Stop()
		shardURLs = append(shardURLs, shard.URL("postgres"))
	}
	must.Do(postgres.Shard(ctx, in.URL("postgres"), shardURLs))
	sharded := b.keep(in, "postgres", smaller, false)
	kept := []loaded{b.keep(in, fmt.Sprint("items", smaller), smaller, true)}
	if b.Items != smaller {
		kept = append(kept, b.keep(in, fmt.Sprint("items", b.Items), b.Items, true))
	}
	if !b.LoadOnly {
		b.searches(kept, sharded)
		b.publish("size", kept[len(kept)-1].sizes())
		b.publish("writes", b.writes(in))
	}
}

func (b *bench) start(name string, settings ...string) *pgtest.Instance {
	settings = append(settings, "max_wal_size=4GB", "random_page_cost=1.1")
	return must.Get(pgtest.Start(filepath.Join(b.Data, name), settings...))
}

func (b *bench) publish(name string, t *report.Table) { must.Do(t.Publish(b.Page, name)) }

func (b *bench) searches(kept []loaded, sharded loaded) {
	t := report.NewTable("Items", "Search", "Median", "p99", "Distances", "Recall at 10")
	for i, l := range kept {
		l.prewarm()
		exact := b.row(t, l, "Exact", collection.Query{}, nil)
		if i == 0 {
			for _, share := range []string{"tenth", "thousandth"} {
				b.row(t, l, "Exact, filtered to a "+share, collection.Query{Filter: collection.Filter{share: {3}}}, nil)
			}
			b.row(t, l, "Exact, by EMD", collection.Query{Metric: refine.EMD}, nil)
			b.row(t, sharded, "Exact, on three shards", collection.Query{}, exact)
		}
		l.answerByGraph(true)
		b.row(t, l, "HNSW", collection.Query{}, exact)
		l.answerByGraph(false)
	}
	b.publish("search", t)
}
