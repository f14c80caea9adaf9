package client_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http/httptest"
	"os"
	"testing"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/api"
	"github.com/semblance/semblance/edge/client"
	"github.com/semblance/semblance/edge/internal/contract"
	"github.com/semblance/semblance/edge/store/bolt"
	"github.com/semblance/semblance/edge/wire"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func startServer(limits api.Limits) (url string, stop func()) {
	dir := must(os.MkdirTemp("", "semblance"))
	db := must(bolt.Open(dir, bolt.Write))
	server := httptest.NewServer(api.New(api.Options{Catalog: db, Limits: limits, Log: slog.New(slog.DiscardHandler)}))
	return server.URL, func() { server.Close(); db.Close(); os.RemoveAll(dir) }
}

func item(id string, x int) signature.Item {
	return must(wire.ParseItem(fmt.Appendf(nil, `{"id":%q,"points":[[%d]],"weights":[1],"meta":{"odd":%v}}`, id, x,
		x%2 == 1)))
}

func Example() {
	url, stop := startServer(api.Limits{})
	defer stop()
	ctx := context.Background()
	server, _ := client.New(url, "")
	points, _, _ := server.Create(ctx, "points", profile.Default(profile.Custom))
	_ = points.Apply(ctx, collection.Batch{Put: []signature.Item{item("near", 1), item("far", 9)}})
	answer, _ := points.Search(ctx, collection.Query{Item: item("", 3), Metric: refine.EMD, N: 1})
	fmt.Println(answer.Results[0].ID, answer.Results[0].Distance)
	// Output: near 2
}

func TestAServerKeepsTheContract(t *testing.T) {
	url, stop := startServer(api.Limits{})
	defer stop()
	contract.HTTP(t, url, "")
}

func TestAClientWaitsWhenItIsAskedTo(t *testing.T) {
	url, stop := startServer(api.Limits{Rate: new(1.0)})
	defer stop()
	c := must(client.New(url, ""))
	var err error
	for c.Retries = 0; err == nil; {
		_, err = c.Names(t.Context())
	}
	if refusal, ok := errors.AsType[*client.Error](err); !ok || refusal.Status != 429 {
		t.Fatal(err)
	}
	c.Retries = 1
	must(c.Names(t.Context()))
}
