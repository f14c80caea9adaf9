// Package metafile reads the table of fields that index takes with --meta, as CSV or JSON.
package metafile

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/internal/console"
	"github.com/semblance/semblance/edge/internal/input"
	"github.com/semblance/semblance/edge/wire"
)

type fields = map[string]jsontext.Value

// Table gives the fields for IDs and paths. A nil Table has no rows.
type Table struct {
	path  string
	rows  []*Row
	byKey map[string]*Row
	// folders are those that a relative path may start from, in order of preference.
	folders []string
	// numbers names the columns of a CSV file that hold numbers.
	numbers []string
}

// Row holds the fields for one item.
type Row struct {
	line   int
	key    string
	fields fields
	used   bool
}

// Read reads a table. Its paths may start from its own folder, the working one, or one of folders.
// The cells of a CSV file are text, except in the columns that numbers names.
func Read(path string, folders, numbers []string) (*Table, error) {
	t := &Table{path: path, byKey: map[string]*Row{}, numbers: numbers}
	for _, folder := range slices.Concat([]string{filepath.Dir(path), "."}, folders) {
		t.folders = slices.AppendSeq(t.folders, maps.Keys(input.FoldersAmong([]string{folder})))
	}
	if err := t.read(); err != nil {
		return nil, console.InFile(path, err)
	}
	return t, nil
}

func (t *Table) read() error {
	file, err := os.Open(t.path)
	if err != nil {
		return err
	}
	defer file.Close()
	if input.IsJSON(t.path) {
		err = t.readJSON(file)
	} else {
		err = t.readCSV(file)
	}
	if err == nil && len(t.rows) == 0 {
		return errors.New("it has no rows")
	}
	return err
}

func (t *Table) add(row *Row) error {
	if row.key == "" {
		return fmt.Errorf("line %d has no id or path", row.line)
	}
	other := t.byKey[plainKey(row.key)]
	if other == nil {
		t.byKey[plainKey(row.key)] = row
		t.rows = append(t.rows, row)
	} else if !maps.EqualFunc(other.fields, row.fields, slices.Equal) {
		return fmt.Errorf("lines %d and %d are both for %q, and differ", other.line, row.line, row.key)
	}
	return nil
}

// keyColumn finds the column that says which item a row is for, or returns -1.
func keyColumn(names []string) int {
	for _, wanted := range []string{"path", "file", "filename", "id"} {
		for i, name := range names {
			if strings.EqualFold(strings.TrimSpace(name), wanted) {
				return i
			}
		}
	}
	return -1
}

var plainCharacters = strings.NewReplacer(`\`, "/", "\u00a0", " ")

// plainKey spells a path one way, whichever system wrote it.
func plainKey(key string) string {
	key = strings.TrimSpace(plainCharacters.Replace(key))
	return strings.TrimPrefix(norm.NFC.String(key), "./")
}

// Find returns the row for an ID, or for the absolute path of its file, or nil.
func (t *Table) Find(id, path string) *Row {
	if t == nil {
		return nil
	}
	keys := []string{id, path}
	for _, folder := range t.folders {
		if below, err := filepath.Rel(folder, path); err == nil {
			keys = append(keys, below)
		}
	}
	for _, key := range keys {
		if row := t.byKey[plainKey(key)]; row != nil {
			row.used = true
			return row
		}
	}
	return nil
}

// AddTo returns metadata, which may be empty, with the row's fields added.
func (r *Row) AddTo(meta []byte) ([]byte, error) {
	var all fields
	if err := wire.Unmarshal(wire.MetaOf(meta), &all); err != nil {
		return nil, signature.Invalid("meta", "%v", err)
	}
	maps.Copy(all, r.fields)
	merged, err := json.Marshal(all, json.Deterministic(true))
	if err != nil {
		return nil, signature.Invalid("meta", "%v", err)
	}
	return merged, nil
}

// ReportUnused counts the rows that [Table.Find] never gave. It is an error if that is all of them.
func (t *Table) ReportUnused(c *console.Console) {
	if t == nil {
		return
	}
	unused := slices.DeleteFunc(slices.Clone(t.rows), func(r *Row) bool { return r.used })
	if len(unused) == 0 {
		return
	}
	message := fmt.Sprintf("%s: %s of %d matched no item; the first is line %d, for %q",
		t.path, console.Plural(len(unused), "row"), len(t.rows), unused[0].line, unused[0].key)
	if len(unused) == len(t.rows) {
		c.Fail(errors.New(message))
	} else {
		c.Note("%s", message)
	}
}
