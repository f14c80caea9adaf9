package api_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/api"
	"github.com/semblance/semblance/edge/store"
)

func repeat(text string, n int) string { return strings.Repeat(text+",", n-1) + text }

// recording is a binary item of like windows.
func recording(windows, points int) string {
	it, _ := signature.NewItem("r", signature.Signature{Dims: 1, Points: make([]float32, points),
		Weights: slices.Repeat([]float32{1}, points)})
	it.Windows = slices.Repeat(it.Windows, windows)
	return string(signature.AppendItem(nil, it))
}

func TestInputPastEachLimitIsRefusedWithoutMuchMemory(t *testing.T) {
	s := newServer(t)
	const c, many = "POST /v1/collections/c", 2_000_000
	windows := func(n, points int) string {
		return `{"windows":[` + repeat(`{"start":0,"end":1,"signature":{"points":[`+repeat("[0]",
			points)+`],"weights":[`+repeat("1", points)+`]}}`, n) + "]}"
	}
	for _, k := range []struct {
		request, body string
		status        int
		detail        string
	}{
		{c + "/items", strings.Repeat(" ", api.MaxBody+1), 413, "67108864 bytes"},
		{"PUT /v1/collections/d", `{"weights":[` + repeat("1", many) + "]}", 413, "1048576 bytes"},
		{c + "/delete", `{"ids":[` + repeat(`"1234567"`, many) + "]}", 413, "16777216 bytes"},
		{c + "/items", `{"points":[` + repeat("[0]", many) + "]}", 400, "4096 points"},
		{c + "/items", `{"points":[` + repeat("[0]", api.MaxArrays) + "]}", 413, "3000000 points"},
		{c + "/items", `{"points":[[` + repeat("0", many) + "]]}", 400, "1024 dimensions"},
		{c + "/items", `{"points":[[` + repeat("0", 1025) + `]],"weights":[1]}`, 400, "1 to 1024"},
		{c + "/items", `{"windows":[` + repeat("{}", many) + "]}", 400, "100000 windows"},
		{c + "/items", `{"windows":[` + repeat("null", many) + "]}", 400, "windows: must be an object"},
		{c + "/items", `{"signature":{"parts":[` + repeat("null", many) + "]}}", 400, "parts: must be an object"},
		{c + "/items", `{"id":"` + strings.Repeat("x", 4097) + `",` + point(1) + "}", 400, "4096 bytes"},
		{c + "/items", `{"origin":"` + strings.Repeat("x", 257) + `",` + point(1) + "}", 400, "256 bytes"},
		{c + "/items", `{"meta":{"a":[` + repeat("1", many) + `]},` + point(1) + "}", 400, "65536 bytes"},
		{c + "/items", strings.Repeat(`{"meta":{"a":[`+repeat("true", 10_000)+`]},`+point(1)+"}", 200), 413,
			"values of metadata"},
		{c + "/items", strings.Repeat(recording(100_000, 1), 20), 413, "500000 windows"},
		{c + "/items", recording(200, 4096), 413, "limit of work"},
		{c + "/search", recording(200, 4096), 413, "limit of work"},
		{c + "/match", recording(20_001, 1), 413, "20000 windows"},
		{c + "/search", `{"filter":{"a":[` + repeat("1", many) + `]},` + point(1) + "}", 400,
			"filter: is past the limit"},
		{c + "/search", `{"n":1001,` + point(1) + "}", 400, "1000 results"},
		{"GET /v1/collections/c/items?limit=1001", "", 400, "1 to 1000"},
		{"POST /v1/compare", fmt.Sprintf(`{"a":%s,"b":%[1]s}`, windows(501, 1)), 413, "pairs of windows"},
		{"POST /v1/compare", fmt.Sprintf(`{"a":%s,"b":%[1]s,"metric":"emd"}`, windows(2, 4096)), 413, "limit of work"},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		s.Expect(k.request, k.body, k.status, k.detail)
		if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 400<<20 {
			t.Errorf("%s %.40q: %d MB were allocated", k.request, k.body, (after.TotalAlloc-before.TotalAlloc)>>20)
		}
	}
	s.Expect("GET /v1/collections/c", "", 200, `"items":0`)
}

func (s server) expectLater(request, body string, status int) {
	s.Helper()
	response, answer := s.Send(request, body)
	if response.StatusCode != status || response.Header.Get("Retry-After") == "" {
		s.Errorf("%s: %d %v %s", request, response.StatusCode, response.Header, answer)
	}
}

func TestRateIsLimitedForEachToken(t *testing.T) {
	s, token := lockedServer(t, func(o *api.Options) { o.Rate = new(0.001) })
	for _, header := range []string{token(api.Match), token(api.Match)} {
		s.Expect("GET /v1/collections"+header, "", 200)
		s.expectLater("GET /v1/collections\nX-Forwarded-For: 192.0.2.1"+header, "", 429)
	}
	s.Expect("GET /v1/collections\nAuthorization: Bearer one", "", 401)
	s.expectLater("GET /v1/collections\nAuthorization: Bearer two", "", 429)
	s.Expect("GET /healthz", "", 200)
}

// endless is a catalog whose searches run until they are stopped.
type endless struct {
	store.Catalog
	store.Collection
	events chan string
}

func (e endless) Open(ctx context.Context, name string) (_ store.Collection, err error) {
	e.Collection, err = e.Catalog.Open(ctx, name)
	return e, err
}

