//go:build js && (extras || node)

package main

import (
	"context"
	"syscall/js"

	"github.com/semblance/semblance/core/dupes"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/internal/bridge"
)

func init() { operations["duplicates"] = duplicates }

// duplicates groups binary items. It awaits the request's method report(done, total)
// after each step, which rejects to stop it.
func duplicates(request js.Value) (any, error) {
	p, err := readProfile(request.Get("profile"))
	if err != nil {
		return nil, err
	}
	radius, err := readRadius(request, p, refine.SQFD)
	if err != nil {
		return nil, err
	}
	items, err := readItems(bridge.Borrow([]byte(nil), request.Get("items")))
	if err != nil {
		return nil, err
	}
	const passes = 2 // one to index, one to search
	done := 0
	groups, err := dupes.Find(context.Background(), p, items, *radius, func(n int, do func(int) error) error {
		return dupes.InOrder(n, func(i int) error {
			if err := do(i); err != nil {
				return err
			}
			done++
			_, err := bridge.Await(request.Call("report", done, passes*n))
			return err
		})
	})
	return toArray(groups, func(ids []string) any { return toArray(ids, unchanged) }), err
}
