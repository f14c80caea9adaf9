package main

import (
	"fmt"
	"image"
	"runtime"
	"slices"

	"golang.org/x/image/draw"

	"github.com/semblance/semblance/bench/internal/must"
	"github.com/semblance/semblance/bench/internal/report"
	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/media"
	"github.com/semblance/semblance/internal/sigtest"
)

// processorSeconds is the processor time that a call takes, on all cores together.
func processorSeconds(do func()) float64 {
	before := report.ProcessorTime()
	do()
	return (report.ProcessorTime() - before).Seconds()
}

func heapBytes() float64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

func resized(img *image.NRGBA, size image.Point) *image.NRGBA {
	out := image.NewNRGBA(image.Rectangle{Max: size})
	draw.ApproxBiLinear.Scale(out, out.Rect, img, img.Rect, draw.Src, nil)
	return out
}

type extractCommand struct {
	Sets []string `required:"" type:"existingdir" help:"Photos of about 400×300 pixels."`
}

func (cmd extractCommand) Run(o *options) error {
	paths := spread(list(cmd.Sets...), 40)
	var e media.Extractor
	t := report.NewTable("Pixels", "To a fingerprint", "OpenCV's SIFT", "Ratio")
	for _, size := range []image.Point{{160, 120}, {256, 192}, {400, 300}, {768, 576}} {
		var ours, theirs float64
		for _, path := range paths {
			img := resized(must.Get(e.ReadPicture(path)), size)
			ours += processorSeconds(func() { must.Get(e.Picture(img, imageCopy)) }) / float64(len(paths))
		}
		o.peer("sift_seconds", map[string]any{"paths": paths, "width": size.X, "height": size.Y}, &theirs)
		t.Row(fmt.Sprint(size.X, "×", size.Y), report.Duration(ours), report.Duration(theirs),
			report.Ratio(theirs, ours))
	}
	return t.Publish(o.Page, "copies-extract")
}

type millionCommand struct {
	Sets  []string `required:"" type:"existingdir" help:"Other photos, which are the queries."`
	Items int      `default:"1000000"`
}

// recombined returns an item with a full number of marks, each drawn from the pool.
func recombined(number int, pool []fingerprint.Mark) signature.Item {
	r := sigtest.Rand(uint64(number))
	marks := make([]fingerprint.Mark, fingerprint.MaxStoredPictureMarks)
	for i := range marks {
		marks[i] = pool[r.IntN(len(pool))]
	}
	h := fingerprint.Header{Kind: fingerprint.Picture, Form: fingerprint.Stored, Width: 4, Height: 3}
	return signature.Item{ID: fmt.Sprint("item-", number), Profile: imageCopy.Name,
		Fingerprint: must.Get(fingerprint.New(h, marks))}
}

func (cmd millionCommand) Run(o *options) error {
	var pool []fingerprint.Mark
	for _, it := range read(list(o.Photos)) {
		pool = append(pool, must.Get(it.Fingerprint.Stored()).Marks()...)
	}
	const queries = 100
	items := read(spread(list(cmd.Sets...), 2*queries))
	before := heapBytes()
	c := must.Get(collection.New(imageCopy, nil))
	must.Do(c.Put(items[:queries]...))
	for first := queries; first < cmd.Items; first += 1000 {
		batch := make([]signature.Item, min(1000, cmd.Items-first))
		for i := range batch {
			batch[i] = recombined(first+i, pool)
		}
		must.Do(c.Put(batch...))
	}
	must.Do(c.Maintain(background))
	perItem := (heapBytes() - before) / float64(c.Len())
	runtime.KeepAlive(pool)

	t := report.NewTable("Items", "Bytes an item", "Query", "Matched", "Median", "99th percentile")
	for i, some := range slices.Collect(slices.Chunk(items, queries)) {
		var seconds []float64
		matched := 0
		for _, it := range some {
			query := private(it)
			seconds = append(seconds, processorSeconds(func() { matched += count(matches(c, query)) }))
		}
		t.Row(c.Len(), report.Digits(perItem), []string{"Stored", "Not stored"}[i],
			fmt.Sprint(matched, " of ", len(some)),
			report.Duration(report.Median(seconds)), report.Duration(report.Quantile(seconds, 0.99)))
	}
	return t.Publish(o.Page, "copies-million")
}
