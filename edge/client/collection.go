package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json/v2"
	"fmt"
	"iter"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/store"
	"github.com/semblance/semblance/edge/wire"
)

// Collection is a [store.Collection] on a server.
type Collection struct {
	client  *Client
	path    string
	profile profile.Profile
	shards  int
}

const pageSize = 1000

var acceptBinary = http.Header{"Accept": {binaryType}}

// Profile implements [store.Collection].
func (c *Collection) Profile() profile.Profile { return c.profile }

// Shards implements [store.Collection].
func (c *Collection) Shards() int { return c.shards }

// Len implements [store.Collection].
func (c *Collection) Len(ctx context.Context) (int, error) {
	d, err := ask[struct {
		Items *int `json:"items"`
	}](ctx, c.client, call{method: http.MethodGet, path: c.path})
	if d.Items == nil {
		return 0, cmp.Or(err, fmt.Errorf("%w: counting items needs a token that can search", ErrDenied))
	}
	return *d.Items, err
}

// Get implements [store.Collection].
func (c *Collection) Get(ctx context.Context, id string) (it signature.Item, err error) {
	data, err := c.client.send(ctx, call{method: http.MethodGet, path: c.path + "/items" + segment(id), header: acceptBinary})
	if err == nil {
		it, _, err = signature.ReadItem(data)
	}
	return it, err
}

func (c *Collection) page(after string, limit int) string {
	return fmt.Sprintf("%s/items?limit=%d&after=%s", c.path, limit, url.QueryEscape(after))
}

// After implements [store.Collection], a page at a time.
func (c *Collection) After(ctx context.Context, id string, n int) iter.Seq2[signature.Item, error] {
	return func(yield func(signature.Item, error) bool) {
		for after, left := id, n; left > 0; {
			data, err := c.client.send(ctx, call{method: http.MethodGet, path: c.page(after, min(left, pageSize)), header: acceptBinary})
			if err != nil {
				yield(signature.Item{}, err)
			}
			if err != nil || len(data) == 0 {
				return
			}
			for it, err := range wire.BinaryItems(data) {
				if after, left = it.ID, left-1; !yield(it, err) || err != nil {
					return
				}
			}
		}
	}
}

// List yields every item without its signature. Its Source is its origin, if it has one.
func (c *Collection) List(ctx context.Context) iter.Seq2[signature.Item, error] {
	return func(yield func(signature.Item, error) bool) {
		for after := ""; ; {
			page, err := ask[wire.Page](ctx, c.client, call{method: http.MethodGet, path: c.page(after, pageSize)})
			if err != nil {
				yield(signature.Item{}, err)
				return
			}
			for _, it := range page.Items {
				if !yield(signature.Item{ID: it.ID, Meta: it.Meta, Source: signature.Source{Origin: it.Origin}}, nil) {
					return
				}
			}
			if after = page.Next; after == "" {
				return
			}
		}
	}
}

// Export implements [store.Collection].
func (c *Collection) Export(ctx context.Context) iter.Seq2[signature.Item, error] {
	return func(yield func(signature.Item, error) bool) {
		data, err := c.client.send(ctx, call{method: http.MethodGet, path: c.path + "/export", header: acceptBinary})
		if err != nil {
			yield(signature.Item{}, err)
			return
		}
		for it, err := range wire.BinaryItems(data) {
			if !yield(it, err) {
				return
			}
		}
	}
}

// Apply implements [store.Collection], as one request. A batch may put or delete, but not
// both. Of an item's Source only an origin is sent, and never a path.
func (c *Collection) Apply(ctx context.Context, b collection.Batch) (err error) {
	k := call{method: http.MethodPost, path: c.path + "/items"}
	switch {
	case len(b.Put) > 0 && len(b.Delete) > 0:
		return signature.Invalid("batch", "cannot both put and delete on a server")
	case len(b.Delete) > 0:
		k.path = c.path + "/delete"
		if k.body, err = json.Marshal(wire.Deletion{IDs: b.Delete}); err == nil {
			_, err = c.client.send(ctx, k)
		}
		return err
	case len(b.Put) > 0:
		if k.body, err = encode(b.Put); b.KeepExisting {
			k.path += "?replace=false"
		}
	default:
		return nil
	}
	if err == nil {
		_, err = ask[struct{}](ctx, c.client, k)
	}
	return err
}

