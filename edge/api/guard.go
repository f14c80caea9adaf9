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

// The app shows pictures from the addresses that items name, and talks to whichever server its user names.
const contentSecurityPolicy = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; " +
	"connect-src 'self' https: http:; " +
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

// forwardingHeaders are those by which proxies and tunnels say that a request is someone else's,
// besides any that begins with X-Forwarded.
var forwardingHeaders = []string{
	"Forwarded", "Via", "X-Real-Ip", "X-Client-Ip", "X-Original-Forwarded-For", "True-Client-Ip",
	"Cf-Connecting-Ip", "Fastly-Client-Ip", "Fly-Client-Ip", "X-Envoy-External-Address",
}

// ownPagesOnly keeps other machines and other sites' pages out of a server with no tokens, unless
// a site is allowed by its whole origin. The check of Host stops a page whose name has been
// pointed at this machine.
func (s *server) ownPagesOnly(r *http.Request) error {
	if !IsLoopback(r.Host) {
		return forbidden("with no tokens, this server answers only to localhost and loopback addresses")
	}
	for name := range r.Header {
		if strings.HasPrefix(name, "X-Forwarded") || slices.Contains(forwardingHeaders, name) {
			return forbidden("with no tokens, this server does not answer requests that were forwarded by a proxy; " +
				"make one with semblance token")
		}
	}
	origin := r.Header.Get("Origin")
	if origin != "" && slices.Contains(s.Origins, origin) {
		return nil
	}
	site := r.Header.Get("Sec-Fetch-Site")
	ownSite := site == "" || site == "same-origin" || site == "none"
	ownOrigin := origin == "" || origin == "http://"+r.Host || origin == "https://"+r.Host
	if !ownSite || !ownOrigin {
		return forbidden("this server does not answer other sites' pages; see --allow-origin")
	}
	return nil
}

func allowOrigins(origins []string) echo.MiddlewareFunc {
	return middleware.CORSWithConfig(middleware.CORSConfig{
		AllowOrigins:  origins,
		AllowMethods:  []string{http.MethodGet, http.MethodPut, http.MethodPost, http.MethodPatch, http.MethodDelete},
		AllowHeaders:  []string{echo.HeaderAuthorization, echo.HeaderContentType, "Range"},
		ExposeHeaders: []string{echo.HeaderRetryAfter},
		MaxAge:        7200,
	})
}
