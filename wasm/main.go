//go:build js

// Command wasm is core as a WebAssembly module. It has one entry point, through which
// the npm package in src/ calls the operations by name. Signatures cross in their
// binary form, and all JSON is left to the package.
//
// The plain build is all that picture search needs. The tag extras adds what a page loads
// on demand, and the tag node adds picture decoders to that.
package main

import (
	"errors"
	"fmt"
	"syscall/js"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/webgpu"
)

type object = map[string]any

// An operation returns a value that js.ValueOf takes.
type operation func(request js.Value) (any, error)

// operations is filled by the files that this build includes. src/core.ts has their types.
var operations = map[string]operation{}

func main() {
	js.Global().Call("ready", js.FuncOf(func(_ js.Value, args []js.Value) any {
		// An operation may wait for a promise, which a callback must not.
		go call(operations[args[0].String()], args[1], args[2], args[3])
		return nil
	}))
	select {}
}

func call(run operation, request, resolve, reject js.Value) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *js.ValueError:
			reject.Invoke("invalid-input", "an argument has the wrong type: "+cause.Type.String())
		default:
			reject.Invoke("internal", fmt.Sprint(cause))
		}
	}()
	var thrown js.Error
	switch result, err := run(request); {
	case err == nil:
		resolve.Invoke(result)
	case errors.As(err, &thrown):
		reject.Invoke("", thrown.Value)
	default:
		reject.Invoke(codeOf(err), err.Error())
	}
}

var errUnsupported = errors.New("unsupported media")

func codeOf(err error) string {
	switch {
	case errors.Is(err, collection.ErrNotFound):
		return "not-found"
	case errors.Is(err, collection.ErrDamaged):
		return "storage"
	case errors.Is(err, signature.ErrInvalid):
		return "invalid-input"
	case errors.Is(err, errUnsupported):
		return "unsupported-media"
	case errors.Is(err, webgpu.ErrUnavailable), errors.Is(err, webgpu.ErrUnsuitable):
		return "gpu-unavailable"
	}
	return "internal"
}

// each converts the elements of an array, which may be missing.
func each[T any](array js.Value, convert func(js.Value) T) []T {
	if !array.Truthy() {
		return nil
	}
	all := make([]T, array.Length())
	for i := range all {
		all[i] = convert(array.Index(i))
	}
	return all
}

// list is the inverse of each.
func list[T any](all []T, convert func(T) any) []any {
	array := make([]any, len(all))
	for i, x := range all {
		array[i] = convert(x)
	}
	return array
}

func itself(v js.Value) js.Value { return v }

func same[T any](x T) any { return x }

// setText and setNumber leave the target alone where the field is missing.
func setText[T ~string](target *T, from js.Value, field string) {
	if v := from.Get(field); !v.IsUndefined() {
		*target = T(v.String())
	}
}

func setNumber[T int | float64](target *T, from js.Value, field string) error {
	switch v := from.Get(field); {
	case v.IsUndefined():
	case v.Type() != js.TypeNumber:
		return signature.Invalid(field, "must be a number")
	case float64(T(v.Float())) != v.Float():
		return signature.Invalid(field, "cannot be %v", v.Float())
	default:
		*target = T(v.Float())
	}
	return nil
}
