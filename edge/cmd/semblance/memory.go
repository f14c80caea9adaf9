package main

import (
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// headroom is the garbage that may pile up between collections, unless that is under a
// sixteenth of the heap. Go's default lets it grow as large as the collections themselves.
const headroom = 128 << 20

func init() {
	if os.Getenv("GOGC") == "" {
		go followHeap()
	}
}

// followHeap waits before its first look, which spares the loading of a store many collections.
func followHeap() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	for range time.Tick(5 * time.Second) {
		metrics.Read(live)
		debug.SetGCPercent(int(min(max(100*headroom/(live[0].Value.Uint64()+1), 6), 100)))
	}
}
