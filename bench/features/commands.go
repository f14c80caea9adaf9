//go:build unix

package main

import (
	"bytes"
	"encoding/json/v2"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/semblance/semblance/bench/internal/must"
	"github.com/semblance/semblance/bench/internal/report"
)

var commandHeadings = []any{
	"Files", "`index`", "Again", "`search`", "By EMD", "`compare`", "`export`", "`import`", "`neighbours`",
	"`remove` one",
}

var copyCommandHeadings = []any{
	"Files", "`index`", "`search`, a copy", "`search`, a stranger", "`match`, a copy", "`match`, a stranger",
	"`compare`", "`export`", "`import`", "`dupes`", "Copies found", "Others grouped",
}

// exported is the file that the commands leave for the calls.
func (t trial) exported() string { return filepath.Join(t.scratch, "export") }

// stranger is a file that is not stored, and known is one that is stored beside a copy of it.
func (t trial) stranger() string { return filepath.Join(t.queries, "00000."+t.extension) }
func (t trial) known() string    { return filepath.Join(t.files, "00000."+t.extension) }

// commandRow collects the times of whole processes, from their start to their end.
type commandRow struct {
	trial
	cells []any
}

func (r *commandRow) run(arguments ...string) (output []byte) {
	command := exec.Command(r.Binary, arguments...)
	command.Env = append(os.Environ(), "SEMBLANCE_DATA="+filepath.Join(r.scratch, "data"))
	var messages bytes.Buffer
	command.Stderr = &messages
	var err error
	took := report.Duration(report.Seconds(func() { output, err = command.Output() }))
	if err != nil {
		panic(fmt.Sprint(arguments, ": ", err, ": ", &messages))
	}
	fmt.Fprintln(os.Stderr, r.label, arguments[0], took)
	r.cells = append(r.cells, took)
	return output
}

func (r *commandRow) exportAndImport() {
	r.run("export", "--output", r.exported())
	r.run("import", r.exported(), "--data", filepath.Join(r.scratch, "imported"))
}

func (t trial) timeCommands(table *report.Table) {
	row := commandRow{t, []any{t.label}}
	row.run("index", t.files)
	row.run("index", t.files)
	row.run("search", t.stranger())
	row.run("search", t.stranger(), "--metric", "emd")
	row.run("compare", t.stranger(), t.known())
	row.exportAndImport()
	row.run("neighbours", "--output", filepath.Join(t.scratch, "neighbours"))
	row.run("remove", t.known())
	table.Row(row.cells...)
}

func (t trial) timeCopyCommands(table *report.Table) {
	row := commandRow{t, []any{t.label}}
	forCopies := "--profile=" + t.name + "-copy"
	row.run("index", t.files, forCopies, "--collection=known")
	for _, command := range []string{"search", "match"} {
		row.run(command, t.known(), "--collection=known")
		row.run(command, t.stranger(), "--collection=known")
	}
	row.run("compare", t.stranger(), t.known(), forCopies)
	row.exportAndImport()
	found, others := countGrouped(row.run("dupes", t.files, "--json"))
	copiesMade := (len(must.Get(os.ReadDir(t.files))) + copyShare - 2) / copyShare
	table.Row(append(row.cells, fmt.Sprint(found, " of ", copiesMade), others)...)
}

// countGrouped reads the output of `dupes --json`. It counts the copies that are grouped with their
// originals, and the other files that would be removed.
func countGrouped(output []byte) (copies, others int) {
	for line := range bytes.Lines(output) {
		var group struct {
			IDs []string `json:"ids"`
		}
		must.Do(json.Unmarshal(line, &group))
		originals := map[int]bool{}
		for _, id := range group.IDs {
			number := must.Get(strconv.Atoi(strings.TrimSuffix(filepath.Base(id), filepath.Ext(id))))
			if number%copyShare == 1 {
				number--
			}
			originals[number] = true
		}
		copies += len(group.IDs) - len(originals)
		others += len(originals) - 1
	}
	return copies, others
}
