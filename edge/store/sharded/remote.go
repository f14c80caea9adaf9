package sharded

import (
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"iter"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/store"
	"github.com/semblance/semblance/internal/fields"
)

// Remote is a [Shard] elsewhere. The public API cannot stand in for it: that has no
// check, limits the results, and does not give back an item's source.
type Remote struct {
	Of profile.Profile
	// Send has a message answered by [Answer].
	Send func(ctx context.Context, message []byte) ([]byte, error)
	// Count is Len.
	Count func(ctx context.Context) (int, error)
	// ReplyBytes is the most that the results of a search may hold.
	ReplyBytes int
}

func (r Remote) ask(ctx context.Context, question request) (reply, error) {
	data, err := json.Marshal(question)
	if err != nil {
		return reply{}, err
	}
	var answer reply
	data, err = r.Send(ctx, data)
	if err == nil {
		err = json.Unmarshal(data, &answer)
	}
	switch f := answer.Error; {
	case err != nil && ctx.Err() != nil:
		return reply{}, ctx.Err()
	case f != nil && f.Kind >= 0 && f.Kind < len(kinds):
		return reply{}, f
	case f != nil:
		err = errors.New(f.Text)
	}
	if err != nil {
		return reply{}, fmt.Errorf("%w: a shard has failed: %s", store.ErrUnavailable, err.Error())
	}
	return answer, nil
}

func (r Remote) askForItems(ctx context.Context, question request) (items []signature.Item, more bool, err error) {
	answer, err := r.ask(ctx, question)
	if err != nil {
		return nil, false, err
	}
	items, err = unpackItems(answer.Items)
	return items, answer.More, err
}

// Profile implements [Shard].
func (r Remote) Profile() profile.Profile { return r.Of }

// Len implements [Shard].
func (r Remote) Len(ctx context.Context) (int, error) { return r.Count(ctx) }

// Get implements [Shard].
func (r Remote) Get(ctx context.Context, id string) (signature.Item, error) {
	items, _, err := r.askForItems(ctx, request{Get: new([]byte(id))})
	if err != nil {
		return signature.Item{}, err
	}
	return items[0], nil
}

// After implements [Shard], a page at a time.
func (r Remote) After(ctx context.Context, id string, n int) iter.Seq2[signature.Item, error] {
	return r.pages(ctx, id, n, false)
}

// Export implements [Shard], in long pages.
func (r Remote) Export(ctx context.Context) iter.Seq2[signature.Item, error] {
	return func(yield func(signature.Item, error) bool) {
		for it, err := range r.pages(ctx, "", store.Everything, true) {
			if err == nil && !it.HasContent() {
				err = fmt.Errorf("%w: a shard is still on an older release", store.ErrUnavailable)
			}
			if !yield(store.Public(it), err) || err != nil {
				return
			}
		}
	}
}

func (r Remote) pages(ctx context.Context, id string, n int, long bool) iter.Seq2[signature.Item, error] {
	return func(yield func(signature.Item, error) bool) {
		for after, left := id, n; left > 0; {
			page, more, err := r.askForItems(ctx, request{After: new([]byte(after)), N: left, Long: long})
			if err != nil {
				yield(signature.Item{}, err)
				return
			}
			for _, it := range page {
				if !yield(it, nil) {
					return
				}
				after = it.ID
				left--
			}
			if !more {
				return
			}
		}
	}
}

// Check implements [Shard].
func (r Remote) Check(ctx context.Context, b collection.Batch) error {
	_, err := r.ask(ctx, request{Check: packBatch(b), Items: packItems(b.Put...)})
	return err
}

// Apply implements [Shard]. The items must be valid.
func (r Remote) Apply(ctx context.Context, b collection.Batch) error {
	question := request{Apply: packBatch(b), Items: packItems(b.Put...)}
	if len(b.Patch) > 0 {
		question = request{Patch: packBatch(b)}
	}
	_, err := r.ask(ctx, question)
	return err
}

// Nearest implements [Shard].
func (r Remote) Nearest(ctx context.Context, s collection.Step) (collection.Answer, error) {
	if _, err := fields.NewMatcher(s.Filter); err != nil {
		return collection.Answer{}, err // JSON would hide what is wrong with it
	}
	found, err := r.ask(ctx, request{Nearest: packStep(s, r.ReplyBytes), Items: packItems(s.Item)})
	answer := collection.Answer{Items: found.Size, Distances: found.Distances}
	for _, result := range found.Results {
		answer.Results = append(answer.Results, result.unpack())
	}
	return answer, err
}
