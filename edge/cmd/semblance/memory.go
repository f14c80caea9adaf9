package main

import (
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// headroom is the garbage that may pile up before it is collected, unless that is under a sixteenth
// of the heap. Go's default lets it grow as large as the heap itself.
const headroom = 128 << 20

func init() {
	if os.Getenv("GOGC") == "" {
		go followHeap()
	}
}

// followHeap waits before its first look, so that the collector seldom runs while a store is loaded.
func followHeap() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	for range time.Tick(5 * time.Second) {
		metrics.Read(live)
		percent := 100 * headroom / (live[0].Value.Uint64() + 1)
		debug.SetGCPercent(int(min(max(percent, 6), 100)))
	}
}
