package api

import (
	"cmp"
	"math"
	"net"
	"net/http"
	"runtime"
	"strings"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"
	"golang.org/x/time/rate"
)

// The limits of one request. Those of a signature and an item are in package signature.
const (
	MaxBody     = 64 << 20 // bytes
	MaxDeletion = 16 << 20 // bytes of a list of IDs
	MaxPatch    = 1 << 20  // bytes
	MaxBatch    = 10_000   // items
	MaxResults  = 1000
	MaxRank     = 10_000 // offset and n together, and candidates
	MaxPage     = 1000   // items

	MaxArrays       = 3_000_000 // in a JSON body, where each point is one
	MaxBatchWindows = 500_000
	MaxBatchFields  = 1_000_000 // values of metadata that filters can ask for
	MaxQueryWindows = 20_000
	MaxWindowPairs  = 250_000 // in a comparison

	// The marks of a fingerprint that is a query, and of each that is compared. A stored one
	// may be as long as a body.
	MaxQueryMarks   = 2_000_000
	MaxCompareMarks = 500_000

	// MaxWork and MaxCompareWork bound the arithmetic that cannot be stopped part way.
	MaxWork        = 2e10
	MaxCompareWork = 2e9
)

// The defaults of [Limits].
const (
	DefaultRate      = 500
	DefaultQueryTime = 30 * time.Second
	DefaultRequests  = 512
	DefaultBodies    = 4 * MaxBody
)

// Limits are those that an operator may change. A zero field has its default.
type Limits struct {
	// Rate is the requests a second of one token from one address, or 0 for no limit.
	// If nil it is DefaultRate, with no limit for administrators.
	Rate *float64
	// QueryTime is the longest that a search may take.
	QueryTime time.Duration
	// Requests is the most requests in progress, and Bodies the most bytes that they hold.
	Requests, Bodies int64
	// Values, if not 0, is a lower limit on the windows of a batch, on its values of
	// metadata, and on the values of a filter, for a host with little memory. A query may
	// then have ten times as many marks.
	Values int
}

func (s *server) setLimits() {
	s.QueryTime = cmp.Or(s.QueryTime, DefaultQueryTime)
	s.load.capacity = usage{requests: cmp.Or(s.Requests, DefaultRequests), bytes: cmp.Or(s.Bodies, DefaultBodies)}
	s.load.used = map[account]usage{}
	s.heavy = make(chan struct{}, runtime.GOMAXPROCS(0))

	perSecond := float64(DefaultRate)
	if s.Rate != nil {
		perSecond = *s.Rate
	}
	if perSecond > 0 {
		s.rates = middleware.NewRateLimiterMemoryStoreWithConfig(middleware.RateLimiterMemoryStoreConfig{
			Rate:  rate.Limit(perSecond),
			Burst: int(math.Ceil(min(2*perSecond, math.MaxInt32))),
		})
	}
}

// withinRate counts a request. The grant is nil for a caller with no valid token.
func (s *server) withinRate(c echo.Context, g *Grant) bool {
	exempt := s.Rate == nil && g != nil && g.may(Admin)
	if s.rates == nil || exempt {
		return true
	}
	// A token in a public page is shared by its visitors, so each address counts apart.
	client := c.RealIP()
	if g != nil {
		client += " " + g.ID
	}
	allowed, _ := s.rates.Allow(client) // a store in memory never fails
	return allowed
}

// BehindProxies is the [Options.ClientAddress] of a server that clients reach through a number of
// proxies, of which the nearest is on a private network. Each adds one address to X-Forwarded-For.
// Whatever comes before theirs was written by the client.
func BehindProxies(count int) func(*http.Request) string {
	direct := echo.ExtractIPDirect()
	return func(r *http.Request) string {
		address := direct(r)
		peer := net.ParseIP(address)
		if !peer.IsPrivate() && !peer.IsLoopback() && !peer.IsLinkLocalUnicast() || count < 1 {
			return address
		}
		hops := strings.Split(strings.Join(r.Header.Values(echo.HeaderXForwardedFor), ","), ",")
		claimed := strings.TrimSpace(hops[max(0, len(hops)-count)])
		if host, _, err := net.SplitHostPort(claimed); err == nil {
			claimed = host
		}
		if client := net.ParseIP(strings.Trim(claimed, "[]")); client != nil {
			return client.String()
		}
		return address
	}
}
