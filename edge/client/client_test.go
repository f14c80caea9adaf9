package client_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/api"
	"github.com/semblance/semblance/edge/client"
	"github.com/semblance/semblance/edge/store"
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

func item(id string, x int) collection.Item {
	return must(wire.ParseItem(fmt.Appendf(nil, `{"id":%q,"points":[[%d]],"weights":[1],"meta":{"odd":%v}}`, id, x, x%2 == 1)))
}

func Example() {
	url, stop := startServer(api.Limits{})
	defer stop()
	ctx := context.Background()
	server, _ := client.New(url, "")
	points, _, _ := server.Create(ctx, "points", profile.Default(profile.Custom))
	_ = points.Apply(ctx, collection.Batch{Put: []collection.Item{item("near", 1), item("far", 9)}})
	answer, _ := points.Search(ctx, collection.Query{Item: item("", 3).Item, Metric: refine.EMD, N: 1})
	fmt.Println(answer.Results[0].ID, answer.Results[0].Distance)
	// Output: near 2
}

// exercise uses a catalog in every way, and notes what it sees.
func exercise(ctx context.Context, catalog store.Catalog) (seen []string) {
	note := func(value any, err error) {
		for _, kind := range []error{signature.ErrInvalid, collection.ErrNotFound, collection.ErrExists} {
			if errors.Is(err, kind) {
				value, err = kind, nil
			}
		}
		seen = append(seen, fmt.Sprintf("%+v %v", value, err))
	}
	note(catalog.Open(ctx, "é.1"))
	c, created, err := catalog.Create(ctx, "é.1", must(wire.ParseProfile([]byte(`{"features":"points","sigma":50}`))))
	note([]any{created, c.Profile()}, err)
	_, created, err = catalog.Create(ctx, "é.1", profile.Default(profile.Image))
	note(created, err)
	var batch collection.Batch
	ids := []string{"..", ".", "a/b", "100% ?#+", "-x"}
	for i := range 1200 {
		batch.Put = append(batch.Put, item(append(ids, fmt.Sprint(i))[min(i, len(ids))], i))
	}
	for _, b := range []collection.Batch{batch, {Put: []collection.Item{item("7", 0)}, KeepExisting: true}, {Delete: []string{"8", "none"}}, {Delete: []string{"9"}}, {}} {
		note(nil, c.Apply(ctx, b))
	}
	for _, id := range append(ids, "8", "9") {
		it, err := c.Get(ctx, id)
		note(it.Item, err)
	}
	for it, err := range c.After(ctx, "1", 1100) {
		note(it.Item, err)
	}
	for it, err := range store.Exported(ctx, c) {
		note(it, err)
	}
	q := item("query", 6).Item
	for _, query := range []collection.Query{
		{Item: q}, {Item: q, N: 3, Metric: refine.EMD}, {Item: q, Radius: new(0.1)}, {Item: q, Filter: collection.Filter{"odd": {"true"}}},
		{Item: signature.Item{ID: "a/b"}}, {Item: signature.Item{ID: "none"}}, {Item: q, N: -1}, {Item: q, Scan: true},
	} {
		answer, err := c.Search(ctx, query)
		note([]any{answer.Results, answer.Items}, err)
	}
	note(store.DescribeAll(ctx, catalog))
	note(catalog.Drop(ctx, "é.1"), nil)
	note(nil, catalog.Drop(ctx, "é.1"))
	return seen
}

func TestAServerActsAsALocalStoreDoes(t *testing.T) {
	url, stop := startServer(api.Limits{})
	defer stop()
	local := must(bolt.Open(t.TempDir(), bolt.Write))
	defer local.Close()
	got, want := exercise(t.Context(), must(client.New(url, ""))), exercise(t.Context(), local)
	for i := range max(len(got), len(want)) {
		if got[i] != want[i] || !strings.HasSuffix(got[i], " <nil>") {
			t.Fatalf("step %d: got %s, want %s", i, got[i], want[i])
		}
	}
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
