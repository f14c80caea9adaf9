//go:build unix

// Command features times every feature through the command line, Go, HTTP, a Worker and PostgreSQL,
// for each kind of media, at a usual size and at ten times that.
// It writes its tables to docs/measurements/features.md.
package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/alecthomas/kong"

	"github.com/semblance/semblance/bench/internal/must"
	"github.com/semblance/semblance/bench/internal/report"
)

type bench struct {
	Photos string   `required:"" type:"existingdir" help:"JPEG photos."`
	Music  string   `required:"" type:"existingdir" help:"A folder of tracks, and nothing else."`
	Media  []string `default:"image,audio,video"`
	Scales []int    `default:"1,10"`
	Cache  string   `default:".cache/bench/features"`
	Binary string   `default:"bin/semblance"`
	Page   string   `default:"docs/measurements/features.md"`

	photos, tracks []string
}

// trial is one kind of media at one size.
type trial struct {
	*bench
	medium
	label, files, queries, scratch string
	// isUsual is true at the smaller size, which alone is timed in PostgreSQL.
	isUsual bool
}

// queryCount files are made apart from those that are stored.
const queryCount = 12

func main() {
	b := new(bench)
	kong.Parse(b)
	b.listSources()
	commands, calls := report.NewTable(commandHeadings...), report.NewTable(callHeadings...)
	copyCommands, copyCalls := report.NewTable(copyCommandHeadings...), report.NewTable(copyCallHeadings...)
	for _, m := range b.media() {
		if !slices.Contains(b.Media, m.name) {
			continue
		}
		for _, scale := range b.Scales {
			n := scale * m.usual
			t := trial{
				bench:   b,
				medium:  m,
				label:   fmt.Sprint(n, " ", m.unit),
				files:   b.folder(m, fmt.Sprint(n), 0, n),
				queries: b.folder(m, "queries", 1_000_000, queryCount),
				scratch: filepath.Join(b.Cache, "scratch"),
				isUsual: scale == 1,
			}
			t.inEmptyScratch(func() {
				t.timeCommands(commands)
				t.timeCalls(calls, workload.likenessSearches)
			})
			t.inEmptyScratch(func() {
				t.timeCopyCommands(copyCommands)
				t.timeCalls(copyCalls, workload.copySearches)
			})
		}
	}
	must.Do(commands.Publish(b.Page, "commands"))
	must.Do(calls.Publish(b.Page, "calls"))
	must.Do(copyCommands.Publish(b.Page, "copy-commands"))
	must.Do(copyCalls.Publish(b.Page, "copy-calls"))
}

func (t trial) inEmptyScratch(do func()) {
	must.Do(os.RemoveAll(t.scratch))
	must.Do(os.Mkdir(t.scratch, 0o755))
	do()
	must.Do(os.RemoveAll(t.scratch))
}
