package api_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"image/jpeg"
	"io"
	"log/slog"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/api"
	"github.com/semblance/semblance/edge/internal/contract"
	"github.com/semblance/semblance/edge/internal/testmedia"
	"github.com/semblance/semblance/edge/media"
	"github.com/semblance/semblance/edge/store/bolt"
	"github.com/semblance/semblance/edge/wire"
)

// server has an empty collection "c" of the user's own points, whose copy distance is 0.5.
type server struct {
	contract.Server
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
	s := server{contract.Server{T: t, URL: listening.URL}, db}
	s.Expect("PUT /v1/collections/c", `{"features":"points","copyDistance":0.5}`, 201, `"items":0`)
	return s
}

var point = contract.Point

func TestTheAppIsServed(t *testing.T) { newServer(t).Expect("GET /", "", 200, "the app") }

func TestOnlyFilesIndexedFromTheServersDiskHavePreviews(t *testing.T) {
	s := newServer(t)
	path := testmedia.Write(t, filepath.Join(t.TempDir(), "photo.png"), testmedia.PNG(testmedia.Scene(1, 640, 480)))
	info, _ := os.Stat(path)
	source, _ := json.Marshal(media.SourceOf(path, info))
	route := "/v1/collections/c/items/" + url.PathEscape(path)
	upload := fmt.Sprintf(`{%s,"source":%s,"Source":%[2]s,"meta":{"path":%q,"source":%[2]s}}`, point(1), source, path)
	s.Expect("PUT "+route, upload, 200)
	s.Expect("GET "+route+"/preview", "", 404)
	s.Expect("GET "+route+"/media", "", 404)
	s.Expect("GET /v1/collections/c/export", "", 200, `{"id":"~`, `/photo.png"`)

	it, _ := wire.ParseItem([]byte("{" + point(1) + "}"))
	it.ID, it.Source = path, media.SourceOf(path, info)
	c, _ := s.store.Open(t.Context(), "c")
	if err := c.Apply(t.Context(), collection.Batch{Put: []signature.Item{it}}); err != nil {
		t.Fatal(err)
	}
	size, err := jpeg.DecodeConfig(strings.NewReader(s.Expect("GET "+route+"/preview", "", 200)))
	if err != nil || size.Width != 320 {
		t.Errorf("%+v, %v", size, err)
	}
	s.Expect("POST /v1/collections/c/search", "{"+point(1)+"}", 200, `"preview":true`)
	s.Expect("GET /v1/collections/c/export", "", 200, `{"id":"~`, `/photo.png"`)

	s.Expect("PUT "+route, upload, 200)
	s.Expect("GET "+route+"/preview", "", 404)
}

func TestOtherSitesPagesCanNeitherReadNorWrite(t *testing.T) {
	s := newServer(t)
	for _, header := range []string{"Origin: https://shop.example", "Origin: null", "Origin: http://localhost:1",
		"Host: shop.example", "Sec-Fetch-Site: cross-site"} {
		s.Expect("GET /v1/collections\n"+header, "", 403)
		s.Expect("POST /v1/collections/c/items\n"+header, `{"id":"a",`+point(1)+"}", 403)
	}
	s.Expect("GET /v1/collections/c\nSec-Fetch-Site: same-origin\nOrigin: "+s.URL, "", 200, `"items":0`)
}

func TestWithNoTokensAForwardedRequestIsNotLocal(t *testing.T) {
	open := newServer(t)
	locked, token := lockedServer(t, func(*api.Options) {})
	admin := token(api.Admin)
	for _, header := range []string{
		"Forwarded: for=192.0.2.1", "X-Forwarded-For: 127.0.0.1", "x-forwarded-proto: https",
		"X-Forwarded-Host: a.example",
		"X-Real-IP: 192.0.2.1", "Via: 1.1 proxy", "CF-Connecting-IP: 192.0.2.1",
	} {
		open.Expect("DELETE /v1/collections/c\n"+header, "", 403, "forwarded")
		locked.Expect("GET /v1/collections/c\n"+header+admin, "", 200)
	}
	open.Expect("GET /v1/collections/c", "", 200)
}

func TestTheAppIsCompressedAndNotSentTwice(t *testing.T) {
	module := strings.Repeat("a module ", 1000)
	s := newServerWith(t, func(o *api.Options) {
		o.App = fstest.MapFS{"index.html": {Data: []byte("the app")},
			"assets/core-Ab3_x-9Z.wasm": {Data: []byte(module)}}
	})
	const get = "GET /assets/core-Ab3_x-9Z.wasm\nAccept-Encoding: "
	head, body := s.Send(get+"br, gzip", "")
	reader, err := gzip.NewReader(bytes.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	text, _ := io.ReadAll(reader)
	if string(text) != module || head.Header.Get("Content-Type") != "application/wasm" ||
		head.Header.Get("Content-Encoding") != "gzip" ||
		!strings.Contains(head.Header.Get("Cache-Control"), "immutable") {
		t.Errorf("%d bytes with %v", len(text), head.Header)
	}
	s.Expect(get+"gzip;q=0", "", 200, module)

	page, _ := s.Send("GET /", "")
	if page.Header.Get("Cache-Control") != "no-cache" {
		t.Errorf("the page has %v", page.Header)
	}
	s.Expect("GET /\nIf-None-Match: "+page.Header.Get("ETag"), "", 304)
}
