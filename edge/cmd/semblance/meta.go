package main

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/wire"
)

type fields = map[string]jsontext.Value

// metaTable is the file of --meta. It is safe for concurrent use once it has been read.
type metaTable struct {
	path  string
	rows  []*metaRow
	byKey map[string]*metaRow
	// folders are those that a relative path may start from, in order of preference.
	folders []string
}

type metaRow struct {
	line   int
	key    string
	fields fields
	used   atomic.Bool
}

// keyColumns can say which item a row is for. The first that a file has is its key.
var keyColumns = []string{"path", "file", "filename", "id"}

func keyColumn(names []string) int {
	for _, want := range keyColumns {
		if i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(strings.TrimSpace(name), want) }); i >= 0 {
			return i
		}
	}
	return -1
}

// plainKey spells a path one way, whichever system wrote it.
func plainKey(key string) string {
	return strings.TrimPrefix(norm.NFC.String(strings.TrimSpace(plainCharacters.Replace(key))), "./")
}

var plainCharacters = strings.NewReplacer(`\`, "/", "\u00a0", " ")

// readMeta reads a table. Its paths may start from its own folder, the working one, or one of folders.
func readMeta(path string, folders []string) (*metaTable, error) {
	t := &metaTable{path: path, byKey: map[string]*metaRow{}}
	for _, folder := range slices.Concat([]string{filepath.Dir(path), "."}, folders) {
		if info, err := os.Stat(folder); err == nil && info.IsDir() {
			absolute, _ := filepath.Abs(folder) // the walk reports any failure
			t.folders = append(t.folders, absolute)
		}
	}
	opened, err := os.Open(path)
	if err != nil {
		return nil, problem(path, err)
	}
	defer opened.Close()
	if isJSON(path) {
		err = t.readJSON(opened)
	} else {
		err = t.readCSV(opened)
	}
	if err == nil && len(t.rows) == 0 {
		err = errors.New("it has no rows")
	}
	if err != nil {
		return nil, problem(path, err)
	}
	return t, nil
}

func (t *metaTable) add(line int, key string, values fields) error {
	row := &metaRow{line: line, key: key, fields: values}
	if key == "" {
		return fmt.Errorf("line %d has no id or path", line)
	} else if other := t.byKey[plainKey(key)]; other == nil {
		t.byKey[plainKey(key)], t.rows = row, append(t.rows, row)
	} else if !maps.EqualFunc(other.fields, values, slices.Equal) {
		return fmt.Errorf("lines %d and %d are both for %q, and differ", other.line, line, key)
	}
	return nil
}

// readJSON takes {"id":…, fields…}, or {"id":…,"meta":{fields…}}.
func (t *metaTable) readJSON(r io.Reader) error {
	split := wire.Lines
	if strings.EqualFold(filepath.Ext(t.path), ".json") {
		split = wire.Values
	}
	for line, err := range split(r) {
		var values fields
		if err := cmp.Or(err, wire.Unmarshal(line.Text, &values)); err != nil {
			return fmt.Errorf("line %d: %w", line.Number, err)
		}
		key, names := "", slices.Sorted(maps.Keys(values))
		if i := keyColumn(names); i >= 0 {
			if value := values[names[i]]; json.Unmarshal(value, &key) != nil && value.Kind() == '0' {
				key = string(value)
			}
			delete(values, names[i])
		}
		if inner := (fields{}); values["meta"].Kind() == '{' && json.Unmarshal(values["meta"], &inner) == nil {
			values = inner
		}
		if err := t.add(line.Number, key, values); err != nil {
			return err
		}
	}
	return nil
}

// findHeader returns the first row with a key column, and a reader of the rows after it.
func findHeader(text []byte) (header []string, rows *csv.Reader) {
	var readers []*csv.Reader
	for _, separator := range ",;\t|" {
		r := csv.NewReader(bytes.NewReader(text))
		r.Comma, r.FieldsPerRecord, r.TrimLeadingSpace = separator, -1, separator != '\t'
		readers = append(readers, r)
	}
	for range 50 { // a spreadsheet may have a title above
		for _, r := range readers {
			if header, err := r.Read(); err == nil && len(header) > 1 && keyColumn(header) >= 0 {
				return header, r
			}
		}
	}
	return nil, nil
}

var lineEnds = regexp.MustCompile("\r\n?") // Excel for Mac can still write a bare CR

// readCSV keeps every cell as text, since 007 or 1.10 may be no number, and leaves out empty ones.
func (t *metaTable) readCSV(r io.Reader) error {
	text, err := io.ReadAll(wire.Text(r))
	if err != nil {
		return err
	}
	header, rows := findHeader(lineEnds.ReplaceAll(text, []byte("\n")))
	if rows == nil {
		return errors.New("it needs a header row with a column named id or path, and a column for each field")
	}
	key := keyColumn(header)
	for {
		cells, err := rows.Read()
		if err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		line, _ := rows.FieldPos(0)
		if !utf8.ValidString(strings.Join(slices.Concat(header, cells), ",")) {
			return fmt.Errorf("line %d, or the header, is not UTF-8; save the file as CSV UTF-8", line)
		}
		id, values := "", fields{}
		for i, cell := range cells {
			switch cell = strings.TrimSpace(cell); {
			case cell == "":
			case i == key:
				id = cell
			case i >= len(header):
				return fmt.Errorf("line %d has more cells than the header; put quotes round a cell that holds %q", line, rows.Comma)
			default:
				name := strings.TrimSpace(header[i])
				if strings.EqualFold(name, "url") {
					name = "url" // the one field that the app knows
				}
				if values[name] != nil {
					return fmt.Errorf("line %d has two values for the column %q", line, name)
				} else if name != "" { // a column with no name is a row number
					values[name], _ = jsontext.AppendQuote(nil, cell) // it is valid UTF-8
				}
			}
		}
		if id != "" || len(values) > 0 {
			if err := t.add(line, id, values); err != nil {
				return err
			}
		}
	}
}

// find returns the row for an ID, or for the absolute path of its file, which may be empty.
func (t *metaTable) find(id, path string) *metaRow {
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
			row.used.Store(true)
			return row
		}
	}
	return nil
}

// over returns metadata with the row's fields added.
func (r *metaRow) over(meta []byte) ([]byte, error) {
	var all fields
	if err := wire.Unmarshal(wire.MetaOf(meta), &all); err != nil {
		return nil, err
	}
	maps.Copy(all, r.fields)
	return json.Marshal(all, json.Deterministic(true))
}

// tag gives an item its row's fields. A media file with no row keeps those that it had.
func (x *indexer) tag(it *loaded, had []byte) (err error) {
	path := it.file.absolute
	if isJSON(it.file.path) {
		path = it.ID
	}
	if row := x.meta.find(it.ID, path); row != nil {
		it.Meta, err = row.over(it.Meta)
	} else if !isJSON(it.file.path) && len(had) > 0 {
		it.Meta = had
	} else {
		return nil
	}
	if err != nil {
		return signature.Invalid("meta", "%v", err)
	}
	tagged, err := wire.Clean(it.Item)
	it.Meta = tagged.Meta
	return err
}

func (t *metaTable) reportUnused(c *console) {
	unused := slices.DeleteFunc(slices.Clone(t.rows), func(r *metaRow) bool { return r.used.Load() })
	if len(unused) == 0 {
		return
	}
	message := fmt.Sprintf("%s: %s of %d matched no item; the first is line %d, for %q", t.path, plural(len(unused), "row"), len(t.rows), unused[0].line, unused[0].key)
	if len(unused) == len(t.rows) {
		c.fail(errors.New(message))
	} else {
		c.note("%s", message)
	}
}
