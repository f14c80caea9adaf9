//go:build js

package main

import (
	"context"
	"syscall/js"

	"github.com/semblance/semblance/core/dupes"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/wasm/bridge"
)

// duplicates awaits the request's method report(done, total) now and then, which rejects to stop it.
func (l *library) duplicates(request js.Value) (any, error) {
	q, err := l.readQuery(request)
	if err != nil {
		return nil, err
	}
	if !(*q.Radius >= 0) {
		return nil, signature.Invalid("radius", "is %v; it must be 0 or more", *q.Radius)
	}
	items := make([]signature.Item, 0, l.Len())
	for it := range l.All() {
		items = append(items, it.Item)
	}
	const passes = 2 // one to index, one to search
	done := 0
	groups, err := dupes.Find(context.Background(), l.Profile(), items, *q.Radius, func(n int, do func(int) error) error {
		return dupes.InOrder(n, func(i int) error {
			if err := do(i); err != nil {
				return err
			}
			done++
			_, err := bridge.Await(request.Call("report", done, passes*n))
			return err
		})
	})
	return list(groups, func(ids []string) any { return list(ids, same) }), err
}
