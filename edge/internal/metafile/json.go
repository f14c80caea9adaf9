package metafile

import (
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/semblance/semblance/edge/internal/input"
	"github.com/semblance/semblance/edge/wire"
)

// readJSON takes {"id":…, fields…}, or {"id":…,"meta":{fields…}}.
func (t *Table) readJSON(r io.Reader) error {
	if t.numbers != nil {
		return errors.New("--meta-numbers is for CSV; in JSON, write numbers without quotes")
	}
	for line, err := range input.SplitJSON(t.path, r) {
		row := &Row{line: line.Number}
		if err == nil {
			err = row.parseJSON(line.Text)
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", line.Number, err)
		}
		if err := t.add(row); err != nil {
			return err
		}
	}
	return nil
}

func (r *Row) parseJSON(text []byte) error {
	if err := wire.Unmarshal(text, &r.fields); err != nil {
		return err
	}
	names := slices.Sorted(maps.Keys(r.fields))
	if i := keyColumn(names); i >= 0 {
		key := r.fields[names[i]]
		delete(r.fields, names[i])
		if key.Kind() == '0' { // a number
			r.key = string(key)
		} else {
			_ = json.Unmarshal(key, &r.key) // anything but a string leaves the row with no key
		}
	}
	nested := r.fields["meta"]
	if nested.Kind() != '{' {
		return nil
	}
	r.fields = nil
	return json.Unmarshal(nested, &r.fields)
}
