package api_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image/jpeg"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/edge/api"
	"github.com/semblance/semblance/edge/internal/testmedia"
	"github.com/semblance/semblance/edge/media"
	"github.com/semblance/semblance/edge/store/bolt"
	"github.com/semblance/semblance/edge/wire"
)

// server has an empty collection "c" of the user's own points, whose copy distance is 0.5.
type server struct {
	*testing.T
	url   string
	store *bolt.Store
}

func newServer(t *testing.T) server { return newServerWith(t, func(*api.Options) {}) }

func newServerWith(t *testing.T, change func(*api.Options)) server {
	db, err := bolt.Open(t.TempDir(), bolt.Write)
	if err != nil {
		t.Fatal(err)
	}
	app := fstest.MapFS{"index.html": {Data: []byte("the app")}}
	options := api.Options{Catalog: db, App: app, Originals: media.NewOriginals(), Log: slog.New(slog.DiscardHandler)}
	change(&options)
	listening := httptest.NewServer(api.New(options))
	t.Cleanup(func() { listening.Close(); db.Close() })
	s := server{t, listening.URL, db}
	s.expect("PUT /v1/collections/c", `{"features":"points","copyDistance":0.5}`, 201, `"items":0`)
	return s
}

type head struct {
	StatusCode int
	Header     http.Header
}

// send makes a request, given as "METHOD /path" and then header lines.
func (s server) send(request, body string) (head, []byte) {
	s.Helper()
	lines := strings.Split(request, "\n")
	method, path, _ := strings.Cut(lines[0], " ")
	r, err := http.NewRequestWithContext(s.Context(), method, s.url+path, strings.NewReader(body))
	if err != nil {
		s.Fatal(err)
	}
	for _, line := range lines[1:] {
		name, value, _ := strings.Cut(line, ": ")
		if r.Header.Set(name, value); name == "Host" {
			r.Host = value
		}
	}
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		s.Fatal(err)
	}
	defer response.Body.Close()
	answer, _ := io.ReadAll(response.Body)
	return head{response.StatusCode, response.Header}, answer
}

// expect sends a request and checks the answer.
func (s server) expect(request, body string, status int, parts ...string) string {
	s.Helper()
	response, answer := s.send(request, body)
	if isProblem := response.Header.Get("Content-Type") == "application/problem+json"; response.StatusCode != status || isProblem != (status >= 400) {
		s.Errorf("%s %.80s: %d %.300s; want %d", request, body, response.StatusCode, answer, status)
	}
	for _, part := range parts {
		if !bytes.Contains(answer, []byte(part)) {
			s.Errorf("%s %.80s: %.300s lacks %s", request, body, answer, part)
		}
	}
	return string(answer)
}

func point(x any) string { return fmt.Sprintf(`"signature":{"points":[[%v]],"weights":[1]}`, x) }

func (s server) found(body string) string {
	s.Helper()
	var answer struct{ Results []struct{ ID string } }
	_ = json.Unmarshal([]byte(s.expect("POST /v1/collections/c/search", body, 200)), &answer)
	return fmt.Sprint(answer.Results)
}

func TestCollections(t *testing.T) {
	s := newServer(t)
	s.expect("PUT /v1/collections/p", `{"profile":"image"}`, 201, `"name":"image-1"`)
	s.expect("PUT /v1/collections/p", s.expect("GET /v1/collections/p", "", 200), 200)
	s.expect("PUT /v1/collections/p", `{"profile":"image-classic"}`, 409, "image-1", "image-classic-1")
	s.expect("PUT /v1/collections/q", `{"profile":{"features":"image","k":8}}`, 201, `"name":"image-1-`, `"k":8`)
	s.expect("PUT /v1/collections/r", `{"profile":"smell"}`, 400, "smell")
	s.expect("PUT /v1/collections/r", `{"features":"image","kk":8}`, 400, "kk")
	s.expect("PUT /v1/collections/a%2Fb", `{"profile":"image"}`, 400, "collection")
	s.expect("GET /v1/collections", "", 200, `"name":"c"`, `"name":"p"`)
	s.expect("DELETE /v1/collections/p", "", 204)
	s.expect("DELETE /v1/collections/p", "", 404)
	s.expect("POST /v1/collections/p/search", "{}", 404)
	s.expect("GET /", "", 200, "the app")
	s.expect("GET /v1/nothing", "", 404)
}

