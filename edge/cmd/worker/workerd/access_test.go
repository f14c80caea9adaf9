//go:build workerd

package workerd_test

import (
	"compress/gzip"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/semblance/semblance/edge/cmd/worker/workerd"
	"github.com/semblance/semblance/edge/internal/contract"
)

type counter int

func (c *counter) Write(p []byte) (int, error) {
	*c += counter(len(p))
	return len(p), nil
}

func TestTheShippedConfigurationDeploysWithinThePaidPlansSize(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	if output, err := workerd.Wrangler("deploy", "--dry-run", "--outdir="+folder).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	var size counter
	compressed := gzip.NewWriter(&size)
	for _, path := range append(must(filepath.Glob(folder+"/*.wasm")), folder+"/index.js") {
		must(compressed.Write(must(os.ReadFile(path))))
	}
	compressed.Close()
	if size < 1e6 || size > 10e6 {
		t.Errorf("the Worker is %d bytes compressed", size)
	}
}

// databases counts the objects that have ever started.
func (w *worker) databases() (n int) {
	_ = fs.WalkDir(os.DirFS(w.options.Folder), ".", func(path string, _ fs.DirEntry, _ error) error {
		if strings.Contains(path, "/do/") && strings.HasSuffix(path, ".sqlite") &&
			!strings.HasSuffix(path, "metadata.sqlite") {
			n++
		}
		return nil
	})
	return n
}

func (w *worker) as(token string) contract.Server {
	return contract.Server{T: w.T, URL: w.URL, Token: token}
}

var everyRoute = []string{
	"GET /v1/collections",
	"PUT /v1/collections/c",
	"GET /v1/collections/c",
	"DELETE /v1/collections/c",
	"POST /v1/collections/c/items",
	"POST /v1/collections/c/search",
	"POST /v1/collections/c/match",
	"GET /v1/collections/c/export",
	"POST /v1/compare",
	"GET /metrics",
}

func TestWithNoSecretEveryRequestIsRefusedAndNoObjectStarts(t *testing.T) {
	t.Parallel()
	w := startWithin(t, 0)
	// These share one Go instance outside any object.
	var clients sync.WaitGroup
	for _, route := range slices.Repeat(everyRoute, 3) {
		for _, token := range []string{"", admin, "undefined"} {
			clients.Go(func() { w.as(token).Expect(route, `{"profile":"image"}`, 401) })
		}
	}
	clients.Wait()
	w.as("").Expect("POST /v1/collections/c/items", strings.Repeat(" ", 4<<20), 401)
	if n := w.databases(); n != 0 {
		t.Errorf("%d objects have storage", n)
	}
}

func TestTokensOriginsAndHeadersAreAsOnTheNativeServer(t *testing.T) {
	t.Parallel()
	const c, padding = " /v1/collections/c", "-is-a-token-for-this-test"
	w := start(
		t,
		"ALLOW_ORIGIN=https://shop.example",
		"TOKEN_MATCH=match"+padding,
		"TOKEN_SEARCH=search"+padding+" search c,d",
		"TOKEN_ADD=add"+padding+" add",
		"TOKEN_SHORT=short admin",
		"TOKEN_MISSPELT=misspelt"+padding+" admin,serach",
		"TOKEN_EMPTY=",
	)
	match, search, add := w.as("match"+padding), w.as("search"+padding), w.as("add"+padding)
	point := "{" + contract.Point(1) + "}"
	for _, route := range everyRoute {
		w.as("wrong"+padding).Expect(route, point, 401)
	}
	w.as("").Expect("GET /healthz", "", 200)
	w.as("").Expect("GET /openapi.json", "", 200, `"shards"`)
	if n := w.databases(); n != 0 {
		t.Errorf("%d objects have storage", n)
	}
	w.as("short").Expect("PUT"+c, `{"profile":"image"}`, 401)
	w.as("misspelt"+padding).Expect("PUT"+c, `{"profile":"image"}`, 401)
	add.Expect("PUT"+c, `{"profile":"image"}`, 403)
	w.Expect("PUT"+c, `{"profile":{"features":"points","copyDistance":0.5},"shards":2}`, 201, `"shards":2`)
	w.Expect("PUT"+c, `{"profile":{"features":"points","copyDistance":0.5},"shards":3}`, 409, "shards: 2")
	w.Expect("PUT /v1/collections/private", `{"profile":"image"}`, 201)
	if w.databases() == 0 {
		t.Error("the count of objects sees none")
	}

	add.Expect("PUT"+c+"/items/a", point, 200)
	add.Expect("PUT"+c+"/items/a", "{"+contract.Point(2)+"}", 409)
	add.Expect("POST"+c+"/search", point, 403)
	match.Expect("POST"+c+"/match", point, 200, `{"match":true}`)
	match.Expect("POST"+c+"/search", point, 403)
	search.Expect("POST"+c+"/search", point, 200, `"id":"a"`)
	search.Expect("GET"+c+"/export", "", 403)
	search.Expect("GET /v1/collections/private", "", 403)
	search.Expect("GET /v1/collections/absent", "", 403)
	search.Expect("GET /v1/collections/d", "", 404)
	search.Expect("GET /metrics", "", 403)
	if list := search.Expect("GET /v1/collections", "", 200, `"items":1`); strings.Contains(list, "private") {
		t.Errorf("got %s", list)
	}
	// A shard has no name outside, and the path that reaches it is not passed on.
	w.Expect("GET"+c+"%2F0", "", 404)
	paths := []string{
		"/internal",
		"/v1/collections/c/../../../internal",
		"/v1/collections/c/%2e%2e/%2e%2e/%2e%2e/internal",
		"/v1/collections/c/items/%2e%2e",
	}
	for _, path := range paths {
		if head, _ := w.Send("DELETE "+path, ""); head.StatusCode < 400 {
			t.Errorf("%s: %d", path, head.StatusCode)
		}
	}
	w.Expect("GET"+c, "", 200, `"items":1`)

	allowed := map[string]string{"https://shop.example": "https://shop.example", "https://other.example": ""}
	for origin, want := range allowed {
		preflight, _ := w.as("").Send("OPTIONS"+c+"/match\nAccess-Control-Request-Method: POST\nOrigin: "+origin, "")
		answer, _ := match.Send("POST"+c+"/match\nOrigin: "+origin, point)
		const header = "Access-Control-Allow-Origin"
		got := [2]string{preflight.Header.Get(header), answer.Header.Get(header)}
		if got != [2]string{want, want} {
			t.Errorf("%s: got %q", origin, got)
		}
	}
	app, page := w.as("").Send("GET /", "")
	routes, _ := w.Send("GET"+c, "")
	headers := []string{
		"Content-Security-Policy", "X-Content-Type-Options", "Referrer-Policy", "Cross-Origin-Resource-Policy",
	}
	for _, name := range headers {
		got := app.Header.Get(name)
		if got == "" || got != routes.Header.Get(name) || !strings.Contains(string(page), "Semblance") {
			t.Errorf("the app has %s: %q", name, got)
		}
	}
	if log := w.process.Log(); strings.Contains(log, padding) || !strings.Contains(log, "TOKEN_MISSPELT") {
		t.Error("the log has a token, or does not name the secret that is wrong")
	}
}
