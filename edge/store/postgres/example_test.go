package postgres_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/store/postgres"
)

// This prints the items that are most like a stored one.
func Example() {
	ctx := context.Background()
	db, err := postgres.Open(ctx, os.Getenv("SEMBLANCE_POSTGRES"), postgres.Read)
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()
	pictures, err := db.Open(ctx, "image")
	if err != nil {
		log.Fatal(err)
	}
	answer, err := pictures.Search(ctx, collection.Query{Item: signature.Item{ID: "photos/cat.jpg"}})
	if err != nil {
		log.Fatal(err)
	}
	for _, r := range answer.Results {
		fmt.Println(r.ID, r.Distance)
	}
}
