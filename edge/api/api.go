// Package api is Semblance's HTTP API, as Echo routes over any [store.Catalog]. It builds
// for WebAssembly too. docs/http.md describes it.
package api

import (
	"context"
	_ "embed"
	"io/fs"
	"log/slog"
	"net/http"

	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"

	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/store"
)

// Options says what a server serves.
type Options struct {
	Catalog store.Catalog
	// App, if not nil, is the web app's files. They must not change.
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
	// ClientAddress defaults to the address of the connection. See [BehindProxies].
	ClientAddress func(*http.Request) string
	// Metrics may be nil.
	Metrics Metrics
	Limits
}

// Originals shows the file behind an item's Source. Only indexing on the server's own
// machine sets a Source's path: a request can set only an origin.
type Originals interface {
	// Thumbnail returns a small JPEG.
	Thumbnail(ctx context.Context, source signature.Source) ([]byte, error)
	// Serve answers with a sound or video file itself.
	Serve(w http.ResponseWriter, r *http.Request, source signature.Source) error
}

type server struct {
	Options
	// routes holds each method and path, as "GET /healthz".
	routes map[string]bool
	paths  hiddenPaths

	// rates is nil if there is no limit.
	rates middleware.RateLimiterStore
	load  load
	// heavy has a place for each core. Large signatures take turns there, since each
	// may need much memory.
	heavy chan struct{}
}

//go:embed openapi.json
var openAPI []byte

// New returns the API.
func New(o Options) http.Handler {
	if o.Log == nil {
		o.Log = slog.Default()
	}
	if o.ClientAddress == nil {
		o.ClientAddress = echo.ExtractIPDirect()
	}
	s := &server{Options: o, routes: map[string]bool{}}
	s.setLimits()

	e := echo.New()
	e.HTTPErrorHandler = s.fail
	e.IPExtractor = o.ClientAddress
	e.Pre(routeByRawPath)
	e.Use(s.observe, secureHeaders)
	if len(o.Origins) > 0 {
		e.Use(allowOrigins(o.Origins))
	}
	s.addRoutes(e)
	for _, r := range e.Routes() {
		s.routes[r.Method+" "+r.Path] = true
	}
	if o.App != nil {
		e.RouteNotFound("/*", (&app{files: o.App}).serve)
	}
	return e
}

func (s *server) addRoutes(e *echo.Echo) {
	e.GET("/healthz", func(c echo.Context) error {
		return reply(c, http.StatusOK, map[string]string{"status": "ok"})
	}, noParameters)
	e.GET("/openapi.json", func(c echo.Context) error {
		return c.Blob(http.StatusOK, echo.MIMEApplicationJSON, openAPI)
	}, noParameters)
	e.GET("/metrics", s.metrics, s.needs(Monitor))
	e.POST("/v1/compare", s.compare, s.needs(Search))
	e.GET("/v1/collections", s.listCollections, s.needs(anyToken))

	const collection = "/v1/collections/:collection"
	e.PUT(collection, s.putCollection, s.needs(Admin))
	e.GET(collection, s.open(s.getCollection), s.needs(anyToken))
	e.DELETE(collection, s.dropCollection, s.needs(Admin))
	e.GET(collection+"/items", s.open(s.listItems), s.needs(Search, "after", "limit", "filter"))
	e.POST(collection+"/items", s.open(s.putItems), s.needs(Add, "replace"))
	e.POST(collection+"/delete", s.open(s.deleteItems), s.needs(Write))
	e.POST(collection+"/search", s.open(s.search), s.needs(Search, searchSettings...))
	e.POST(collection+"/match", s.open(s.match), s.needs(Match))
	e.GET(collection+"/export", s.open(s.export), s.needs(Admin))

	const item = collection + "/items/:id"
	e.PUT(item, s.open(s.putItem), s.needs(Add, "replace"))
	e.PATCH(item, s.open(s.patchItem), s.needs(Write))
	e.GET(item, s.open(s.getItem), s.needs(Admin))
	e.DELETE(item, s.open(s.deleteItem), s.needs(Write))
	e.GET(item+"/preview", s.open(s.preview), s.needs(Admin))
	e.GET(item+"/media", s.open(s.media), s.needs(Admin))
}

// open gives a handler the collection that its route names.
func (s *server) open(handle func(echo.Context, store.Collection) error) echo.HandlerFunc {
	return func(c echo.Context) error {
		items, err := s.Catalog.Open(c.Request().Context(), parameter(c, "collection"))
		if err != nil {
			return err
		}
		return handle(c, items)
	}
}
