package collection

import (
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/fields"
	"github.com/semblance/semblance/internal/jsonscan"
)

// Filter admits the items whose metadata has, for each field, one of the given values. A value is
// a string, a number, a bool, nil or a [Condition]. It equals only a value of its own kind: 3 is
// not "3". A field that holds an array has each of its elements, and a name with dots reaches
// into objects.
//
//	Filter{"shop": {"north", "south"}, "seller.id": {3}, "price": {Condition{GTE: 10, LT: 100}}}
type Filter map[string][]any

// Condition is a value of a [Filter] that stands for many. All its parts that are set must hold.
type Condition struct {
	// The bounds are all numbers or all strings, and admit only values of that kind. Strings are
	// in the order of their code points, so ISO dates are in the order of time.
	GT  any `json:"gt,omitzero"`
	GTE any `json:"gte,omitzero"`
	LT  any `json:"lt,omitzero"`
	LTE any `json:"lte,omitzero"`
	// Not lists values that the field must not have. An item without the field has none of them.
	Not []any `json:"not,omitzero"`
}

// Parts returns the values of each part that is set, by its name in JSON.
func (c Condition) Parts() map[string][]any {
	parts := map[string][]any{}
	for name, bound := range c.bounds() {
		if *bound != nil {
			parts[name] = []any{*bound}
		}
	}
	if c.Not != nil {
		parts["not"] = c.Not
	}
	return parts
}

func (c *Condition) bounds() map[string]*any {
	return map[string]*any{"gt": &c.GT, "gte": &c.GTE, "lt": &c.LT, "lte": &c.LTE}
}

// Admitter checks the filter, and returns a function that reports whether it admits some metadata.
func (f Filter) Admitter() (func(meta []byte) bool, error) {
	matcher, err := fields.NewMatcher(f)
	return matcher.Admits, err
}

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
		for element := range member.Elements() {
			read := readScalar
			if element.IsObject() {
				read = readCondition
			}
			value, err := read(string(name), element)
			if err != nil {
				return err
			}
			values = append(values, value)
		}
		(*f)[string(name)] = values
	}
	return nil
}

func readScalar(field string, value jsonscan.Value) (any, error) {
	switch {
	case value.IsObject() || value.IsArray():
		return nil, fields.BadValue(field)
	case value.IsString():
		return string(value.Text()), nil
	case value.IsNumber():
		return fields.Number(value), nil
	case string(value) == "null":
		return nil, nil
	}
	return string(value) == "true", nil
}

func readCondition(field string, object jsonscan.Value) (any, error) {
	var c Condition
	for part, member := range object.Members() {
		if bound := c.bounds()[string(part)]; bound != nil {
			if !member.IsNumber() && !member.IsString() {
				return nil, signature.Invalid("filter", "%s of %.80q must be a number or a string", part, field)
			}
			*bound, _ = readScalar(field, member) // neither of those can fail
			continue
		}
		if string(part) != "not" {
			const problem = `%.80q has %.80q, which is none of gt, gte, lt, lte and not; name a nested field as "a.b"`
			return nil, signature.Invalid("filter", problem, field, part)
		}
		c.Not = []any{}
		for element := range member.Elements() {
			value, err := readScalar(field, element)
			if err != nil {
				return nil, err
			}
			c.Not = append(c.Not, value)
		}
	}
	return c, nil
}
