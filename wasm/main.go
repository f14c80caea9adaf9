//go:build js

// Command wasm is core as a WebAssembly module. It has one entry point, through which
// the npm package in npm/ calls the operations by name. Signatures cross in their
// binary form, and all JSON is left to the package.
//
// It is built three times. With the tag nocopies it is all that a page needs to search pictures,
// or to match them against a server. With extras it has all the rest, which a page loads on demand.
// With node it has picture decoders as well.
package main

import (
	"errors"
	"fmt"
	"syscall/js"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/signature"
)

// An operation returns a value that js.ValueOf takes.
type operation func(request js.Value) (any, error)

// operations is filled by the files that this build includes.
// npm/src/backend/operations.ts has their types.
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
	result, err := run(request)
	var thrown js.Error
	switch {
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
	case isGPUFailure(err):
		return "gpu-unavailable"
	}
	return "internal"
}
