package client

import (
	"bytes"
	"context"
	"encoding/json/v2"
	"fmt"
	"iter"
	"net/http"
	"net/url"
	"slices"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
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

// Profile implements [store.Collection].
func (c *Collection) Profile() profile.Profile { return c.profile }

// Shards implements [store.Collection].
func (c *Collection) Shards() int { return c.shards }

// Len implements [store.Collection].
func (c *Collection) Len(ctx context.Context) (int, error) {
	type description struct {
		Items *int `json:"items"`
	}
	answer, err := ask[description](ctx, c.client, call{method: http.MethodGet, path: c.path})
	if err != nil {
		return 0, err
	}
	if answer.Items == nil {
		return 0, fmt.Errorf("%w: counting items needs a token that can search", ErrDenied)
	}
	return *answer.Items, nil
}

func (c *Collection) getBinary(ctx context.Context, path string) ([]byte, error) {
	return c.client.send(ctx, call{method: http.MethodGet, path: path, wantsBinary: true})
}

// Get implements [store.Collection].
func (c *Collection) Get(ctx context.Context, id string) (signature.Item, error) {
	data, err := c.getBinary(ctx, c.path+"/items"+segment(id))
	if err != nil {
		return signature.Item{}, err
	}
	it, _, err := signature.ReadItem(data)
	return it, err
}

func (c *Collection) pagePath(after string, limit int) string {
	return fmt.Sprintf("%s/items?limit=%d&after=%s", c.path, limit, url.QueryEscape(after))
}

// After implements [store.Collection], a page at a time.
func (c *Collection) After(ctx context.Context, id string, n int) iter.Seq2[signature.Item, error] {
	return func(yield func(signature.Item, error) bool) {
		after := id
		for left := n; left > 0; {
			data, err := c.getBinary(ctx, c.pagePath(after, min(left, pageSize)))
			if err != nil {
				yield(signature.Item{}, err)
				return
			}
			if len(data) == 0 {
				return
			}
			for it, err := range wire.BinaryItems(data) {
				if !yield(it, err) || err != nil {
					return
				}
				after = it.ID
				left--
			}
		}
	}
}

// List implements [store.Collection]. An item's Source has only its origin, which needs an admin token.
func (c *Collection) List(ctx context.Context) iter.Seq2[signature.Item, error] {
	return func(yield func(signature.Item, error) bool) {
		for after := ""; ; {
			page, err := ask[wire.Page](ctx, c.client, call{method: http.MethodGet, path: c.pagePath(after, pageSize)})
			if err != nil {
				yield(signature.Item{}, err)
				return
			}
			for _, it := range page.Items {
				if !yield(signature.Item{ID: it.ID, Meta: it.Meta, Source: signature.Source{Origin: it.Origin}}, nil) {
					return
				}
			}
			if page.Next == "" {
				return
			}
			after = page.Next
		}
	}
}

// Export implements [store.Collection].
func (c *Collection) Export(ctx context.Context) iter.Seq2[signature.Item, error] {
	return func(yield func(signature.Item, error) bool) {
		data, err := c.getBinary(ctx, c.path+"/export")
		if err != nil {
			yield(signature.Item{}, err)
			return
		}
		wire.BinaryItems(data)(yield)
	}
}

// Apply implements [store.Collection], as one request. A batch may put, or delete, or patch one
// item. Of an item's Source only an origin is sent, and never a path.
func (c *Collection) Apply(ctx context.Context, b collection.Batch) error {
	if err := b.Validate(); err != nil {
		return err
	}
	switch {
	case len(b.Patch) > 1:
		return signature.Invalid("batch", "can patch only one item at a time on a server")
	case len(b.Patch) == 1:
		return c.patch(ctx, b.Patch[0])
	case len(b.Put) > 0 && len(b.Delete) > 0:
		return signature.Invalid("batch", "cannot both put and delete on a server")
	case len(b.Delete) > 0:
		return c.delete(ctx, b.Delete)
	case len(b.Put) > 0:
		return c.put(ctx, b.Put, b.KeepExisting)
	}
	return nil
}

func (c *Collection) patch(ctx context.Context, p collection.Patch) error {
	body, err := json.Marshal(wire.Patch{Meta: p.Meta})
	if err != nil {
		return signature.Invalid("meta", "must be a JSON object: %v", err)
	}
	k := call{method: http.MethodPatch, path: c.path + "/items" + segment(p.ID), body: body}
	_, err = ask[struct{}](ctx, c.client, k)
	return err
}

func (c *Collection) delete(ctx context.Context, ids []string) error {
	body, err := json.Marshal(wire.Deletion{IDs: ids})
	if err != nil {
		return err
	}
	_, err = c.client.send(ctx, call{method: http.MethodPost, path: c.path + "/delete", body: body})
	return err
}

func (c *Collection) put(ctx context.Context, items []signature.Item, keepExisting bool) error {
	body, err := encode(items)
	if err != nil {
		return err
	}
	path := c.path + "/items"
	if keepExisting {
		path += "?replace=false"
	}
	_, err = ask[struct{}](ctx, c.client, call{method: http.MethodPost, path: path, body: body})
	return err
}

// encode gives what a collection keeps of some items in the binary form, within JSON if there are origins.
func encode(items []signature.Item) ([]byte, error) {
	var body bytes.Buffer
	inJSON := slices.ContainsFunc(items, func(it signature.Item) bool { return it.Source.Origin != "" })
	for _, it := range items {
		binary, err := signature.AppendStored(nil, it)
		if err != nil {
			return nil, err
		}
		if !inJSON {
			body.Write(binary)
		} else if err := wire.WriteLine(&body, wire.Item{Binary: binary, Origin: it.Source.Origin}); err != nil {
			return nil, err
		}
	}
	return body.Bytes(), nil
}
