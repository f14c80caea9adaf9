package client

import (
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"net/http"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/edge/store"
	"github.com/semblance/semblance/edge/wire"
)

// Names implements [store.Catalog].
func (c *Client) Names(ctx context.Context) (names []string, err error) {
	type list struct {
		Collections []wire.Collection `json:"collections"`
	}
	answer, err := ask[list](ctx, c, call{method: http.MethodGet})
	for _, description := range answer.Collections {
		names = append(names, description.Name)
	}
	return names, err
}

// Open implements [store.Catalog]. The collection is a [*Collection].
func (c *Client) Open(ctx context.Context, name string) (store.Collection, error) {
	if store.CheckName(name) != nil {
		return nil, store.NotFound(name)
	}
	description, err := ask[wire.Collection](ctx, c, call{method: http.MethodGet, path: segment(name)})
	if err != nil {
		return nil, err
	}
	definition, _ := json.Marshal(description.Profile) // it has just been JSON
	p, err := wire.ParseProfile(definition)
	if err != nil {
		return nil, fmt.Errorf("collection %q has a profile that this release does not know: %s", name, err.Error())
	}
	return &Collection{client: c, path: segment(name), profile: p, shards: description.Shards}, nil
}

// Create implements [store.Catalog]. To open a collection that exists, any token will do.
func (c *Client) Create(
	ctx context.Context, name string, p profile.Profile, layout ...store.Layout,
) (store.Collection, bool, error) {
	if err := store.CheckName(name); err != nil {
		return nil, false, err
	}
	shards := store.ShardsIn(layout)
	existing, err := c.Open(ctx, name)
	if err == nil && shards == 0 {
		return existing, false, store.SameProfile(name, existing.Profile(), p)
	}
	if err != nil && !errors.Is(err, collection.ErrNotFound) {
		return nil, false, err
	}
	body, err := json.Marshal(struct {
		Profile wire.Profile `json:"profile"`
		Shards  int          `json:"shards,omitzero"`
	}{wire.FromProfile(p), shards})
	if err != nil {
		return nil, false, err
	}
	description, err := ask[wire.Collection](ctx, c, call{method: http.MethodPut, path: segment(name), body: body})
	if err != nil {
		return nil, false, fmt.Errorf("creating collection %q: %w", name, err)
	}
	return &Collection{client: c, path: segment(name), profile: p, shards: description.Shards}, existing == nil, nil
}

// Drop implements [store.Catalog].
func (c *Client) Drop(ctx context.Context, name string) error {
	_, err := c.send(ctx, call{method: http.MethodDelete, path: segment(name)})
	return err
}

var _ store.Catalog = (*Client)(nil)
