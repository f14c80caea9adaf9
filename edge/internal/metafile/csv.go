package metafile

import (
	"bytes"
	"encoding/csv"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/semblance/semblance/edge/wire"
)

var lineEnds = regexp.MustCompile("\r\n?") // Excel for Mac can still write a bare CR

// titleRows is how many rows a spreadsheet may have above its header.
const titleRows = 50

func (t *Table) readCSV(r io.Reader) error {
	text, err := io.ReadAll(wire.Text(r))
	if err != nil {
		return err
	}
	header, rows := findHeader(lineEnds.ReplaceAll(text, []byte("\n")))
	if rows == nil {
		return errors.New("it needs a header row with a column named id or path, and a column for each field")
	}
	for _, name := range t.numbers {
		if !slices.ContainsFunc(header, func(column string) bool { return strings.TrimSpace(column) == name }) {
			return fmt.Errorf("--meta-numbers names %q, which is not one of its columns", name)
		}
	}
	for {
		cells, err := rows.Read()
		if err == io.EOF {
			return nil
		}
		if err != nil {
			return err
		}
		line, _ := rows.FieldPos(0)
		row := &Row{line: line, fields: fields{}}
		if err := row.parseCells(header, cells, rows.Comma); err != nil {
			return err
		}
		if err := row.makeNumbers(t.numbers); err != nil {
			return err
		}
		if row.key == "" && len(row.fields) == 0 {
			continue
		}
		if err := t.add(row); err != nil {
			return err
		}
	}
}

// findHeader returns the first row with a key column, and a reader of the rows after it.
func findHeader(text []byte) (header []string, rows *csv.Reader) {
	var readers []*csv.Reader
	for _, separator := range ",;\t|" {
		r := csv.NewReader(bytes.NewReader(text))
		r.Comma = separator
		r.FieldsPerRecord = -1
		r.TrimLeadingSpace = separator != '\t'
		readers = append(readers, r)
	}
	for range titleRows {
		for _, r := range readers {
			header, err := r.Read()
			if err == nil && len(header) > 1 && keyColumn(header) >= 0 {
				return header, r
			}
		}
	}
	return nil, nil
}

// parseCells keeps every cell as text, since 007 or 1.10 may be no number, and leaves out empty ones.
func (r *Row) parseCells(header, cells []string, separator rune) error {
	if !utf8.ValidString(strings.Join(slices.Concat(header, cells), ",")) {
		return fmt.Errorf("line %d, or the header, is not UTF-8; save the file as CSV UTF-8", r.line)
	}
	key := keyColumn(header)
	for i, cell := range cells {
		cell = strings.TrimSpace(cell)
		if cell == "" {
			continue
		}
		if i >= len(header) {
			const advice = "put quotes round a cell that holds"
			return fmt.Errorf("line %d has more cells than the header; %s %q", r.line, advice, separator)
		}
		name := strings.TrimSpace(header[i])
		if strings.EqualFold(name, "url") {
			name = "url" // the one field that the app knows
		}
		switch {
		case i == key:
			r.key = cell
		case r.fields[name] != nil:
			return fmt.Errorf("line %d has two values for the column %q", r.line, name)
		case name != "": // a column with no name holds row numbers
			r.fields[name], _ = jsontext.AppendQuote(nil, cell) // it is valid UTF-8
		}
	}
	return nil
}

// decimal matches a cell, in its quotes, that holds a plain number: no NaN, hexadecimal or underscores.
var decimal = regexp.MustCompile(`^"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?"$`)

// makeNumbers turns the text of some fields into numbers.
func (r *Row) makeNumbers(names []string) error {
	for name, cell := range r.fields {
		if !slices.Contains(names, name) {
			continue
		}
		text := bytes.Trim(cell, `"`)
		value, err := strconv.ParseFloat(string(text), 64)
		if err != nil || !decimal.Match(cell) {
			return fmt.Errorf("line %d has %.40s for %q, which is not a number such as 1234.5", r.line, cell, name)
		}
		// Where JSON allows it the spelling stays, so that a long whole number loses no digit.
		if !jsontext.Value(text).IsValid() {
			text = strconv.AppendFloat(nil, value, 'g', -1, 64)
		}
		r.fields[name] = text
	}
	return nil
}
