//go:build unix

package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/semblance/semblance/bench/internal/must"
	"github.com/semblance/semblance/bench/internal/report"
)

var commandHeadings = []any{
	"Files", "`index`", "Again", "`search`", "By EMD", "`compare`", "`export`", "`import`", "`neighbours`",
	"`remove` one", "`dupes`", "Groups, of those made",
}

// exported is the file that timeCommands leaves for timeCalls.
func (t trial) exported() string { return filepath.Join(t.scratch, "export") }

// timeCommands times whole processes, from their start to their end.
func (t trial) timeCommands(table *report.Table) {
	cells := []any{t.label}
	run := func(arguments ...string) (output []byte) {
		command := exec.Command(t.Binary, arguments...)
		command.Env = append(os.Environ(), "SEMBLANCE_DATA="+filepath.Join(t.scratch, "data"))
		var messages bytes.Buffer
		command.Stderr = &messages
		var err error
		took := report.Duration(report.Seconds(func() { output, err = command.Output() }))
		if err != nil {
			panic(fmt.Sprint(arguments, ": ", err, ": ", &messages))
		}
		fmt.Fprintln(os.Stderr, t.label, arguments[0], took)
		cells = append(cells, took)
		return output
	}
	query := filepath.Join(t.queries, "00000."+t.extension)
	first := filepath.Join(t.files, "00000."+t.extension)
	run("index", t.files)
	run("index", t.files)
	run("search", query)
	run("search", query, "--metric", "emd")
	run("compare", query, first)
	run("export", "--output", t.exported())
	run("import", t.exported(), "--data", filepath.Join(t.scratch, "imported"))
	run("neighbours", "--output", filepath.Join(t.scratch, "neighbours"))
	run("remove", first)
	groups := bytes.Count(run("dupes", t.files, "--json"), []byte("\n"))
	copiesMade := (len(must.Get(os.ReadDir(t.files))) + copyShare - 2) / copyShare
	table.Row(append(cells, fmt.Sprint(groups, " of ", copiesMade))...)
}
