//go:build js

package main

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/edge/store/durable"
)

// gauges is an [api.Metrics] of how full each shard is. Cloudflare counts the requests.
type gauges struct {
	directory durable.Directory
	capacity  int
}

func (gauges) Observe(string, int, time.Duration) {}

func (g gauges) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var items, bytes, memory strings.Builder
	names, err := g.directory.Names(r.Context())
	for _, name := range names {
		shards, failure := g.directory.Usage(r.Context(), name)
		if !errors.Is(failure, collection.ErrNotFound) {
			err = errors.Join(err, failure)
		}
		for i, u := range shards {
			labels := fmt.Sprintf(`{collection="%s",shard="%d"}`, name, i) // no name needs escaping
			fmt.Fprintf(&items, "semblance_items%s %d\n", labels, u.Items)
			fmt.Fprintf(&bytes, "semblance_shard_bytes%s %d\n", labels, u.Bytes)
			fmt.Fprintf(&memory, "semblance_shard_memory_bytes%s %d\n", labels, u.Memory)
		}
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	fmt.Fprintf(w, "%s%s%ssemblance_shard_capacity_bytes %d\n", &items, &bytes, &memory, g.capacity)
}
