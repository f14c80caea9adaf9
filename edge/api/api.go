// Package api is Semblance's HTTP API, as Echo routes over any [store.Catalog].
package api

import (
	"context"
	"io/fs"
	"log/slog"
	"net/http"
	"path"

	"github.com/labstack/echo/v4"

	"github.com/semblance/semblance/edge/store"
)

// Options says what a server serves.
type Options struct {
	Catalog store.Catalog
	// App, if not nil, is the web app's files.
	App fs.FS
	// Originals, if not nil, shows the files that were indexed from this machine.
	Originals Originals
	// Log defaults to [slog.Default].
	Log *slog.Logger
}

// Originals shows the file behind an item's Source. Only indexing on the server's own
// machine sets a Source: no request can.
type Originals interface {
	// Thumbnail returns a small JPEG.
	Thumbnail(ctx context.Context, source string) ([]byte, error)
	// Serve answers with a sound or video file itself.
	Serve(w http.ResponseWriter, r *http.Request, source string) error
}

// The limits of one request. Those of a signature and an item are in package signature.
const (
	MaxBody    = 64 << 20 // bytes
	MaxBatch   = 10_000   // items
	MaxResults = 1000
	MaxPage    = 1000 // items
)

type server struct{ Options }

// New returns the API.
func New(o Options) http.Handler {
	if o.Log == nil {
		o.Log = slog.Default()
	}
	s, e := &server{o}, echo.New()
	e.HTTPErrorHandler = s.fail
	e.Pre(routeByRawPath)
	e.Use(secureHeaders, ownPagesOnly)

	e.GET("/healthz", func(c echo.Context) error { return reply(c, http.StatusOK, map[string]string{"status": "ok"}) })
	e.POST("/v1/compare", s.compare)
	e.GET("/v1/collections", s.listCollections)
	const one, item = "/v1/collections/:collection", "/v1/collections/:collection/items/:id"
	e.PUT(one, s.putCollection)
	e.GET(one, s.in(s.getCollection))
	e.DELETE(one, s.dropCollection)
	e.GET(one+"/items", s.in(s.listItems))
	e.POST(one+"/items", s.in(s.putItems))
	e.PUT(item, s.in(s.putItem))
	e.GET(item, s.in(s.getItem))
	e.DELETE(item, s.in(s.deleteItem))
	e.GET(item+"/preview", s.in(s.preview))
	e.GET(item+"/media", s.in(s.media))
	e.POST(one+"/search", s.in(s.search))
	e.POST(one+"/match", s.in(s.match))
	e.GET(one+"/export", s.in(s.export))
	if o.App != nil {
		e.RouteNotFound("/*", s.app)
	}
	return e
}

// in opens the collection that a route names.
func (s *server) in(handle func(echo.Context, store.Collection) error) echo.HandlerFunc {
	return func(c echo.Context) error {
		items, err := s.Catalog.Open(c.Request().Context(), parameter(c, "collection"))
		if err != nil {
			return err
		}
		return handle(c, items)
	}
}

func (s *server) app(c echo.Context) error {
	r := c.Request()
	if _, err := fs.Stat(s.App, path.Clean("./"+r.URL.Path)); err != nil || r.Method != http.MethodGet && r.Method != http.MethodHead {
		return echo.ErrNotFound
	}
	c.Response().Header().Set("Cache-Control", "no-cache")
	http.FileServerFS(s.App).ServeHTTP(c.Response(), r)
	return nil
}
