//go:build js

// Worker is Semblance's API on Cloudflare Workers. docs/workers.md describes it.
//
// src/index.ts starts this program in one of three roles. A collection's is the one
// long-lived instance of a Durable Object. The catalog's lists the collections. The door's
// is in the Worker itself, and answers what needs no object, such as a request with no token.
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

func main() {
	slog.SetDefault(slog.New(slog.NewJSONHandler(os.Stderr, nil)))
	s := readSettings([]byte(js.Global().Get("settings").String()))
	options := api.Options{Tokens: s.tokens, Origins: s.origins, Limits: api.Limits{Rate: s.rate, Requests: mostRequests, Values: mostValues}}
	h := host{js.Global().Get("host")}
	directory := durable.Directory{Peers: h}
	switch js.Global().Get("role").String() {
	case "door":
		// Cloudflare logs each request that it refuses, and some are only asked here on their way to an object.
		options.Catalog, options.Log = nothing{}, slog.New(slog.DiscardHandler)
		adapter.Serve(api.New(options))
	case "catalog":
		options.Catalog, options.Metrics = directory, gauges{directory, s.capacity}
		adapter.Serve(newRoom(func() int { return 0 }).guard(api.New(options)))
	default:
		object := &durable.Object{Directory: directory, Storage: h, Capacity: s.capacity, Shards: s.shards}
		options.Catalog = object
		public := api.New(options)
		adapter.Serve(newRoom(object.Footprint).guard(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/internal" {
				object.ServeHTTP(w, r)
			} else {
				public.ServeHTTP(w, r)
			}
		})))
	}
}

// nothing is a catalog with no collections.
type nothing struct{ durable.Directory }

func (nothing) Names(context.Context) ([]string, error) { return nil, nil }

func (nothing) Open(_ context.Context, name string) (store.Collection, error) {
	return nil, store.NotFound(name)
}

func (nothing) Drop(_ context.Context, name string) error { return store.NotFound(name) }
