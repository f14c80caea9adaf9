//go:build workerd

package workerd_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/internal/contract"
	"github.com/semblance/semblance/edge/store"
	"github.com/semblance/semblance/edge/wire"
)

var points = profile.Default(profile.Custom)

func idsOf(items []signature.Item) (ids []string) {
	for _, it := range items {
		ids = append(ids, it.ID)
	}
	return ids
}

// crowd has 64 clients each search and write, and fails at any refusal.
func crowd(t *testing.T, twin *contract.Twin, m *contract.Maker) {
	items := m.Items("crowd", 64*3)
	var clients sync.WaitGroup
	for mine := range slices.Chunk(items, 3) {
		clients.Go(func() {
			for _, it := range mine {
				err := twin.Tested.Apply(t.Context(), collection.Batch{Put: []signature.Item{it}})
				found, searchErr := twin.Tested.Search(t.Context(), collection.Query{Item: it, N: 1})
				if err := errors.Join(err, searchErr); err != nil || found.Results[0].ID != it.ID {
					t.Errorf("%s: %v, %v", it.ID, found.Results, err)
				}
			}
		})
	}
	clients.Wait()
	if n := must(twin.Tested.Len(t.Context())); n != len(items) {
		t.Errorf("%d items", n)
	}
	twin.Put(items...)
}

func TestNothingIsLostWhenWorkerdIsKilled(t *testing.T) {
	t.Parallel()
	w := start(t)
	twins := map[string]*contract.Twin{}
	m := contract.NewMaker(points, 1)
	for name, shards := range map[string]int{"one": 1, "four": 4} {
		twin := contract.NewTwin(t, withShards{w, shards}, name, points)
		crowd(t, twin, m)
		items := m.Items("item", 1500*shards)
		twin.Put(items...)
		twin.Put(m.Items("item", 100)...) // which waits for the training
		if err := twin.Apply(collection.Batch{Delete: idsOf(items[50:400])}); err != nil {
			t.Fatal(err)
		}
		twins[name] = twin
	}

	// An hour of video is over the limit of a row, and several times that as JSON.
	video := must(profile.Named("video"))
	hour := contract.NewMaker(video, 1).Recording("hour", 3600)
	film := contract.NewTwin(t, w, "film", video)
	film.Put(hour)
	var line strings.Builder
	if err := wire.WriteItem(&line, hour, false); err != nil || len(signature.AppendItem(nil, hour)) < 3e6 {
		t.Fatal(err)
	}
	w.Expect("POST /v1/collections/film/items", line.String(), 200)
	w.Expect("PUT /v1/collections/gone", `{"profile":"image","shards":2}`, 201)
	w.Expect("DELETE /v1/collections/gone", "", 204)

	w.restart()
	// Counting wakes nothing.
	w.Expect("GET /v1/collections", "", 200, `"items":1342,"shards":1`, `"items":5842,"shards":4`)
	w.Expect(
		"GET /metrics",
		"",
		200,
		`semblance_shard_memory_bytes{collection="one",shard="0"} 0`,
		`semblance_items{collection="film",shard="0"} 1`,
	)
	w.Expect("GET /v1/collections/gone", "", 404)
	for name, twin := range twins {
		twin.Tested = must(w.Open(t.Context(), name))
		twin.Export()
		query := collection.Query{Item: m.Item(""), Filter: collection.Filter{"shop": {1, 2}}}
		twin.Search(query)
		if found := must(twin.Tested.Search(t.Context(), query)); found.Distances > found.Items/5 {
			t.Errorf("%s has lost its index: %d distances", name, found.Distances)
		}
		twin.Search(collection.Query{Item: signature.Item{ID: "item7"}, Metric: refine.EMD})
		twin.Put(m.Items("later", 10)...)
	}
	film.Tested = must(w.Open(t.Context(), "film"))
	film.Get("hour")
	excerpt := hour
	excerpt.Windows = excerpt.Windows[3500:3503]
	film.Search(collection.Query{Item: excerpt})
}

func TestAFullShardRefusesWritesAndGoesOnSearchingAndDeleting(t *testing.T) {
	t.Parallel()
	w := start(t, "SHARD_MEGABYTES=1")
	p := profile.Default(profile.Image)
	for _, shards := range []int{1, 2} {
		name := fmt.Sprint("c", shards)
		twin := contract.NewTwin(t, withShards{w, shards}, name, p)
		m := contract.NewMaker(p, 1)
		items, more := m.Items("item", 500*shards), m.Items("more", 200*shards)
		twin.Put(items...)
		if err := twin.Tested.Apply(t.Context(), collection.Batch{Put: more}); !errors.Is(err, store.ErrFull) {
			t.Fatalf("got %v", err)
		}
		twin.Export()
		twin.Search(collection.Query{Item: more[0]})
		twin.Put(m.Items("item", 300)...) // replacing takes no room
		if err := twin.Apply(collection.Batch{Delete: idsOf(items[:200*shards])}); err != nil {
			t.Fatal(err)
		}
		twin.Put(more...)
		twin.Search(collection.Query{Item: more[0]})
	}
}

