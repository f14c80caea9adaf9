//go:build js

package main

import (
	"context"
	"errors"
	"syscall/js"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/bridge"
)

// openCollection is a collection that JavaScript has a handle to. It runs one operation at a time.
type openCollection struct {
	*collection.Collection
	handle int
	// gpuAPI is navigator.gpu, if that is there and wanted.
	gpuAPI  js.Value
	onGPU   *offload
	onCPU   *collection.Offload
	timings timings
	// matrixIDs is the order in which extendMatrix has added items.
	matrixIDs []string
}

var (
	collections = map[int]*openCollection{}
	lastHandle  int
)

func init() {
	operations["open"] = open
	methods := map[string]func(*openCollection, js.Value) (any, error){
		"put":          (*openCollection).put,
		"patch":        (*openCollection).patch,
		"remove":       (*openCollection).remove,
		"get":          (*openCollection).get,
		"list":         (*openCollection).list,
		"count":        (*openCollection).count,
		"maintain":     (*openCollection).maintain,
		"close":        (*openCollection).close,
		"search":       (*openCollection).search,
		"extendMatrix": (*openCollection).extendMatrix,
		"binary":       (*openCollection).binary,
	}
	for name, method := range methods {
		operations[name] = onCollection(method)
	}
}

func onCollection(method func(*openCollection, js.Value) (any, error)) operation {
	return func(request js.Value) (any, error) {
		return method(collections[request.Get("handle").Int()], request)
	}
}

func open(request js.Value) (any, error) {
	p, err := readProfile(request.Get("profile"))
	if err != nil {
		return nil, err
	}
	var store collection.Store
	host := request.Get("store")
	if host.Truthy() {
		store = indexedDBStore{host}
	}
	c, err := collection.New(p, store)
	if err == nil && store != nil {
		err = c.Restore(optionalBytes(host.Get("basis")), indexedDBStore{host}.records)
	}
	if err != nil {
		return nil, err
	}
	lastHandle++
	collections[lastHandle] = &openCollection{
		Collection: c,
		handle:     lastHandle,
		gpuAPI:     request.Get("gpu"),
		onCPU:      c.Offload(c.CPU()),
		timings:    timings{},
	}
	return lastHandle, nil
}

func (c *openCollection) close(js.Value) (any, error) {
	graphics.Lock()
	defer graphics.Unlock()
	c.leaveGPU()
	delete(collections, c.handle)
	return nil, nil
}

func (c *openCollection) put(request js.Value) (any, error) {
	items, err := readLabelled(request.Get("items"))
	if err != nil {
		return nil, err
	}
	return nil, c.Put(items...)
}

func (c *openCollection) patch(request js.Value) (any, error) {
	patch := collection.Patch{ID: request.Get("id").String(), Meta: []byte(request.Get("meta").String())}
	return nil, c.Apply(collection.Batch{Patch: []collection.Patch{patch}})
}

func (c *openCollection) count(js.Value) (any, error) { return c.Len(), nil }

func (c *openCollection) remove(request js.Value) (any, error) {
	return nil, c.Delete(fromArray(request.Get("ids"), js.Value.String)...)
}

func (c *openCollection) get(request js.Value) (any, error) {
	return ifFound(c.Get(request.Get("id").String()))
}

func storedOf(it signature.Item) any {
	return object{"id": it.ID, "meta": string(it.Meta), "signature": signatureOf(it)}
}

// ifFound answers undefined for an item that is not there.
func ifFound(it signature.Item, err error) (any, error) {
	if errors.Is(err, collection.ErrNotFound) {
		return js.Undefined(), nil
	}
	return storedOf(it), err
}

func (c *openCollection) list(request js.Value) (any, error) {
	admits, err := readAdmitter(request)
	if err != nil {
		return nil, err
	}
	items := []any{}
	for it := range c.All() {
		if admits(it.Meta) {
			items = append(items, object{"id": it.ID, "meta": string(it.Meta)})
		}
	}
	return items, nil
}

// binary returns the items with some ids, or all of them, end to end in their binary form.
func (c *openCollection) binary(request js.Value) (any, error) {
	var items []byte
	ids := request.Get("ids")
	if ids.IsUndefined() {
		for it := range c.All() {
			items = signature.AppendItem(items, it)
		}
	}
	for _, id := range fromArray(ids, js.Value.String) {
		it, err := c.Get(id)
		if err != nil {
			return nil, err
		}
		items = signature.AppendItem(items, it)
	}
	return bridge.ToJS(items), nil
}

func (c *openCollection) maintain(js.Value) (any, error) {
	if !c.NeedsMaintenance() {
		return nil, nil
	}
	clear(c.timings)
	return nil, c.Maintain(context.Background())
}
