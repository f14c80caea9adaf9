package store

import (
	"context"
	"iter"

	"github.com/semblance/semblance/core/signature"
)

// Exporter is a collection that knows best what may leave its machine.
type Exporter interface {
	Export(ctx context.Context) iter.Seq2[signature.Item, error]
}

// Exported yields a collection's items as they may leave its machine, in order of ID.
func Exported(ctx context.Context, c Collection) iter.Seq2[signature.Item, error] {
	if own, ok := c.(Exporter); ok {
		return own.Export(ctx)
	}
	return func(yield func(signature.Item, error) bool) {
		for it, err := range c.After(ctx, "", Everything) {
			if !yield(it, err) || err != nil {
				return
			}
		}
	}
}
