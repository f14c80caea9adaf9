package wire

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/signature"
)

// MetaOf is an item's metadata as JSON, which is {} for none.
func MetaOf(meta []byte) jsontext.Value {
	if len(meta) == 0 {
		return jsontext.Value("{}")
	}
	return meta
}

// WithFields validates an item, makes its metadata one line, and adds the fields that
// filters can ask for: each top-level value, and each element of a top-level array.
func WithFields(it signature.Item) (collection.Item, error) {
	out := collection.Item{Item: it}
	if len(it.Meta) > 16*signature.MaxMeta { // too large, however it is laid out
		return out, it.Validate()
	}
	if meta := jsontext.Value(bytes.Clone(it.Meta)); len(meta) > 0 {
		if err := meta.Compact(); err != nil || meta.Kind() != '{' && meta.Kind() != 'n' {
			return out, signature.Invalid("meta", "must be a JSON object")
		}
		if out.Meta = meta; len(meta) <= len("null") {
			out.Meta = nil
		}
	}
	if err := out.Validate(); err != nil || out.Meta == nil {
		return out, err
	}
	var fields map[string]jsontext.Value
	if err := Unmarshal(out.Meta, &fields); err != nil {
		return out, fmt.Errorf("meta: %w", err)
	}
	for name, value := range fields {
		values, _ := scalars(value)
		for _, text := range values {
			out.Fields = append(out.Fields, collection.Field{Name: name, Value: text})
		}
	}
	return out, nil
}

// scalars spells a value, or an array's elements, so that equal ones are alike: a string
// as a quote and its text, and the rest as their shortest JSON. all is false if it left
// out an object or inner array.
func scalars(value jsontext.Value) (texts []string, all bool) {
	values := []jsontext.Value{value}
	if value.Kind() == '[' && Unmarshal(value, &values) != nil {
		return nil, false
	}
	for _, v := range values {
		switch v.Kind() {
		case '{', '[':
			continue
		case '"':
			v, _ = jsontext.AppendUnquote([]byte{'"'}, v) // the decoder has checked it
		case '0':
			// Whole numbers keep every digit: an ID may be too long for a float64.
			v = v.Clone()
			_ = v.Format(jsontext.CanonicalizeRawFloats(true)) // likewise
		}
		texts = append(texts, string(v))
	}
	return texts, len(texts) == len(values)
}

// Filter is {"field": value} or {"field": [values]}.
type Filter map[string]jsontext.Value

// MaxFilter is in bytes.
const MaxFilter = 1 << 20

// UnmarshalJSON implements [json.Unmarshaler].
func (f *Filter) UnmarshalJSON(data []byte) error {
	if len(data) > MaxFilter {
		return fmt.Errorf("is past the limit of %d bytes", MaxFilter)
	} else if json.Unmarshal(data, (*map[string]jsontext.Value)(f)) != nil {
		return errors.New("must be an object")
	}
	return nil
}

// Core returns the filter as core takes it.
func (f Filter) Core() (collection.Filter, error) {
	out := collection.Filter{}
	for name, value := range f {
		var all bool
		if out[name], all = scalars(value); !all {
			return nil, signature.Invalid("filter", "%q must be a string, number, boolean or null, or an array of those", name)
		}
	}
	return out, nil
}

// FromFilter is the inverse of [Filter.Core].
func FromFilter(f collection.Filter) Filter {
	out := Filter{}
	for name, texts := range f {
		values := make([][]byte, len(texts))
		for i, text := range texts {
			if values[i] = []byte(text); text[0] == '"' {
				values[i], _ = jsontext.AppendQuote(nil, text[1:]) // it came from valid JSON
			}
		}
		out[name] = fmt.Appendf(nil, "[%s]", bytes.Join(values, []byte(",")))
	}
	return out
}
