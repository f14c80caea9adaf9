package location

import (
	"context"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/store"
)

// A batch of this size is within every server's limits, and is quick to store.
const (
	batchWindows = 2000
	batchBytes   = 1 << 20
)

// BatchSize measures the items that wait to be stored together.
type BatchSize struct{ windows, bytes int }

// Add counts one more item.
func (s *BatchSize) Add(it signature.Item) {
	s.windows += max(len(it.Windows), 1)
	s.bytes += len(it.ID) + len(it.Meta) + it.Fingerprint.Size()
}

// IsFull reports whether it is time to store the items.
func (s *BatchSize) IsFull() bool { return s.windows >= batchWindows || s.bytes >= batchBytes }

// Writer stores any number of items, a batch at a time.
type Writer struct {
	Into store.Collection
	// Stored counts the items that the collection has taken.
	Stored int

	batch []signature.Item
	size  BatchSize
}

// Put adds an item to the batch, and stores the batch if that fills it.
func (w *Writer) Put(ctx context.Context, it signature.Item) error {
	w.batch = append(w.batch, it)
	w.size.Add(it)
	if w.size.IsFull() {
		return w.Flush(ctx)
	}
	return ctx.Err()
}

// Flush stores the batch.
func (w *Writer) Flush(ctx context.Context) error {
	if len(w.batch) == 0 {
		return nil
	}
	if err := w.Into.Apply(ctx, collection.Batch{Put: w.batch}); err != nil {
		return err
	}
	w.Stored += len(w.batch)
	w.batch = nil
	w.size = BatchSize{}
	return nil
}