// encode uses the binary form, within JSON if there are origins.
func encode(items []signature.Item) ([]byte, error) {
	var body bytes.Buffer
	inJSON := slices.ContainsFunc(items, func(it signature.Item) bool { return it.Source.Origin != "" })
	for _, it := range items {
		err := it.Validate()
		if err == nil && inJSON {
			err = wire.WriteLine(&body, wire.Item{Binary: signature.AppendItem(nil, it), Origin: it.Source.Origin})
		} else if err == nil {
			err = wire.WriteItem(&body, it, true)
		}
		if err != nil {
			return nil, err
		}
	}
	return body.Bytes(), nil
}

// anonymous leaves out a query's ID, which may be a path, and its metadata.
func anonymous(it signature.Item) signature.Item {
	return signature.Item{Profile: it.Profile, Windows: it.Windows}
}

// Search implements [store.Collection]. Only the query's signature and settings are sent.
func (c *Collection) Search(ctx context.Context, q collection.Query) (collection.Answer, error) {
	k, err := c.searchCall(q)
	if err != nil {
		return collection.Answer{}, err
	}
	answer, err := ask[wire.Answer](ctx, c.client, k)
	if err == nil && q.Radius != nil && q.N == 0 && answer.More {
		err = signature.Invalid("radius", "holds more than the %d results that a server gives; set n, or a smaller radius", len(answer.Results))
	}
	found := collection.Answer{Items: answer.Stats.Items, Distances: answer.Stats.ExactDistances}
	for _, r := range answer.Results {
		result := refine.Result{ID: r.ID, Distance: r.Distance, Timed: r.Start != nil && r.QueryStart != nil}
		if result.Timed {
			result.Start, result.QueryStart = *r.Start, *r.QueryStart
		}
		if len(r.Meta) > len("{}") {
			result.Meta = r.Meta
		}
		found.Results = append(found.Results, result)
	}
	return found, err
}

func (c *Collection) searchCall(q collection.Query) (k call, err error) {
	k = call{method: http.MethodPost, path: c.path + "/search"}
	request, query := wire.Search{Metric: q.Metric, Scan: q.Scan, Candidates: q.Candidates, Filter: q.Filter}, url.Values{}
	if q.N != 0 {
		request.N, query["n"] = &q.N, []string{strconv.Itoa(q.N)}
	}
	if q.Radius != nil {
		request.Radius = strconv.AppendFloat(nil, min(*q.Radius, math.MaxFloat64), 'g', -1, 64)
		query.Set("radius", string(request.Radius))
	}
	if len(q.Item.Windows) == 0 {
		request.ID = q.Item.ID
	} else if err := q.Item.Validate(); err != nil {
		return k, err
	} else if len(q.Filter) > 0 || q.Scan || q.Candidates != 0 {
		// A filter may be too long for a URL, and would be left in proxies' logs.
		request.Binary = signature.AppendItem(nil, anonymous(q.Item))
	} else {
		query.Set("metric", string(q.Metric))
		k.path, k.body = k.path+"?"+query.Encode(), signature.AppendItem(nil, anonymous(q.Item))
		return k, nil
	}
	k.body, err = json.Marshal(request)
	return k, err
}

// Match reports whether the collection holds a copy of an item.
func (c *Collection) Match(ctx context.Context, it signature.Item) (bool, error) {
	answer, err := ask[struct {
		Match bool `json:"match"`
	}](ctx, c.client, call{method: http.MethodPost, path: c.path + "/match", body: signature.AppendItem(nil, anonymous(it))})
	return answer.Match, err
}

var _ store.Catalog = (*Client)(nil)
