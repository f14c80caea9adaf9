package store

import (
	"context"
	"iter"

	"github.com/semblance/semblance/core/signature"
)

// ExportAll is [Collection.Export] for a collection that has no quicker way.
func ExportAll(ctx context.Context, c Collection) iter.Seq2[signature.Item, error] {
	return func(yield func(signature.Item, error) bool) {
		for it, err := range c.After(ctx, "", Everything) {
			it.Source = signature.Source{}
			if !yield(it, err) || err != nil {
				return
			}
		}
	}
}
