package store_test

import (
	"context"
	"fmt"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/store"
)

// Code that takes a Collection works on memory, on a file and on a server.
func ExampleMemory() {
	ctx := context.Background()
	inMemory, _ := collection.New(profile.Default(profile.Custom), nil)
	var c store.Collection = store.Memory{Collection: inMemory}
	for _, id := range []string{"c", "a", "b"} {
		it, _ := signature.NewItem(id, signature.Signature{Dims: 1, Points: []float32{0}, Weights: []float32{1}})
		_ = c.Apply(ctx, collection.Batch{Put: []signature.Item{it}})
	}
	for it, err := range c.After(ctx, "a", store.Everything) {
		fmt.Println(it.ID, err)
	}
	// Output:
	// b <nil>
	// c <nil>
}
