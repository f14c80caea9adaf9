//go:build unix

package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"time"

	"github.com/semblance/semblance/bench/internal/must"
	"github.com/semblance/semblance/bench/internal/report"
	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/extract"
	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
)

type scaleCommand struct {
	Hours     []int `default:"10,100,1000" help:"The sizes of the library, from the smallest. 1,000 hours need 10 GB."`
	Strangers int   `default:"1000" help:"Unrelated clips, from whose marks the library is filled."`
	Queries   int   `default:"20"`
}

const (
	// A filler is fillerPieces whole strangers, end to end. Whole ones keep the runs of marks that agree
	// with a query by chance, as single marks would not.
	fillerPieces, pieceSeconds = 100, 3
	pieceTicks                 = pieceSeconds * fingerprint.TicksPerSecond
)

func (c scaleCommand) Run(o *options) error {
	random := rand.New(rand.NewPCG(1, 0))
	photos := shuffledPhotos(o.Photos, c.Queries+c.Strangers, random)
	side := copyProfile.LongestSide()
	library := collect(copyProfile)
	var queries []signature.Item
	for _, photo := range photos[:c.Queries] {
		source := pan(photo, 20, side, random)
		must.Do(library.Put(source.item(copyProfile)))
		// Ten seconds that begin between two key frames.
		source.frames = source.frames[13:][:10*extract.VideoFrameRate]
		queries = append(queries, source.item(copyProfile))
	}
	var pieces [][]fingerprint.Mark
	for _, photo := range photos[c.Queries:][:c.Strangers] {
		it := pan(photo, pieceSeconds, side, random).item(copyProfile)
		pieces = append(pieces, must.Get(it.Fingerprint.Stored()).Marks())
	}

	t := report.NewTable("Hours", "Processor time of a query", "Against the first", "Found", "False copies")
	var fillers int
	var first time.Duration
	for _, hours := range c.Hours {
		for ; fillers*fillerPieces*pieceSeconds < hours*3600; fillers++ {
			must.Do(library.Put(filler(fmt.Sprint(fillers), pieces, random)))
		}
		must.Do(library.Maintain(context.Background()))
		runtime.GC()
		var found, wrong int
		before := report.ProcessorTime()
		for _, query := range queries {
			results := search(library, collection.Query{Item: query, N: 10, Radius: &copyProfile.CopyDistance})
			others := slices.DeleteFunc(slices.Clone(results), func(r refine.Result) bool { return r.ID == query.ID })
			found += len(results) - len(others)
			wrong += len(others)
		}
		each := (report.ProcessorTime() - before) / time.Duration(len(queries))
		if first == 0 {
			first = each
		}
		t.Row(hours, report.Duration(each.Seconds()), fmt.Sprintf("%.1f×", each.Seconds()/first.Seconds()),
			fmt.Sprintf("%d/%d", found, len(queries)), wrong)
	}
	return t.Publish(o.Page, "scale")
}

func filler(id string, pieces [][]fingerprint.Mark, random *rand.Rand) signature.Item {
	var marks []fingerprint.Mark
	for i := range uint32(fillerPieces) {
		for _, mark := range pieces[random.IntN(len(pieces))] {
			mark.Time += i * pieceTicks
			marks = append(marks, mark)
		}
	}
	header := fingerprint.Header{
		Kind: fingerprint.Video, Form: fingerprint.Stored, Width: 16, Height: 9, Ticks: fillerPieces * pieceTicks,
	}
	return signature.Item{ID: id, Profile: copyProfile.Name, Fingerprint: must.Get(fingerprint.New(header, marks))}
}
