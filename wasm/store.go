//go:build js

package main

import (
	"syscall/js"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/internal/bridge"
)

// indexedDBStore is the Store of npm/src/backend/store.ts.
type indexedDBStore struct{ js.Value }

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

func (s indexedDBStore) records(yield func(collection.Record, error) bool) {
	for {
		page, err := bridge.Await(s.Call("nextRecords"))
		if err != nil {
			yield(collection.Record{}, err)
			return
		}
		if page.Length() == 0 {
			return
		}
		for _, v := range elements(page) {
			record := collection.Record{
				Key:        uint64(v.Get("key").Int()),
				Item:       optionalBytes(v.Get("item")),
				Projection: optionalBytes(v.Get("projection")),
			}
			if !yield(record, nil) {
				return
			}
		}
	}
}

func (s indexedDBStore) Commit(c collection.Change) error {
	_, err := bridge.Await(s.Call("commit", object{
		"put": toArray(c.Put, func(r collection.Record) any {
			return object{"key": r.Key, "item": optionalArray(r.Item), "projection": optionalArray(r.Projection)}
		}),
		"delete": toArray(c.Delete, unchanged),
		"basis":  optionalArray(c.Basis),
	}))
	return err
}
