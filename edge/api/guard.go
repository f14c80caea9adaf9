package api

import (
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"
)

const contentSecurityPolicy = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; " +
	"img-src 'self' blob: data: https: http:; media-src 'self' blob: https: http:; frame-ancestors 'none'"

func secureHeaders(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		h := c.Response().Header()
		h.Set("Content-Security-Policy", contentSecurityPolicy)
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Referrer-Policy", "no-referrer")
		// Without this, another site's <img> could show a preview, or learn that it exists.
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		return next(c)
	}
}

// IsLoopback reports whether a host, with or without a port, can only be this machine.
func IsLoopback(host string) bool {
	name := strings.ToLower((&url.URL{Host: host}).Hostname())
	return name == "localhost" || strings.HasSuffix(name, ".localhost") || net.ParseIP(name).IsLoopback()
}

// ownPagesOnly keeps other sites' pages out of a server with no tokens, unless they are
// allowed by their whole origin. The check of Host stops a page whose name has been
// pointed at this machine.
func (s *server) ownPagesOnly(r *http.Request) error {
	if !IsLoopback(r.Host) {
		return echo.NewHTTPError(http.StatusForbidden, "with no tokens, this server answers only to localhost and loopback addresses")
	}
	origin, site := r.Header.Get("Origin"), r.Header.Get("Sec-Fetch-Site")
	foreign := site != "" && site != "same-origin" && site != "none" || origin != "" && origin != "http://"+r.Host && origin != "https://"+r.Host
	if foreign && (origin == "" || !slices.Contains(s.Origins, origin)) {
		return echo.NewHTTPError(http.StatusForbidden, "this server does not answer other sites' pages; see --allow-origin")
	}
	return nil
}

func allowOrigins(origins []string) echo.MiddlewareFunc {
	return middleware.CORSWithConfig(middleware.CORSConfig{
		AllowOrigins:  origins,
		AllowMethods:  []string{http.MethodGet, http.MethodPut, http.MethodPost, http.MethodDelete},
		AllowHeaders:  []string{echo.HeaderAuthorization, echo.HeaderContentType, "Range"},
		ExposeHeaders: []string{echo.HeaderRetryAfter},
		MaxAge:        7200,
	})
}
