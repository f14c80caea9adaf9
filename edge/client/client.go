// Package client calls a Semblance server. A [Client] is a [store.Catalog], so code
// that works on a local store works on a server too.
package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/store"
	"github.com/semblance/semblance/edge/wire"
)

// Client is safe for concurrent use.
type Client struct {
	// HTTP makes the requests.
	HTTP *http.Client
	// Retries is how many times a request is sent again when the server asks for a short wait.
	Retries     int
	root, token string
}

// New returns a client of the server at a URL. The token may be empty.
func New(server, token string) (*Client, error) {
	if u, err := url.Parse(server); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, signature.Invalid("server", "%q must be a URL, such as http://127.0.0.1:8080", server)
	}
	httpClient := &http.Client{
		Transport: &http.Transport{
			Proxy:                 http.ProxyFromEnvironment,
			MaxIdleConnsPerHost:   64,
			IdleConnTimeout:       time.Minute,
			TLSHandshakeTimeout:   30 * time.Second,
			ResponseHeaderTimeout: 10 * time.Minute,
		},
		// A redirect would turn a write into a GET, which could pass for its success.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	root := strings.TrimRight(server, "/") + "/v1/collections"
	return &Client{HTTP: httpClient, Retries: 8, root: root, token: token}, nil
}

// Close ends idle connections.
func (c *Client) Close() error {
	c.HTTP.CloseIdleConnections()
	return nil
}

// ErrDenied is wrapped by the error for a token that is missing, unknown or not enough.
var ErrDenied = errors.New("denied")

// Error is a server's refusal. It wraps the error that a local store would give.
type Error struct{ wire.Problem }

func (e *Error) Error() string { return cmp.Or(e.Detail, "the server answered "+e.Title) }

func (e *Error) Unwrap() error {
	if e.Detail == "" {
		return nil // something other than Semblance has answered
	}
	return errorsByStatus[e.Status]
}

var errorsByStatus = map[int]error{
	http.StatusBadRequest:            signature.ErrInvalid,
	http.StatusRequestEntityTooLarge: signature.ErrInvalid,
	http.StatusUnauthorized:          ErrDenied,
	http.StatusForbidden:             ErrDenied,
	http.StatusNotFound:              collection.ErrNotFound,
	http.StatusConflict:              collection.ErrExists,
	http.StatusInsufficientStorage:   store.ErrFull,
	http.StatusServiceUnavailable:    store.ErrUnavailable,
}

const (
	binaryType  = "application/octet-stream"
	longestWait = 10 // seconds
)

// call is one request, to a path below /v1/collections.
type call struct {
	method, path string
	body         []byte
	wantsBinary  bool
}

func (c *Client) newRequest(ctx context.Context, k call) (*http.Request, error) {
	r, err := http.NewRequestWithContext(ctx, k.method, c.root+k.path, bytes.NewReader(k.body))
	if err != nil {
		return nil, err
	}
	if k.wantsBinary {
		r.Header.Set("Accept", binaryType)
	}
	if signature.IsBinary(k.body) {
		r.Header.Set("Content-Type", binaryType)
	} else if k.body != nil {
		r.Header.Set("Content-Type", "application/json")
	}
	if c.token != "" {
		r.Header.Set("Authorization", "Bearer "+c.token)
	}
	return r, nil
}

// send returns the body of a successful answer.
func (c *Client) send(ctx context.Context, k call) ([]byte, error) {
	for retries := 0; ; retries++ {
		r, err := c.newRequest(ctx, k)
		if err != nil {
			return nil, err
		}
		response, err := c.HTTP.Do(r)
		if err != nil {
			return nil, err
		}
		data, err := io.ReadAll(response.Body)
		response.Body.Close()
		if err != nil || response.StatusCode < http.StatusMultipleChoices {
			return data, err
		}
		seconds, err := strconv.Atoi(response.Header.Get("Retry-After"))
		if err != nil || seconds > longestWait || retries >= c.Retries {
			refusal := &Error{}
			_ = json.Unmarshal(data, &refusal.Problem) // a proxy's page has no detail
			refusal.Status, refusal.Title = response.StatusCode, response.Status
			return nil, refusal
		}
		select {
		case <-time.After(time.Duration(seconds)*time.Second + rand.N(time.Second/4)):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// ask is send for an answer in JSON.
func ask[T any](ctx context.Context, c *Client, k call) (answer T, err error) {
	data, err := c.send(ctx, k)
	if err != nil {
		return answer, err
	}
	if err := json.Unmarshal(data, &answer); err != nil {
		return answer, fmt.Errorf("the answer is not a Semblance server's: %w", err)
	}
	return answer, nil
}

// segment escapes dots too, so that no proxy reads ".." as a step along the path.
func segment(name string) string {
	return "/" + strings.ReplaceAll(url.PathEscape(name), ".", "%2E")
}
