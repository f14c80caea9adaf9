package api

import (
	"bytes"
	"encoding/json/v2"
	"errors"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"unicode/utf8"

	"github.com/labstack/echo/v4"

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

// refuseUnknown checks the query string, since a misspelt setting would otherwise be passed over in silence.
func refuseUnknown(c echo.Context, known ...string) error {
	given, err := url.ParseQuery(c.QueryString())
	if err != nil {
		return signature.Invalid("query string", "cannot be read: %v", err)
	}
	for name, values := range given {
		if !slices.Contains(known, name) {
			return signature.Invalid("query string", "%.80q is not a known setting", name)
		}
		if len(values) > 1 {
			return signature.Invalid("query string", "has %q more than once", name)
		}
	}
	return nil
}

// noParameters is for the routes that need no token.
func noParameters(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if err := refuseUnknown(c); err != nil {
			return err
		}
		return next(c)
	}
}

func wantsBinary(c echo.Context) bool {
	return c.Request().Header.Get(echo.HeaderAccept) == echo.MIMEOctetStream
}

var mediaType = regexp.MustCompile(`^(image|audio|video)/`)

// readBody returns binary items as they are, and anything else as UTF-8. They are told apart by how
// they begin, whatever the Content-Type, since curl labels everything as a form.
func readBody(c echo.Context, limit int64) ([]byte, error) {
	data, err := readLimited(c.Request(), limit)
	switch {
	case err != nil:
		return nil, err
	case signature.IsBinary(data):
		return data, nil
	case mediaType.MatchString(http.DetectContentType(data)):
		return nil, signature.Invalid("body",
			"is media; a server takes only signatures, which the command line and the npm package make")
	case len(data) > MaxArrays && bytes.Count(data, []byte("[")) > MaxArrays:
		const problem = "the body is past the limit of %d points in JSON; send fewer, or the binary form"
		return nil, tooLarge(problem, MaxArrays)
	case len(data) > 0 && data[0] >= utf8.RuneSelf: // a byte-order mark
		return io.ReadAll(wire.Text(bytes.NewReader(data)))
	}
	return data, nil
}

func readLimited(r *http.Request, limit int64) ([]byte, error) {
	const pastLimit = "the body is past the limit of %d bytes"
	if r.ContentLength > limit {
		return nil, tooLarge(pastLimit, limit)
	}
	expected := limit
	if r.ContentLength > 0 {
		expected = r.ContentLength
	}
	data, err := readUpTo(r.Body, int(expected)+1)
	_, refusedByHost := errors.AsType[*echo.HTTPError](err)
	switch {
	case int64(len(data)) > limit:
		return nil, tooLarge(pastLimit, limit)
	case refusedByHost, errors.Is(err, errOverloaded), errors.Is(err, store.ErrFull):
		return nil, err
	case err != nil:
		return nil, signature.Invalid("body", "could not be read: %v", err)
	}
	return data, nil
}

// readUpTo takes memory as bytes arrive, and never more than the most that may.
func readUpTo(r io.Reader, most int) (data []byte, err error) {
	for len(data) < most {
		if len(data) == cap(data) {
			size := min(most, max(16<<10, 4*len(data)+4))
			data = append(make([]byte, 0, size), data...)
		}
		n, err := r.Read(data[len(data):cap(data)])
		data = data[:len(data)+n]
		if err == io.EOF {
			break
		}
		if err != nil {
			return data, err
		}
	}
	return data, nil
}

func readJSON(c echo.Context, limit int64, into any, options ...json.Options) error {
	data, err := readBody(c, limit)
	if err != nil {
		return err
	}
	return wire.Unmarshal(data, into, options...)
}

// parseOneItem reads a body of exactly one item or signature, in either form.
func parseOneItem(data []byte) (signature.Item, error) {
	if !signature.IsBinary(data) {
		return wire.ParseItem(data)
	}
	it, rest, err := signature.ReadItem(data)
	if err != nil {
		return signature.Item{}, err
	}
	if len(rest) > 0 {
		return signature.Item{}, signature.Invalid("body", "holds more than one item")
	}
	return wire.Clean(it)
}
