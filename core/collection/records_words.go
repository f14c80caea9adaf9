package collection

import (
	"context"

	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/copysearch"
	"github.com/semblance/semblance/internal/evidence"
)

// recordWords is [Records] as a [copysearch.Store]. One pass over every item's words takes a small part
// of the time that indexing them does.
type recordWords struct{ records Records }

// item gives [ErrRestore] for any damage, since restoring names it.
func (w recordWords) item(key uint64) (signature.Item, error) {
	data, err := w.records.Item(key)
	if err != nil {
		return signature.Item{}, err
	}
	it, _, err := signature.ReadItem(data)
	if err != nil {
		return signature.Item{}, ErrRestore
	}
	return it, nil
}

func (w recordWords) Keys(context.Context) (keys []uint64, err error) {
	for key := range w.records.Keys {
		keys = append(keys, key)
	}
	if len(keys) != w.records.Items {
		return nil, ErrRestore
	}
	return keys, nil
}

func (w recordWords) Postings(ctx context.Context, words []uint32, visit func(int, []evidence.Posting)) error {
	keys, err := w.Keys(ctx)
	if err != nil {
		return err
	}
	scanner := evidence.NewScanner(words, visit)
	return w.Items(ctx, keys, func(key uint64, it copysearch.Item) { scanner.Scan(key, it.Fingerprint) })
}

func (w recordWords) Items(ctx context.Context, keys []uint64, visit func(uint64, copysearch.Item)) error {
	for _, key := range keys {
		if err := ctx.Err(); err != nil {
			return err
		}
		it, err := w.item(key)
		if err != nil {
			return err
		}
		visit(key, copysearch.Item{ID: it.ID, Meta: it.Meta, Fingerprint: it.Fingerprint})
	}
	return nil
}
