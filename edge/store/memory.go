package store

import (
	"context"
	"iter"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/signature"
)

// Memory is a collection that is held in memory.
type Memory struct {
	*collection.Collection
	// Changed, if not nil, is called after each write, for the host to see to maintenance.
	Changed func()
}

// Len implements [Collection].
func (m Memory) Len(context.Context) (int, error) { return m.Collection.Len(), nil }

// Get implements [Collection].
func (m Memory) Get(_ context.Context, id string) (signature.Item, error) {
	return m.Collection.Get(id)
}

// After implements [Collection].
func (m Memory) After(_ context.Context, id string, n int) iter.Seq2[signature.Item, error] {
	return func(yield func(signature.Item, error) bool) {
		for it := range m.Collection.After(id, n) {
			if !yield(it, nil) {
				return
			}
		}
	}
}

// Apply implements [Collection].
func (m Memory) Apply(_ context.Context, b collection.Batch) error {
	err := m.Collection.Apply(b)
	if err == nil && m.Changed != nil {
		m.Changed()
	}
	return err
}

// Shards implements [Collection].
func (Memory) Shards() int { return 0 }

// List implements [Collection].
func (m Memory) List(ctx context.Context) iter.Seq2[signature.Item, error] {
	return m.After(ctx, "", Everything)
}

// Export implements [Collection].
func (m Memory) Export(ctx context.Context) iter.Seq2[signature.Item, error] {
	return ExportAll(ctx, m)
}

// Match implements [Collection].
func (m Memory) Match(ctx context.Context, it signature.Item) (bool, error) {
	return MatchBySearch(ctx, m, it)
}
