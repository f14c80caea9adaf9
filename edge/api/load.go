package api

import (
	"errors"
	"io"
	"sync"

	"github.com/labstack/echo/v4"
)

var errOverloaded = errors.New("the server is overloaded")

// usage is what some requests in progress hold.
type usage struct{ requests, bytes int64 }

// account names the requests of one token, of one address, of both, or with neither, of everyone.
type account struct{ token, address string }

// share is the most of the server's capacity that an account may use, in quarters.
type share struct {
	account
	quarters int64
}

// sharesOf keeps any token or address from taking all of the server, and one address from
// taking all that a token in a public page may have.
func sharesOf(c echo.Context) []share {
	everyone := share{account{}, 4}
	g := grantOf(c)
	if g == owner {
		return []share{everyone}
	}
	token, address := "token "+g.ID, "address "+c.RealIP()
	return []share{everyone, {account{token: token}, 3}, {account{address: address}, 3}, {account{token, address}, 2}}
}

// load is what the server is doing now.
type load struct {
	capacity usage
	mutex    sync.Mutex
	used     map[account]usage
}

// add counts more for some accounts, and reports whether all are still within their shares.
func (l *load) add(shares []share, more usage) (within bool) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	within = true
	for _, s := range shares {
		used := l.used[s.account]
		used.requests += more.requests
		used.bytes += more.bytes
		l.used[s.account] = used
		if used.requests == 0 {
			delete(l.used, s.account)
		}
		quarters := s.quarters
		if used.requests == 1 {
			quarters = 4 // or a request that is larger than a share could never run
		}
		if used.requests > quartersOf(l.capacity.requests, quarters) && more.requests > 0 ||
			used.bytes > quartersOf(l.capacity.bytes, quarters) && more.bytes > 0 {
			within = false
		}
	}
	return within
}

func quartersOf(whole, quarters int64) int64 { return whole/4*quarters + whole%4*quarters/4 }

// admit runs a request if the server has the capacity for it.
func (s *server) admit(c echo.Context, next echo.HandlerFunc) error {
	r := c.Request()
	body := &countedBody{ReadCloser: r.Body, load: &s.load, shares: sharesOf(c)}
	r.Body = body
	defer func() {
		r.Body = body.ReadCloser
		s.load.add(body.shares, usage{requests: -1, bytes: -body.bytes})
	}()
	if !s.load.add(body.shares, usage{requests: 1}) {
		return errOverloaded
	}
	return next(c)
}

// countedBody counts bytes as they arrive, so that a false length reserves nothing.
type countedBody struct {
	io.ReadCloser
	load   *load
	shares []share
	bytes  int64
}

func (b *countedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.bytes += int64(n)
	if !b.load.add(b.shares, usage{bytes: int64(n)}) {
		return n, errOverloaded
	}
	return n, err
}
