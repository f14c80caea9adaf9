// Package cores spreads work over the machine's cores.
package cores

import (
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// Each calls do for 0 to n−1, and stops at the first error.
func Each(n int, do func(i int) error) error {
	return EachWith(n, func(_ *struct{}, i int) error { return do(i) })
}

// EachWith is Each with a workspace for each core, which starts as the zero value.
func EachWith[Workspace any](n int, do func(w *Workspace, i int) error) error {
	var group errgroup.Group
	var next atomic.Int64
	for range min(n, runtime.GOMAXPROCS(0)) {
		group.Go(func() error {
			var w Workspace
			for i := int(next.Add(1) - 1); i < n; i = int(next.Add(1) - 1) {
				if err := do(&w, i); err != nil {
					next.Store(int64(n))
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}
