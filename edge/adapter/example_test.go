//go:build js

package adapter_test

import (
	"io"
	"net/http"

	"github.com/semblance/semblance/edge/adapter"
)

// A Worker that sends each body back, once adapter.ts has started it.
func ExampleServe() {
	adapter.Serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = io.Copy(w, r.Body) }))
}
