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

// library is an open collection. The package runs one operation on it at a time.
type library struct {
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
	libraries  = map[int]*library{}
	lastHandle int
)

func init() {
	operations["open"] = open
	for name, method := range map[string]func(*library, js.Value) (any, error){
		"put": (*library).put, "remove": (*library).remove, "get": (*library).get, "list": (*library).list,
		"maintain": (*library).maintain, "close": (*library).close,
		"search": (*library).search, "extendMatrix": (*library).extendMatrix, "binary": (*library).binary,
		"count": func(l *library, _ js.Value) (any, error) { return l.Len(), nil },
	} {
		operations[name] = onLibrary(method)
	}
}

func onLibrary(method func(*library, js.Value) (any, error)) operation {
	return func(request js.Value) (any, error) { return method(libraries[request.Get("handle").Int()], request) }
}

func open(request js.Value) (any, error) {
	p, err := readProfile(request.Get("profile"))
	if err != nil {
		return nil, err
	}
	var store collection.Store
	host := request.Get("store")
	if host.Truthy() {
		store = hostStore{host}
	}
	c, err := collection.New(p, store)
	if err == nil && store != nil {
		err = c.Restore(optionalBytes(host.Get("basis")), hostStore{host}.records)
	}
	if err != nil {
		return nil, err
	}
	lastHandle++
	libraries[lastHandle] = &library{Collection: c, handle: lastHandle, gpuAPI: request.Get("gpu"), onCPU: c.Offload(c.CPU()), timings: timings{}}
	return lastHandle, nil
}

func (l *library) close(js.Value) (any, error) {
	graphics.Lock()
	defer graphics.Unlock()
	l.leaveGPU()
	delete(libraries, l.handle)
	return nil, nil
}

func (l *library) put(request js.Value) (any, error) {
	entries := request.Get("items")
	items := make([]signature.Item, entries.Length())
	for i := range items {
		v := entries.Index(i)
		it, err := readLabelled(v)
		if err != nil {
			return nil, err
		}
		items[i] = it
	}
	return nil, l.Put(items...)
}

func (l *library) remove(request js.Value) (any, error) {
	return nil, l.Delete(each(request.Get("ids"), js.Value.String)...)
}

func (l *library) get(request js.Value) (any, error) {
	return ifFound(l.Get(request.Get("id").String()))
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

func (l *library) list(js.Value) (any, error) {
	items := make([]any, 0, l.Len())
	for it := range l.All() {
		items = append(items, object{"id": it.ID, "meta": string(it.Meta)})
	}
	return items, nil
}

// binary returns the items with some ids, or all of them, end to end in their binary form.
func (l *library) binary(request js.Value) (any, error) {
	var items []byte
	ids := request.Get("ids")
	if ids.IsUndefined() {
		for it := range l.All() {
			items = signature.AppendItem(items, it)
		}
	}
	for _, id := range each(ids, js.Value.String) {
		it, err := l.Get(id)
		if err != nil {
			return nil, err
		}
		items = signature.AppendItem(items, it)
	}
	return bridge.ToJS(items), nil
}

func (l *library) maintain(js.Value) (any, error) {
	if !l.NeedsMaintenance() {
		return nil, nil
	}
	clear(l.timings)
	return nil, l.Maintain(context.Background())
}

// hostStore is the Store of src/store.ts.
type hostStore struct{ js.Value }

func optionalBytes(array js.Value) []byte {
	if !array.Truthy() {
		return nil
	}
	return bridge.FromJS[byte](array)
}

func optionalArray(b []byte) js.Value {
	if b == nil {
		return js.Undefined()
	}
	return bridge.ToJS(b)
}

func (s hostStore) records(yield func(collection.Record, error) bool) {
	for {
		page, err := bridge.Await(s.Call("nextRecords"))
		if err != nil {
			yield(collection.Record{}, err)
		}
		if err != nil || page.Length() == 0 {
			return
		}
		for i := range page.Length() {
			v := page.Index(i)
			record := collection.Record{Key: uint64(v.Get("key").Int()), Item: optionalBytes(v.Get("item")), Projection: optionalBytes(v.Get("projection"))}
			if !yield(record, nil) {
				return
			}
		}
	}
}

func (s hostStore) Commit(c collection.Change) error {
	_, err := bridge.Await(s.Call("commit", object{
		"put": list(c.Put, func(r collection.Record) any {
			return object{"key": r.Key, "item": optionalArray(r.Item), "projection": optionalArray(r.Projection)}
		}),
		"delete": list(c.Delete, same),
		"basis":  optionalArray(c.Basis),
	}))
	return err
}