func TestSearch(t *testing.T) {
	s := newServer(t)
	batch := "\ufeff" + `{"id":"b",` + point(1) + `,"meta":{"shop":7.0,"tags":["x","y"]}}` + "\r\n\r\n" +
		`{"id":"a",` + point(1) + `,"meta":{"shop":"7"}}` + "\n" + `{"id":"c",` + point(3) + `}`
	s.expect("POST /v1/collections/c/items", batch, 200, `"items":3`)
	for body, want := range map[string]string{
		point(0):                                     "[{a} {b} {c}]",
		point(4) + `,"n":1`:                          "[{c}]",
		point(0) + `,"metric":"emd","radius":1`:      "[{a} {b}]",
		point(2.9) + `,"radius":"copy"`:              "[{c}]",
		point(0) + `,"filter":{"shop":7}`:            "[{b}]",
		point(0) + `,"filter":{"shop":["7",8]}`:      "[{a}]",
		point(0) + `,"filter":{"tags":"y","shop":8}`: "[]",
		`"id":"a"`: "[{b} {c}]",
	} {
		if got := s.found("{" + body + "}"); got != want {
			t.Errorf("%s: got %s, want %s", body, got, want)
		}
	}
	binary := s.expect("GET /v1/collections/c/items/c\nAccept: application/octet-stream", "", 200)
	s.expect("POST /v1/collections/c/search?n=1&metric=emd&filter="+url.QueryEscape(`{"tags":"x"}`), binary, 200, `"results":[{"id":"b","distance":2,`)
	s.expect("POST /v1/collections/c/match", "{"+point(3.1)+"}", 200, `{"match":true}`)
	s.expect("POST /v1/collections/c/match", "{"+point(9)+`,"radius":100}`, 200, `{"match":false}`)
	s.expect("POST /v1/compare", `{"a":{`+point(1)+`},"b":{"points":[[4]],"weights":[1]},"metric":"emd","ground":"l2sq"}`, 200, `{"distance":9}`)
	for body, want := range map[string]string{`"n":0`: "n: ", `"n":1e9`: "n: ", `"radius":-1`: "radius", `"metric":"cos"`: "metric", `"filter":{"a":{}}`: "filter"} {
		s.expect("POST /v1/collections/c/search", "{"+point(0)+","+body+"}", 400, want)
	}
	s.expect("POST /v1/collections/c/search", `{"id":"z"}`, 404)
	s.expect("GET /v1/collections/c/items?limit=2", "", 200, `"id":"a"`, `"next":"b"`)
	s.expect("GET /v1/collections/c/items?limit=2&after=b", "", 200, `{"items":[{"id":"c","meta":{}}]}`)

	for _, accept := range []string{"application/jsonl", "application/octet-stream"} {
		s.expect("PUT /v1/collections/d", `{"profile":"points"}`, 201)
		s.expect("POST /v1/collections/d/items", s.expect("GET /v1/collections/c/export\nAccept: "+accept, "", 200), 200)
		if got, want := s.expect("GET /v1/collections/d/export", "", 200), s.expect("GET /v1/collections/c/export", "", 200); got != want {
			t.Errorf("%s came back as %s", want, got)
		}
		s.expect("DELETE /v1/collections/d", "", 204)
	}
}

func TestIDsStayText(t *testing.T) {
	s := newServer(t)
	for _, id := range []string{"a/b", "../../etc/passwd", `"<b>&'`, "-rf", "100%", "%2F", "é ?#", "x/preview", "a+b"} {
		path := "/v1/collections/c/items/" + url.PathEscape(id)
		s.expect("PUT "+path, "{"+point(1)+"}", 200)
		var got struct{ ID string }
		if _ = json.Unmarshal([]byte(s.expect("GET "+path, "", 200)), &got); got.ID != id {
			t.Errorf("%q came back as %q", id, got.ID)
		}
		s.expect("DELETE "+path, "", 204)
		s.expect("GET "+path, "", 404)
	}
}

