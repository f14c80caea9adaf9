package api

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"time"
	"unicode/utf8"

	"github.com/labstack/echo/v4"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/store"
	"github.com/semblance/semblance/edge/wire"
)

// routeByRawPath has Echo always match the escaped path. Left alone it does so only for
// some paths, and a parameter could not be unescaped exactly once.
func routeByRawPath(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		c.Request().URL.RawPath = c.Request().URL.EscapedPath()
		return next(c)
	}
}

func parameter(c echo.Context, name string) string {
	value, _ := url.PathUnescape(c.Param(name)) // net/http has refused bad escapes
	return value
}

// body reads a request's body. Binary items are told by how they begin, whatever the
// Content-Type, since curl labels everything as a form.
func body(c echo.Context, limit int64) (data []byte, isBinary bool, err error) {
	r := c.Request()
	if r.ContentLength <= limit {
		data, err = readUpTo(r.Body, int(cmp.Or(max(r.ContentLength, 0), limit)+1))
	}
	switch {
	case max(r.ContentLength, int64(len(data))) > limit:
		return nil, false, tooLarge("the body is past the limit of %d bytes", limit)
	case errors.Is(err, errOverloaded), errors.Is(err, store.ErrFull), errors.As(err, new(*echo.HTTPError)): // a host's own limit
		return nil, false, err
	case err != nil:
		return nil, false, signature.Invalid("body", "could not be read: %v", err)
	case signature.IsBinary(data):
		return data, true, nil
	case isMedia.MatchString(http.DetectContentType(data)):
		return nil, false, signature.Invalid("body", "is media; a server takes only signatures, which the command line and the npm package make")
	case len(data) > MaxArrays && bytes.Count(data, []byte("[")) > MaxArrays:
		return nil, false, tooLarge("the body is past the limit of %d points in JSON; send fewer, or the binary form", MaxArrays)
	case len(data) > 0 && data[0] >= utf8.RuneSelf: // a byte-order mark
		data, err = io.ReadAll(wire.Text(bytes.NewReader(data)))
	}
	return data, false, err
}

var isMedia = regexp.MustCompile(`^(image|audio|video)/`)

// readUpTo takes room as bytes arrive, and never more than the most that may.
func readUpTo(r io.Reader, most int) (data []byte, err error) {
	for err == nil && len(data) < most {
		if len(data) == cap(data) {
			data = append(make([]byte, 0, min(most, max(16<<10, 4*len(data)+4))), data...)
		}
		var n int
		n, err = r.Read(data[len(data):cap(data)])
		data = data[:len(data)+n]
	}
	if err == io.EOF {
		err = nil
	}
	return data, err
}

func readJSON(c echo.Context, limit int64, into any) error {
	data, _, err := body(c, limit)
	if err != nil {
		return err
	}
	return wire.Unmarshal(data, into)
}

// takeTime lifts the deadline for an answer that may be very long.
func takeTime(c echo.Context) {
	_ = http.NewResponseController(c.Response()).SetWriteDeadline(time.Time{}) // a host may have none
}

// oneBinaryItem reads a body of exactly one binary item or signature.
func oneBinaryItem(data []byte) (signature.Item, error) {
	it, rest, err := signature.ReadItem(data)
	if err != nil {
		return signature.Item{}, err
	} else if len(rest) > 0 {
		return signature.Item{}, signature.Invalid("body", "holds more than one item")
	}
	return wire.Clean(it)
}

func wantsBinary(c echo.Context) bool {
	return c.Request().Header.Get(echo.HeaderAccept) == echo.MIMEOctetStream
}

func reply(c echo.Context, status int, value any) error {
	return replyAs(c, status, echo.MIMEApplicationJSON, value)
}

func replyAs(c echo.Context, status int, contentType string, value any) error {
	c.Response().Header().Set(echo.HeaderContentType, contentType)
	c.Response().Header().Set(echo.HeaderCacheControl, "no-store")
	c.Response().WriteHeader(status)
	return wire.WriteLine(c.Response(), value)
}

// statusClientGone is for logs and metrics, as in nginx: nobody is there to get it.
const statusClientGone = 499

// fail answers with a problem document.
func (s *server) fail(err error, c echo.Context) {
	status, detail := http.StatusInternalServerError, err.Error()
	switch e, isHTTP := errors.AsType[*echo.HTTPError](err); {
	case c.Response().Committed:
		panic(http.ErrAbortHandler) // so that half an answer cannot pass for a whole one
	case isHTTP:
		status, detail = e.Code, fmt.Sprint(e.Message)
	case errors.Is(err, signature.ErrInvalid):
		status = http.StatusBadRequest
	case errors.Is(err, collection.ErrNotFound):
		status = http.StatusNotFound
	case errors.Is(err, collection.ErrExists):
		status = http.StatusConflict
	case c.Request().Context().Err() != nil && (errors.Is(err, context.Canceled) || errors.Is(err, errOverloaded)):
		status = statusClientGone
	case errors.Is(err, errOverloaded):
		status = http.StatusServiceUnavailable
		c.Response().Header().Set(echo.HeaderRetryAfter, "1")
	case errors.Is(err, store.ErrUnavailable):
		s.Log.Error("the store is unavailable", "error", err)
		status = http.StatusServiceUnavailable
	case errors.Is(err, store.ErrFull):
		s.Log.Error("the store is full", "error", err)
		status, detail = http.StatusInsufficientStorage, store.ErrFull.Error()
	default:
		s.Log.Error("request failed", "route", c.Path(), "error", err)
		detail = "the server's log has the cause"
	}
	problem := wire.Problem{Type: "about:blank", Title: http.StatusText(status), Status: status, Detail: detail}
	_ = replyAs(c, status, "application/problem+json", problem) // the client has gone
}
