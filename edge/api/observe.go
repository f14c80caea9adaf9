package api

import (
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/labstack/echo/v4"
)

// Metrics counts requests, and serves the counts at /metrics.
type Metrics interface {
	http.Handler
	// Observe notes one request. Routes are few: they hold no names or IDs.
	Observe(route string, status int, took time.Duration)
}

// observe logs and counts each request. It leaves out the URL, headers and body, and the
// detail of a refusal, since those may hold tokens, IDs, filters and signatures.
func (s *server) observe(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		began := time.Now()
		defer func() {
			r, status, took := c.Request(), c.Response().Status, time.Since(began)
			route := r.Method + " " + c.Path()
			if !s.routes[route] {
				route = "other"
			}
			if s.Metrics != nil {
				s.Metrics.Observe(route, status, took)
			}
			level := slog.LevelDebug
			if status >= http.StatusBadRequest || r.Method == http.MethodPut || r.Method == http.MethodDelete ||
				r.Method == http.MethodPost && (strings.HasSuffix(route, "/items") || strings.HasSuffix(route, "/delete")) {
				level = slog.LevelInfo
			}
			if !s.Log.Enabled(r.Context(), level) {
				return
			}
			fields := []slog.Attr{slog.String("route", route), slog.Int("status", status), slog.Float64("millis", float64(took.Microseconds())/1000), slog.String("client", c.RealIP())}
			if g := grantOf(c); g != nil {
				name := parameter(c, "collection")
				fields = append(fields, slog.String("tokenID", g.ID), slog.String("collection", name[:min(len(name), 256)]))
			}
			s.Log.LogAttrs(r.Context(), level, "request", fields...)
		}()
		if err := next(c); err != nil {
			s.fail(err, c)
		}
		return nil
	}
}

func (s *server) metrics(c echo.Context) error {
	if s.Metrics == nil {
		return echo.ErrNotFound
	}
	s.Metrics.ServeHTTP(c.Response(), c.Request())
	return nil
}