func TestBadSignaturesAreRefusedByFieldAndNothingIsStored(t *testing.T) {
	s := newServer(t)
	for bad, want := range map[string]string{
		point("NaN"): "signature.points[0][0]", point("null"): "signature.points[0][0]", point("1e99"): "signature.points[0][0]",
		point(`"1"`): "signature.points[0][0]", point("1,2"): "2 dimensions",
		`"signature":{"points":[[1]],"weights":[-1]}`:                    "signature.weights[0]",
		`"signature":{"points":[[1]]}`:                                   "signature.weights",
		`"signature":{"points":[[1],[1,2]],"weights":[1,1]}`:             "signature.points[1]",
		`"signature":{"profile":"image-1","points":[[1]],"weights":[1]}`: "image-1",
		`"signature":7`: "signature: must be an object", `"meta":{}`: "signature: is missing", point(1) + `,"meta":[]`: "meta",
		`"windows":[{"start":2,"end":1,` + point(1) + `}]`: "windows[0]",
	} {
		s.expect("POST /v1/collections/c/items", `{"id":"good",`+point(1)+"}\n"+`{"id":"bad",`+bad+"}", 400, want)
	}
	s.expect("POST /v1/collections/c/items", "SMI\x01\x00\x01a", 400, "cut short")
	s.expect("POST /v1/collections/c/items", strings.Repeat(`{"id":"a",`+point(1)+"}\n", api.MaxBatch+1), 413, "10000")
	s.expect("GET /v1/collections/c", "", 200, `"items":0`)
}

func TestOnlyFilesIndexedFromTheServersDiskHavePreviews(t *testing.T) {
	s := newServer(t)
	path := testmedia.Write(t, filepath.Join(t.TempDir(), "photo.png"), testmedia.PNG(testmedia.Scene(1, 640, 480)))
	info, _ := os.Stat(path)
	source, _ := json.Marshal(media.SourceOf(path, info))
	route := "/v1/collections/c/items/" + url.PathEscape(path)
	upload := fmt.Sprintf(`{%s,"source":%s,"Source":%[2]s,"meta":{"path":%q,"source":%[2]s}}`, point(1), source, path)
	s.expect("PUT "+route, upload, 200)
	s.expect("GET "+route+"/preview", "", 404)
	s.expect("GET "+route+"/media", "", 404)

	it, _ := wire.ParseItem([]byte("{" + point(1) + "}"))
	it.ID, it.Source = path, media.SourceOf(path, info)
	c, _ := s.store.Open(t.Context(), "c")
	if err := c.Apply(t.Context(), collection.Batch{Put: []collection.Item{it}}); err != nil {
		t.Fatal(err)
	}
	if size, err := jpeg.DecodeConfig(strings.NewReader(s.expect("GET "+route+"/preview", "", 200))); err != nil || size.Width != 320 {
		t.Errorf("%+v, %v", size, err)
	}
	s.expect("POST /v1/collections/c/search", "{"+point(1)+"}", 200, `"preview":true`)
	s.expect("GET /v1/collections/c/export", "", 200, `{"id":"photo.png"`)

	s.expect("PUT "+route, upload, 200)
	s.expect("GET "+route+"/preview", "", 404)
}

func TestOtherSitesPagesCanNeitherReadNorWrite(t *testing.T) {
	s := newServer(t)
	for _, header := range []string{"Origin: https://shop.example", "Origin: null", "Origin: http://localhost:1", "Host: shop.example", "Sec-Fetch-Site: cross-site"} {
		s.expect("GET /v1/collections\n"+header, "", 403)
		s.expect("POST /v1/collections/c/items\n"+header, `{"id":"a",`+point(1)+"}", 403)
	}
	s.expect("GET /v1/collections/c\nSec-Fetch-Site: same-origin\nOrigin: "+s.url, "", 200, `"items":0`)
}
