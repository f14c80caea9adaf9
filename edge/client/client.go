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
	"github.com/semblance/semblance/core/profile"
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
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, MaxIdleConnsPerHost: 64, IdleConnTimeout: time.Minute, TLSHandshakeTimeout: 30 * time.Second, ResponseHeaderTimeout: 10 * time.Minute}
	// A redirect would turn a write into a GET, which could pass for its success.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Client{&http.Client{Transport: transport, CheckRedirect: stay}, 8, strings.TrimRight(server, "/") + "/v1/collections", token}, nil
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
	return map[int]error{
		http.StatusBadRequest: signature.ErrInvalid, http.StatusRequestEntityTooLarge: signature.ErrInvalid,
		http.StatusUnauthorized: ErrDenied, http.StatusForbidden: ErrDenied, http.StatusNotFound: collection.ErrNotFound,
		http.StatusConflict: collection.ErrExists, http.StatusInsufficientStorage: store.ErrFull,
		http.StatusServiceUnavailable: store.ErrUnavailable,
	}[e.Status]
}

const (
	binaryType  = "application/octet-stream"
	longestWait = 10 // seconds
)

// call is one request, to a path below /v1/collections.
type call struct {
	method, path string
	body         []byte
	header       http.Header
}

func (c *Client) send(ctx context.Context, k call) ([]byte, error) {
	for try := 0; ; try++ {
		r, err := http.NewRequestWithContext(ctx, k.method, c.root+k.path, bytes.NewReader(k.body))
		if err != nil {
			return nil, err
		}
		if k.header != nil {
			r.Header = k.header.Clone()
		}
		if signature.IsBinary(k.body) {
			r.Header.Set("Content-Type", binaryType)
		} else if k.body != nil {
			r.Header.Set("Content-Type", "application/json")
		}
		if c.token != "" {
			r.Header.Set("Authorization", "Bearer "+c.token)
		}
		response, err := c.HTTP.Do(r)
		if err != nil {
			return nil, err
		}
		data, err := io.ReadAll(response.Body)
		if response.Body.Close(); err != nil || response.StatusCode < http.StatusMultipleChoices {
			return data, err
		}
		seconds, err := strconv.Atoi(response.Header.Get("Retry-After"))
		if err != nil || seconds > longestWait || try >= c.Retries {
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

func ask[T any](ctx context.Context, c *Client, k call) (answer T, err error) {
	data, err := c.send(ctx, k)
	if err == nil {
		if err = json.Unmarshal(data, &answer); err != nil {
			err = fmt.Errorf("the answer is not a Semblance server's: %w", err)
		}
	}
	return answer, err
}

// segment escapes dots too, so that no proxy reads ".." as a step along the path.
func segment(name string) string {
	return "/" + strings.ReplaceAll(url.PathEscape(name), ".", "%2E")
}

// Names implements [store.Catalog].
func (c *Client) Names(ctx context.Context) (names []string, err error) {
	answer, err := ask[struct {
		All []wire.Collection `json:"collections"`
	}](ctx, c, call{method: http.MethodGet})
	for _, d := range answer.All {
		names = append(names, d.Name)
	}
	return names, err
}

// Open implements [store.Catalog]. The collection is a [*Collection].
func (c *Client) Open(ctx context.Context, name string) (store.Collection, error) {
	if store.CheckName(name) != nil {
		return nil, store.NotFound(name)
	}
	d, err := ask[wire.Collection](ctx, c, call{method: http.MethodGet, path: segment(name)})
	if err != nil {
		return nil, err
	}
	definition, _ := json.Marshal(d.Profile) // it has just been JSON
	p, err := wire.ParseProfile(definition)
	if err != nil {
		return nil, fmt.Errorf("collection %q has a profile that this release does not know: %s", name, err.Error())
	}
	return &Collection{c, segment(name), p, d.Shards}, nil
}

// Create implements [store.Catalog]. To open a collection that exists, any token will do.
func (c *Client) Create(
	ctx context.Context, name string, p profile.Profile, layout ...store.Layout,
) (store.Collection, bool, error) {
	shards := store.ShardsIn(layout)
	if err := store.CheckName(name); err != nil {
		return nil, false, err
	}
	existing, err := c.Open(ctx, name)
	if err == nil && shards == 0 {
		return existing, false, store.SameProfile(name, existing.Profile(), p)
	} else if err != nil && !errors.Is(err, collection.ErrNotFound) {
		return nil, false, err
	}
	definition, err := json.Marshal(struct {
		Profile wire.Profile `json:"profile"`
		Shards  int          `json:"shards,omitzero"`
	}{wire.FromProfile(p), shards})
	var described wire.Collection
	if err == nil {
		described, err = ask[wire.Collection](ctx, c, call{method: http.MethodPut, path: segment(name), body: definition})
	}
	if err != nil {
		return nil, false, fmt.Errorf("creating collection %q: %w", name, err)
	}
	return &Collection{c, segment(name), p, described.Shards}, existing == nil, nil
}

// Drop implements [store.Catalog].
func (c *Client) Drop(ctx context.Context, name string) error {
	_, err := c.send(ctx, call{method: http.MethodDelete, path: segment(name)})
	return err
}

// Close ends idle connections.
func (c *Client) Close() error {
	c.HTTP.CloseIdleConnections()
	return nil
}
