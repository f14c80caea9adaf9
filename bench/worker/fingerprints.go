//go:build unix

package main

import (
	"fmt"
	"math/rand/v2"

	"github.com/semblance/semblance/bench/internal/must"
	"github.com/semblance/semblance/bench/internal/report"
	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
)

// fingerprintCapacity fills a shard with pictures that have the most marks. For recordings it
// stores an hour at the profile's highest rate of marks, and divides.
func fingerprintCapacity(w *worker, table *report.Table) {
	p := must.Get(profile.Named("image-copy"))
	c, _, err := w.Create(ctx, "image-copy", p)
	must.Do(err)
	picture := func(i int) signature.Item {
		header := fingerprint.Header{Kind: fingerprint.Picture, Width: 400, Height: 300}
		return randomMarks(p, header, fingerprint.MaxStoredPictureMarks, uint64(i))
	}
	held := fill(c, batchItems/2, picture)
	// About the largest body that a full shard takes.
	var same []signature.Item
	for it, err := range c.After(ctx, "", 1500) {
		same = append(same, must.Get(it, err))
	}
	must.Do(c.Apply(ctx, collection.Batch{Put: same}))
	if !must.Get(c.Match(ctx, picture(0))) {
		panic("a full shard did not find one of its own pictures")
	}
	table.Row("`image-copy`", fmt.Sprintf("%d,000 pictures. With its largest request, its WebAssembly memory is %s.",
		held/1000, megabytes(w.gauge("memory_bytes", "image-copy"))))

	const hourTicks = 3600 * fingerprint.TicksPerSecond
	for _, kind := range []struct {
		name           string
		header         fingerprint.Header
		marksPerSecond int
	}{
		{"audio-copy", fingerprint.Header{Kind: fingerprint.Sound, Ticks: hourTicks}, 60},
		{"video-copy", fingerprint.Header{Kind: fingerprint.Video, Ticks: hourTicks, Width: 16, Height: 9}, 82},
	} {
		p := must.Get(profile.Named(kind.name))
		c, _, err := w.Create(ctx, kind.name, p)
		must.Do(err)
		hour := randomMarks(p, kind.header, 3600*kind.marksPerSecond, 0)
		must.Do(c.Apply(ctx, collection.Batch{Put: []signature.Item{hour}}))
		hours := w.gauge("capacity_bytes", "") / w.gauge("bytes", kind.name)
		table.Row("`"+kind.name+"`", fmt.Sprint(hours, " hours"))
	}
}

func randomMarks(p profile.Profile, header fingerprint.Header, count int, seed uint64) signature.Item {
	random := rand.New(rand.NewPCG(seed, 0))
	marks := make([]fingerprint.Mark, count)
	for i := range marks {
		marks[i].Word = random.Uint32()
		marks[i].Time = uint32(i * int(header.Ticks) / count)
		if header.Kind != fingerprint.Sound {
			marks[i].X = uint16(random.IntN(fingerprint.PositionSteps))
			marks[i].Y = uint16(random.IntN(fingerprint.PositionSteps))
		}
	}
	header.Form = fingerprint.Stored
	return signature.Item{ID: "made up", Profile: p.Name, Fingerprint: must.Get(fingerprint.New(header, marks))}
}
