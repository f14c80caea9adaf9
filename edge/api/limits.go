package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"runtime"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"
	"golang.org/x/time/rate"

	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/fields"
)

// The limits of one request. Those of a signature and an item are in package signature.
const (
	MaxBody     = 64 << 20 // bytes
	MaxDeletion = 16 << 20 // bytes of a list of IDs
	MaxBatch    = 10_000   // items
	MaxResults  = 1000
	MaxPage     = 1000 // items

	MaxArrays       = 3_000_000 // in a JSON body, where each point is one
	MaxBatchWindows = 500_000
	MaxBatchFields  = 1_000_000 // values of metadata that filters can ask for
	MaxQueryWindows = 20_000
	MaxWindowPairs  = 250_000 // in a comparison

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
	// metadata, and on the values of a filter, for a host with little memory.
	Values int
}

// load is what the server is doing now.
type load struct {
	requests, bodies atomic.Int64
	rates            middleware.RateLimiterStore
	// heavy has a place for each core. Large signatures take turns there, since each
	// may need much memory.
	heavy chan struct{}
}

func (s *server) setLimits() {
	s.QueryTime, s.Requests, s.Bodies = cmp.Or(s.QueryTime, DefaultQueryTime), cmp.Or(s.Requests, DefaultRequests), cmp.Or(s.Bodies, DefaultBodies)
	s.heavy = make(chan struct{}, runtime.GOMAXPROCS(0))
	if perSecond := *cmp.Or(s.Rate, new(float64(DefaultRate))); perSecond > 0 {
		s.rates = middleware.NewRateLimiterMemoryStoreWithConfig(middleware.RateLimiterMemoryStoreConfig{
			Rate: rate.Limit(perSecond), Burst: int(math.Ceil(min(2*perSecond, math.MaxInt32))),
		})
	}
}

func (s *server) withinRate(c echo.Context, g *Grant) bool {
	if s.rates == nil || s.Rate == nil && g != nil && g.may(Admin) {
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

func later(c echo.Context, status, seconds int, detail string) error {
	c.Response().Header().Set(echo.HeaderRetryAfter, strconv.Itoa(seconds))
	return echo.NewHTTPError(status, detail)
}

var errOverloaded = errors.New("the server is overloaded")

// admit runs a request if there is room for it.
func (s *server) admit(c echo.Context, next echo.HandlerFunc) error {
	defer s.requests.Add(-1)
	if s.requests.Add(1) > s.Requests {
		return errOverloaded
	}
	r := c.Request()
	counted := &countedBody{ReadCloser: r.Body, server: s}
	r.Body = counted
	defer func() { r.Body = counted.ReadCloser; s.bodies.Add(-counted.bytes) }()
	return next(c)
}

// countedBody counts bytes as they arrive, so that a false length reserves nothing.
type countedBody struct {
	io.ReadCloser
	server *server
	bytes  int64
}

func (b *countedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if b.bytes += int64(n); b.server.bodies.Add(int64(n)) > b.server.Bodies {
		return n, errOverloaded
	}
	return n, err
}

func tooLarge(format string, args ...any) error {
	return echo.NewHTTPError(http.StatusRequestEntityTooLarge, fmt.Sprintf(format, args...))
}

// A pair of points costs its dimensions, and about this much besides.
const (
	kernelWork    = 8
	transportWork = 64
)

// heavyWork is that of a signature of about 500 points.
const heavyWork = 4e6

// cost adds up the items of a request.
type cost struct {
	windows, fields int
	// most is [Limits.Values].
	most int
	// work is that of each window's ⟨X,X⟩, and largest that of the dearest.
	points, work, largest float64
}

func (k *cost) add(it signature.Item) error {
	for _, w := range it.Windows {
		n := float64(w.Signature.Len())
		work := n * n * float64(w.Signature.Dims()+kernelWork)
		k.points, k.work, k.largest = k.points+n, k.work+work, max(k.largest, work)
	}
	switch k.windows, k.fields = k.windows+len(it.Windows), k.fields+len(fields.Of(it.Meta)); {
	case k.windows > cmp.Or(k.most, MaxBatchWindows):
		return tooLarge("the request is past the limit of %d windows", cmp.Or(k.most, MaxBatchWindows))
	case k.fields > cmp.Or(k.most, MaxBatchFields):
		return tooLarge("the request is past the limit of %d values of metadata", cmp.Or(k.most, MaxBatchFields))
	case k.work > MaxWork:
		return tooLarge("the request is past the limit of work: points² × (dimensions + %d), over all windows, may be %g", kernelWork, MaxWork)
	}
	return nil
}

// costOfComparing refuses a comparison that would take too long.
func costOfComparing(a, b signature.Item, metric refine.Metric) (cost, error) {
	var x, y cost
	if err := cmp.Or(x.add(a), y.add(b)); err != nil {
		return x, err
	}
	extra := kernelWork
	if metric == refine.EMD {
		extra = transportWork
	}
	work := x.points * y.points * float64(a.Windows[0].Signature.Dims()+extra)
	if float64(x.windows)*float64(y.windows) > MaxWindowPairs {
		return x, tooLarge("the comparison is past the limit of %d pairs of windows; store one side and search for the other", MaxWindowPairs)
	} else if work > MaxCompareWork {
		return x, tooLarge("the comparison is past the limit of work: a's points × b's points × (dimensions + %d) may be %g", extra, MaxCompareWork)
	}
	return cost{largest: max(work, x.work, y.work)}, nil
}

// run does a request's work within the time for a query, unless its client has gone.
func (s *server) run(c echo.Context, k cost, work func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(c.Request().Context(), s.QueryTime)
	defer cancel()
	if k.largest > heavyWork {
		select {
		case s.heavy <- struct{}{}:
			defer func() { <-s.heavy }()
		case <-ctx.Done():
			return errOverloaded
		}
	}
	err := ctx.Err()
	if err == nil {
		err = work(ctx)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return later(c, http.StatusServiceUnavailable, 60, fmt.Sprintf("the query ran past the limit of %v", s.QueryTime))
	}
	return err
}

func costOfQuery(it signature.Item) (k cost, err error) {
	if len(it.Windows) > MaxQueryWindows {
		return k, tooLarge("the query is past the limit of %d windows", MaxQueryWindows)
	}
	err = k.add(it)
	return k, err
}
