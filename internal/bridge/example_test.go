//go:build js

package bridge_test

import (
	"fmt"
	"syscall/js"

	"github.com/semblance/semblance/internal/bridge"
)

func Example() {
	promise := js.Global().Get("Promise").Call("resolve", bridge.ToJS([]float32{1.5, 2}))
	array, err := bridge.Await(promise)
	fmt.Println(bridge.FromJS[float32](array), err)
	// Output: [1.5 2] <nil>
}
