package collection

import (
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/fields"
	"github.com/semblance/semblance/internal/jsonscan"
)

// Filter admits the items whose metadata has, for each field, one of the given values. A value is
// a string, a number, a bool or nil, and equals only a value of its own kind: 3 is not "3". A
// field that holds an array has each of its elements.
//
//	Filter{"shop": {"north", "south"}, "sold": {false}}
type Filter map[string][]any

// MaxFilter is the most bytes in a filter's JSON.
const MaxFilter = 1 << 20

// UnmarshalJSON reads {"field": value} or {"field": [values]}.
func (f *Filter) UnmarshalJSON(text []byte) error {
	if len(text) > MaxFilter {
		return signature.Invalid("filter", "is past the limit of %d bytes", MaxFilter)
	}
	object, valid := jsonscan.Parse(text)
	if !valid || !object.IsObject() && string(object) != "null" {
		return signature.Invalid("filter", "must be an object")
	}
	*f = Filter{}
	for name, member := range object.Members() {
		values := []any{}
		for value := range member.Elements() {
			switch {
			case value.IsObject() || value.IsArray():
				return fields.BadValue(string(name))
			case value.IsString():
				values = append(values, string(value.Text()))
			case value.IsNumber():
				values = append(values, fields.Number(value))
			case string(value) == "null":
				values = append(values, nil)
			default:
				values = append(values, string(value) == "true")
			}
		}
		(*f)[string(name)] = values
	}
	return nil
}