func (e endless) Search(ctx context.Context, _ collection.Query) (collection.Answer, error) {
	e.events <- "started"
	<-ctx.Done()
	e.events <- ctx.Err().Error()
	return collection.Answer{}, ctx.Err()
}

func (e endless) Match(ctx context.Context, it signature.Item) (bool, error) {
	return store.MatchBySearch(ctx, e, it)
}

func endlessServer(t *testing.T, limits api.Limits) (server, chan string) {
	events := make(chan string, 2)
	return newServerWith(t, func(o *api.Options) {
		o.Catalog, o.Limits = endless{Catalog: o.Catalog, events: events},
			limits
	}), events
}

func TestAQueryEndsWhenItsTimeIsUp(t *testing.T) {
	s, _ := endlessServer(t, api.Limits{QueryTime: 10 * time.Millisecond})
	s.expectLater("POST /v1/collections/c/search", "{"+point(1)+"}", 503)
}

func TestOverloadIsRefusedAndADroppedRequestStopsItsWork(t *testing.T) {
	body := "{" + point(1) + "}" + strings.Repeat(" ", 600)
	for _, limits := range []api.Limits{{Requests: 1}, {Bodies: 1000}} {
		s, events := endlessServer(t, limits)
		ctx, drop := context.WithCancel(t.Context())
		r, _ := http.NewRequestWithContext(ctx, http.MethodPost, s.URL+"/v1/collections/c/search",
			io.NopCloser(strings.NewReader(body)))
		go http.DefaultClient.Do(r) //nolint:errcheck,bodyclose // it is dropped
		<-events
		s.expectLater("PUT /v1/collections/c/items/a", body, 503)
		s.Expect("GET /healthz", "", 200)
		if drop(); <-events != context.Canceled.Error() {
			t.Error("the search went on")
		}
		for try := 0; ; try++ {
			if response, _ := s.Send("PUT /v1/collections/c/items/a", body); response.StatusCode == http.StatusOK {
				break
			} else if time.Sleep(10 * time.Millisecond); try == 500 {
				t.Fatal("the server did not recover")
			}
		}
	}
}

func TestIdenticalItemsAreNeitherLostNorRepeatedAndACutIsMarked(t *testing.T) {
	s := newServer(t)
	var batch strings.Builder
	var want []string
	for i := range api.MaxResults + 1 {
		fmt.Fprintf(&batch, `{"id":"%04d",%s}`, i, point(1))
		want = append(want, fmt.Sprintf("{%04d}", i))
	}
	s.Expect("POST /v1/collections/c/items", batch.String(), 200)
	query := `{"radius":0.001,` + point(1.0000001) + "}"
	s.Expect("POST /v1/collections/c/search", query, 200, `"more":true`)
	if s.Found(query) != fmt.Sprint(want[:api.MaxResults]) {
		t.Errorf("got %.200s", s.Found(query))
	}
}

func TestOneTokenOrAddressCannotTakeEveryPlace(t *testing.T) {
	const places = 8
	events := make(chan string, 2*places)
	s, token := lockedServer(t, func(o *api.Options) {
		o.Catalog = endless{Catalog: o.Catalog, events: events}
		o.Requests = places
		o.ClientAddress = api.BehindProxies(1)
	})
	ctx, drop := context.WithCancel(t.Context())
	defer drop()
	public := token(api.Match)
	stall := func(address string, count int) {
		for range count {
			body := strings.NewReader("{" + point(1) + "}")
			r, _ := http.NewRequestWithContext(ctx, http.MethodPost, s.URL+"/v1/collections/c/match", body)
			r.Header.Set("Authorization", strings.TrimPrefix(public, "\nAuthorization: "))
			r.Header.Set("X-Forwarded-For", address)
			go http.DefaultClient.Do(r) //nolint:errcheck,bodyclose // it is dropped
			<-events
		}
	}
	const list = "GET /v1/collections\nX-Forwarded-For: "
	stall("192.0.2.1", places/2)
	s.expectLater(list+"192.0.2.1"+public, "", 503)
	s.Expect(list+"192.0.2.2"+public, "", 200)
	stall("192.0.2.2", places/4)
	s.expectLater(list+"192.0.2.3"+public, "", 503)
	s.Expect(list+"192.0.2.1"+token(api.Admin), "", 200)
	s.Expect("GET /metrics"+token(api.Monitor), "", 200)
}

func TestAClientCannotChooseItsAddressBehindProxies(t *testing.T) {
	for _, k := range []struct {
		proxies              int
		peer, header, client string
	}{
		{1, "10.0.0.1:1", "192.0.2.9, 10.0.0.7", "10.0.0.7"},
		{1, "10.0.0.1:1", "10.9.9.9, 192.0.2.1:443", "192.0.2.1"},
		{2, "10.0.0.1:1", "192.0.2.9, 192.0.2.1, 10.0.0.2", "192.0.2.1"},
		{1, "10.0.0.1:1", "", "10.0.0.1"},
		{1, "192.0.2.1:1", "192.0.2.9", "192.0.2.1"},
	} {
		r := &http.Request{RemoteAddr: k.peer, Header: http.Header{"X-Forwarded-For": {k.header}}}
		if got := api.BehindProxies(k.proxies)(r); got != k.client {
			t.Errorf("%+v: got %s", k, got)
		}
	}
}
