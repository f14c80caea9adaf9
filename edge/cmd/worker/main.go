//go:build js

// Worker is Semblance's API on Cloudflare Workers. docs/workers.md describes it.
//
// src/program.ts starts this program in one of three roles:
//
//   - "collection" is the one long-lived instance of a Durable Object that holds a collection or a shard.
//   - "catalog" lists the collections.
//   - "refusal" runs in the Worker itself, and answers what needs no object, such as a request with no token.
package main

import (
	"context"
	"log/slog"
	"net/http"
	"os"
	"syscall/js"

	"github.com/semblance/semblance/edge/adapter"
	"github.com/semblance/semblance/edge/api"
	"github.com/semblance/semblance/edge/store"
	"github.com/semblance/semblance/edge/store/durable"
)

// shardPath is how a collection's object reaches its shards. src/index.ts never passes it on.
const shardPath = "/internal"

func main() {
	slog.SetDefault(slog.New(slog.NewJSONHandler(os.Stderr, nil)))
	s := readSettings([]byte(js.Global().Get("settings").String()))
	limits := api.Limits{Rate: s.rate, Requests: mostRequests, Values: mostValues}
	options := api.Options{Tokens: s.tokens, Origins: s.origins, Limits: limits}
	h := host{js.Global().Get("host")}
	directory := durable.Directory{Peers: h}
	switch js.Global().Get("role").String() {
	case "refusal":
		// Cloudflare logs each request that it refuses, and some are only asked here on their way to an object.
		options.Catalog = emptyCatalog{}
		options.Log = slog.New(slog.DiscardHandler)
		adapter.Serve(api.New(options))
	case "catalog":
		options.Catalog = directory
		options.Metrics = gauges{directory, s.capacity}
		adapter.Serve(newMemoryBudget(func() int { return 0 }).guard(api.New(options)))
	default:
		object := &durable.Object{Directory: directory, Storage: h, Capacity: s.capacity, Shards: s.shards}
		options.Catalog = object
		public := api.New(options)
		routes := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == shardPath {
				object.ServeHTTP(w, r)
			} else {
				public.ServeHTTP(w, r)
			}
		})
		adapter.Serve(newMemoryBudget(object.Footprint).guard(routes))
	}
}

// emptyCatalog is a catalog with no collections.
type emptyCatalog struct{ durable.Directory }

func (emptyCatalog) Names(context.Context) ([]string, error) { return nil, nil }

func (emptyCatalog) Open(_ context.Context, name string) (store.Collection, error) {
	return nil, store.NotFound(name)
}

func (emptyCatalog) Drop(_ context.Context, name string) error { return store.NotFound(name) }
