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

// observe logs and counts each request.
func (s *server) observe(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		defer s.record(c, time.Now())
		if err := next(c); err != nil {
			s.fail(err, c)
		}
		return nil
	}
}

// record leaves out the URL, headers and body, and the detail of a refusal, since those may
// hold tokens, IDs, filters and signatures.
func (s *server) record(c echo.Context, began time.Time) {
	took := time.Since(began)
	r := c.Request()
	status := c.Response().Status
	route := r.Method + " " + c.Path()
	if !s.routes[route] {
		route = "other"
	}
	if s.Metrics != nil {
		s.Metrics.Observe(route, status, took)
	}
	level := slog.LevelDebug
	if status >= http.StatusBadRequest || isWrite(r.Method, route) {
		level = slog.LevelInfo
	}
	if !s.Log.Enabled(r.Context(), level) {
		return
	}
	fields := []slog.Attr{
		slog.String("route", route),
		slog.Int("status", status),
		slog.Float64("millis", float64(took.Microseconds())/1000),
		slog.String("client", c.RealIP()),
	}
	if g := grantOf(c); g != nil {
		name := parameter(c, "collection")
		fields = append(fields, slog.String("tokenID", g.ID), slog.String("collection", name[:min(len(name), 256)]))
	}
	s.Log.LogAttrs(r.Context(), level, "request", fields...)
}

func isWrite(method, route string) bool {
	if method == http.MethodPost {
		return strings.HasSuffix(route, "/items") || strings.HasSuffix(route, "/delete")
	}
	return method == http.MethodPut || method == http.MethodPatch || method == http.MethodDelete
}

func (s *server) metrics(c echo.Context) error {
	if s.Metrics == nil {
		return echo.ErrNotFound
	}
	s.Metrics.ServeHTTP(c.Response(), c.Request())
	return nil
}