func repeat(text string, n int) string { return strings.Repeat(text+",", n-1) + text }

// manyWindows is a binary item that takes far more memory than its length.
func manyWindows(n int) string {
	it := must(wire.ParseItem([]byte(`{"id":"r",` + contract.Point(1) + "}")))
	it.Windows = slices.Repeat(it.Windows, n)
	return string(signature.AppendItem(nil, it))
}

func TestABodyThatWouldExhaustTheMemoryIsRefused(t *testing.T) {
	t.Parallel()
	w := start(t)
	const c = "POST /v1/collections/c"
	w.Expect("PUT /v1/collections/c", `{"profile":"points"}`, 201)
	w.Expect(c+"/items", strings.Repeat(" ", 17<<20), 413, "16777216 bytes")
	w.Expect(c+"/items", `{"windows":[`+repeat("{}", 500_000)+"]}", 413, "memory")
	w.Expect(c+"/items", `{"points":[`+repeat("[0]", 2_000_000)+"]}", 413, "memory")
	w.Expect(c+"/delete", `{"ids":[`+repeat(`""`, 4_000_000)+"]}", 413, "memory")
	w.Expect(c+"/items", strings.Repeat(manyWindows(signature.MaxWindows), 5), 413, "25000 windows")
	w.Expect(
		c+"/items",
		strings.Repeat(`{"meta":{"a":[`+repeat("1", 20_000)+`]},`+contract.Point(1)+"}", 40),
		413,
		"25000 values",
	)
	w.Expect(c+"/search", `{"filter":{"a":[`+repeat("1", 400_000)+`]},`+contract.Point(1)+"}", 413, "25000 values")
	// Many large bodies at once take turns.
	var clients sync.WaitGroup
	for i := range 12 {
		clients.Go(func() {
			w.Expect(c+"/items", fmt.Sprintf(`{"id":"%d",%s}`, i, contract.Point(i))+strings.Repeat(" ", 12<<20), 200)
		})
	}
	clients.Wait()
	w.Expect("GET /v1/collections/c", "", 200, `"items":12`)
}

func TestAClientThatGoesAwayHoldsNothingUp(t *testing.T) {
	t.Parallel()
	w := start(t)
	twin := contract.NewTwin(t, w, "c", points)
	m := contract.NewMaker(points, 1)
	twin.Put(m.Recording("long", 9000))
	abandon := func(request string, answer int) {
		connection := must(net.Dial("tcp", strings.TrimPrefix(w.URL, "http://")))
		defer connection.Close()
		must(fmt.Fprintf(connection, request, "Host: localhost\r\nAuthorization: Bearer "+admin))
		must(io.ReadFull(connection, make([]byte, answer)))
	}
	abandon("GET /v1/collections/c/export HTTP/1.1\r\n%s\r\n\r\n", 1000)
	// What arrives is a whole item, but not the whole batch. It has the turn of large bodies.
	half := `{"id":"half","points":[[1,2,3]],"weights":[1]}` + strings.Repeat(" ", 4<<20)
	abandon("POST /v1/collections/c/items HTTP/1.1\r\n%s\r\nContent-Length: 9000000\r\n\r\n"+half, 0)
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Second) // sooner than an upload's time runs out
	defer cancel()
	again := m.Recording("long", 9000)
	if err := twin.Tested.Apply(ctx, collection.Batch{Put: []signature.Item{again}}); err != nil {
		t.Fatal(err)
	}
	twin.Put(again)
	twin.Export()
}

func TestAnInstanceThatRunsOutOfMemoryIsReplaced(t *testing.T) {
	t.Parallel()
	const site = "https://shop.example"
	w := startWithin(t, 22<<20, adminSecret, "ALLOW_ORIGIN="+site)
	w.Expect("PUT /v1/collections/c", `{"profile":"points"}`, 201)
	for i := range 2 {
		w.Expect(fmt.Sprint("PUT /v1/collections/c/items/", i), "{"+contract.Point(i)+"}", 200)
		head, body := w.Send("POST /v1/collections/c/items\nOrigin: "+site, manyWindows(signature.MaxWindows))
		if head.StatusCode != http.StatusServiceUnavailable || !strings.Contains(string(body), "restarted") {
			t.Errorf("got %d: %s", head.StatusCode, body)
		}
		if head.Header.Get("Access-Control-Allow-Origin") != site || head.Header.Get("Retry-After") == "" {
			t.Errorf("a page could not read the answer and retry: %v", head.Header)
		}
	}
	if got := w.Found("{" + contract.Point(0) + "}"); got != "[{0} {1}]" {
		t.Errorf("got %s", got)
	}
}
