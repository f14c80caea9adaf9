package client

import (
	"context"
	"encoding/json/v2"
	"math"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strconv"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/wire"
)

// Search implements [store.Collection]. Only the query's content and settings are sent: not its
// ID, which may be a path, or its metadata.
func (c *Collection) Search(ctx context.Context, q collection.Query) (collection.Answer, error) {
	k, err := c.searchCall(q)
	if err != nil {
		return collection.Answer{}, err
	}
	answer, err := ask[wire.Answer](ctx, c.client, k)
	if err == nil && q.Radius != nil && q.N == 0 && answer.More {
		err = signature.Invalid("radius",
			"holds more than the %d results that a server gives; set n, or a smaller radius", len(answer.Results))
	}
	return answer.Core(), err
}

func (c *Collection) searchCall(q collection.Query) (call, error) {
	request := wire.Search{Offset: q.Offset, Metric: q.Metric, Scan: q.Scan, Candidates: q.Candidates, Filter: q.Filter}
	if q.N != 0 {
		request.N = &q.N
	}
	if q.Radius != nil {
		request.Radius = strconv.AppendFloat(nil, min(*q.Radius, math.MaxFloat64), 'g', -1, 64)
	}
	if q.Item.HasContent() {
		query := q.Item.Anonymous()
		if err := query.Validate(); err != nil {
			return call{}, err
		}
		request.Binary = signature.AppendItem(nil, query)
	} else {
		request.ID = q.Item.ID
	}
	path := c.path + "/search"
	// A binary body is quickest. But a filter may be too long for a URL, and would be left in proxies' logs.
	if request.Binary != nil && len(q.Filter) == 0 && !q.Scan && q.Candidates == 0 && q.Offset == 0 {
		settings := url.Values{"metric": {string(q.Metric)}, "radius": {string(request.Radius)}}
		if q.N != 0 {
			settings.Set("n", strconv.Itoa(q.N))
		}
		return call{method: http.MethodPost, path: path + "?" + settings.Encode(), body: request.Binary}, nil
	}
	body, err := json.Marshal(request)
	return call{method: http.MethodPost, path: path, body: body}, err
}

// Match reports whether the collection holds a copy of an item. Of a fingerprint it sends only a
// private query, which has no positions or proportions.
func (c *Collection) Match(ctx context.Context, it signature.Item) (bool, error) {
	query := it.Anonymous()
	if !query.Fingerprint.IsZero() {
		query.Fingerprint = query.Fingerprint.Private(rand.Uint64()) // which is seeded by the system
	}
	type verdict struct {
		Match bool `json:"match"`
	}
	k := call{method: http.MethodPost, path: c.path + "/match", body: signature.AppendItem(nil, query)}
	answer, err := ask[verdict](ctx, c.client, k)
	return answer.Match, err
}
