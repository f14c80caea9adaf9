package bolt_test

import (
	"context"
	"fmt"
	"os"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/store/bolt"
)

func ExampleOpen() {
	ctx := context.Background()
	dir, _ := os.MkdirTemp("", "store")
	defer os.RemoveAll(dir)
	it, _ := signature.NewItem("kept", signature.Signature{Dims: 2, Points: []float32{3, 4}, Weights: []float32{1}})

	db, _ := bolt.Open(dir, bolt.Write)
	shapes, _, _ := db.Create(ctx, "shapes", profile.Default(profile.Custom))
	_ = shapes.Apply(ctx, collection.Batch{Put: []signature.Item{it}})
	_ = db.Close()

	db, _ = bolt.Open(dir, bolt.Read)
	defer db.Close()
	shapes, _ = db.Open(ctx, "shapes")
	answer, _ := shapes.Search(ctx, collection.Query{Item: it})
	fmt.Println(answer.Results[0].ID, answer.Results[0].Distance)
	// Output: kept 0
}
