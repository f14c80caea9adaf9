// Package api is Semblance's HTTP API, as Echo routes over any [store.Catalog]. It uses
// no files and no process, so it builds for WebAssembly too. docs/http.md describes it.
package api

import (
	"context"
	_ "embed"
	"io/fs"
	"log/slog"
	"net/http"
	"path"

	"github.com/labstack/echo/v4"

	"github.com/semblance/semblance/core/signature"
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
	// Tokens may be nil for a server that is only for this machine.
	Tokens Tokens
	// Origins are the other sites whose pages may call the API, such as https://shop.example.
	// With tokens, one may be * or hold a * for its subdomains.
	Origins []string
	// ClientAddress defaults to the address of the connection.
	ClientAddress func(*http.Request) string
	// Metrics may be nil.
	Metrics Metrics
	Limits
}

// Originals shows the file behind an item's Source. Only indexing on the server's own
// machine sets a Source: a request can set only an origin.
type Originals interface {
	// Thumbnail returns a small JPEG.
	Thumbnail(ctx context.Context, source signature.Source) ([]byte, error)
	// Serve answers with a sound or video file itself.
	Serve(w http.ResponseWriter, r *http.Request, source signature.Source) error
}

type server struct {
	Options
	load
	routes map[string]bool
}

//go:embed openapi.json
var openAPI []byte

// New returns the API.
func New(o Options) http.Handler {
	if o.Log == nil {
		o.Log = slog.Default()
	}
	s, e := &server{Options: o, routes: map[string]bool{}}, echo.New()
	s.setLimits()
	if e.HTTPErrorHandler, e.IPExtractor = s.fail, o.ClientAddress; e.IPExtractor == nil {
		e.IPExtractor = echo.ExtractIPDirect()
	}
	e.Pre(routeByRawPath)
	if e.Use(s.observe, secureHeaders); len(o.Origins) > 0 {
		e.Use(allowOrigins(o.Origins))
	}

	e.GET("/healthz", func(c echo.Context) error { return reply(c, http.StatusOK, map[string]string{"status": "ok"}) })
	e.GET("/openapi.json", func(c echo.Context) error { return c.Blob(http.StatusOK, echo.MIMEApplicationJSON, openAPI) })
	e.GET("/metrics", s.metrics, s.needs(Monitor))
	e.POST("/v1/compare", s.compare, s.needs(Search))
	e.GET("/v1/collections", s.listCollections, s.needs(anyToken))
	const one, item = "/v1/collections/:collection", "/v1/collections/:collection/items/:id"
	e.PUT(one, s.putCollection, s.needs(Admin))
	e.GET(one, s.in(s.getCollection), s.needs(anyToken))
	e.DELETE(one, s.dropCollection, s.needs(Admin))
	e.GET(one+"/items", s.in(s.listItems), s.needs(Search))
	e.POST(one+"/items", s.in(s.putItems), s.needs(Add))
	e.POST(one+"/delete", s.in(s.deleteItems), s.needs(Admin))
	e.PUT(item, s.in(s.putItem), s.needs(Add))
	e.GET(item, s.in(s.getItem), s.needs(Admin))
	e.DELETE(item, s.in(s.deleteItem), s.needs(Admin))
	e.GET(item+"/preview", s.in(s.preview), s.needs(Admin))
	e.GET(item+"/media", s.in(s.media), s.needs(Admin))
	e.POST(one+"/search", s.in(s.search), s.needs(Search))
	e.POST(one+"/match", s.in(s.match), s.needs(Match))
	e.GET(one+"/export", s.in(s.export), s.needs(Admin))
	for _, r := range e.Routes() {
		s.routes[r.Method+" "+r.Path] = true
	}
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
