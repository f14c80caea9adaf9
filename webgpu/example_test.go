//go:build js

package webgpu_test

import (
	"context"
	"fmt"
	"syscall/js"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/webgpu"
)

// A search gives the same answer on a GPU, where there is one, as on the CPU.
func Example() {
	c, _ := collection.New(profile.Default(profile.Custom), nil)
	for id, x := range map[string]float32{"query": 0, "near": 1, "far": 5} {
		it, _ := signature.NewItem(id, signature.Signature{Dims: 1, Points: []float32{x}, Weights: []float32{1}})
		_ = c.Put(it)
	}

	device := c.CPU()
	if navigator := js.Global().Get("navigator"); navigator.Truthy() {
		if gpu, err := webgpu.Open(navigator.Get("gpu")); err == nil {
			defer gpu.Close()
			device = gpu.NewScanner(c.Profile().Kernel)
		}
	}
	query := collection.Query{Item: signature.Item{ID: "query"}, N: 1}
	answers, _ := c.Offload(device).Search(context.Background(), query)
	fmt.Println(answers[0].Results[0].ID)
	// Output: near
}
