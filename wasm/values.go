//go:build js

package main

import (
	"syscall/js"

	"github.com/semblance/semblance/core/signature"
)

// object is what js.ValueOf turns into a JavaScript object.
type object = map[string]any

// fromArray converts the elements of a JavaScript array, which may be missing.
func fromArray[T any](array js.Value, convert func(js.Value) T) []T {
	if !array.Truthy() {
		return nil
	}
	all := make([]T, array.Length())
	for i := range all {
		all[i] = convert(array.Index(i))
	}
	return all
}

func elements(array js.Value) []js.Value {
	return fromArray(array, func(v js.Value) js.Value { return v })
}

// toArray is the inverse of fromArray.
func toArray[T any](all []T, convert func(T) any) []any {
	array := make([]any, len(all))
	for i, x := range all {
		array[i] = convert(x)
	}
	return array
}

func unchanged[T any](x T) any { return x }

// setText leaves the target alone where the field is missing.
func setText[T ~string](target *T, from js.Value, field string) {
	if v := from.Get(field); !v.IsUndefined() {
		*target = T(v.String())
	}
}

// setNumber leaves the target alone where the field is missing, and refuses a fraction for an int.
func setNumber[T int | float64](target *T, from js.Value, field string) error {
	v := from.Get(field)
	switch {
	case v.IsUndefined():
		return nil
	case v.Type() != js.TypeNumber:
		return signature.Invalid(field, "must be a number")
	case float64(T(v.Float())) != v.Float():
		return signature.Invalid(field, "cannot be %v", v.Float())
	}
	*target = T(v.Float())
	return nil
}
