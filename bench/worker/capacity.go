//go:build unix

package main

import (
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/semblance/semblance/bench/internal/must"
	"github.com/semblance/semblance/bench/internal/report"
	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/store"
)

// windowsAMinute are those of docs/features.md.
var windowsAMinute = []struct {
	profile string
	windows int
}{{"audio", 20}, {"audio-copy-1", 64}, {"video", 60}, {"video-copy-1", 74}}

// capacity fills a shard with pictures until it refuses one. For recordings it stores an hour,
// in windows with the most points that the profile allows, and divides.
func capacity(w *worker, pictures []signature.Item) {
	table := report.NewTable("Profile", "A shard holds")
	c, _, err := w.Create(ctx, "full", profile.Default(profile.Image))
	must.Do(err)
	held := fill(c, batchItems, func(i int) signature.Item { return pictures[i%len(pictures)] })
	// About the largest body that a full shard takes.
	var same []signature.Item
	for it, err := range c.After(ctx, "", 3800) {
		same = append(same, must.Get(it, err))
	}
	must.Do(c.Apply(ctx, collection.Batch{Put: same}))
	must.Get(c.Search(ctx, collection.Query{Item: pictures[0], Metric: refine.EMD}))
	table.Row("`image`", fmt.Sprintf("%d,000 pictures. With its largest request, its WebAssembly memory is %s.",
		held/1000, megabytes(w.gauge("memory_bytes", "full"))))

	fingerprintCapacity(w, table)

	for _, kind := range windowsAMinute {
		p := must.Get(profile.Named(kind.profile))
		c, _, err := w.Create(ctx, kind.profile, p)
		must.Do(err)
		must.Do(c.Apply(ctx, collection.Batch{Put: []signature.Item{hour(p, 60*kind.windows)}}))
		hours := w.gauge("capacity_bytes", "") / w.gauge("bytes", kind.profile)
		table.Row("`"+kind.profile+"`", fmt.Sprint(hours, " hours"))
	}
	must.Do(table.Publish(*page, "capacity"))
}

// fill stores items in smaller and smaller batches until the shard refuses them, and returns how many it holds.
func fill(c store.Collection, size int, item func(i int) signature.Item) (held int) {
	for size >= 100 {
		var b collection.Batch
		for i := held; i < held+size; i++ {
			// As the command line indexes a file.
			it := item(i)
			it.ID = fmt.Sprintf("photos/2026/IMG_%06d.jpg", i)
			it.Meta = nil
			it.Source = signature.Source{Origin: fmt.Sprintf("%024x %024x", i, i)}
			b.Put = append(b.Put, it)
		}
		err := c.Apply(ctx, b)
		if errors.Is(err, store.ErrFull) {
			size /= 2
			continue
		}
		must.Do(err)
		held += size
	}
	return held
}

func hour(p profile.Profile, windows int) (it signature.Item) {
	it.ID, it.Profile = "hour", p.Name
	random := rand.New(rand.NewPCG(1, 0))
	for i := range windows {
		s := signature.Signature{Dims: p.Dims(), Weights: make([]float32, p.K)}
		for range p.K * s.Dims {
			s.Points = append(s.Points, float32(random.IntN(256)))
		}
		for unit := range profile.Total {
			s.Weights[unit%p.K]++
		}
		packed := must.Get(signature.Pack(s))
		it.Windows = append(it.Windows, signature.Window{Signature: packed, Start: float64(i), End: float64(i + 1)})
	}
	return it
}
