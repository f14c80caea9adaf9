package sharded

import (
	"context"
	"encoding/json/v2"
	"errors"
	"slices"

	"github.com/semblance/semblance/core/signature"
)

// A merge holds a page of every shard, so pages are short, and leave out large items.
const pageBytes, largeItemBytes = 256 << 10, 128 << 10

// An export holds one page at a time. With these, 32 full shards take under 3,000 requests.
const longPageBytes = 1 << 20

// Answer does what a [Remote] asks of a shard, and returns the reply.
func Answer(ctx context.Context, s Shard, message []byte) []byte {
	var question request
	if err := json.Unmarshal(message, &question); err != nil {
		return Refusal(err)
	}
	answer, err := question.answer(ctx, s)
	if err != nil {
		return Refusal(err)
	}
	data, err := json.Marshal(answer)
	if err != nil {
		return Refusal(err)
	}
	return data
}

// Refusal is the reply of a shard that cannot answer.
func Refusal(err error) []byte {
	kind := slices.IndexFunc(kinds, func(kind error) bool { return errors.Is(err, kind) })
	data, _ := json.Marshal(reply{Error: &failure{err.Error(), kind}}) // at worst, a reply that cannot be read
	return data
}

func (r request) answer(ctx context.Context, s Shard) (reply, error) {
	items, err := unpackItems(r.Items)
	switch {
	case err != nil:
		return reply{}, err
	case r.Get != nil:
		it, err := s.Get(ctx, string(*r.Get))
		return reply{Items: packItems(it)}, err
	case r.After != nil:
		return page(ctx, s, string(*r.After), r.N, r.Long)
	case r.Check != nil:
		return reply{}, s.Check(ctx, r.Check.with(items))
	case r.Apply != nil:
		return reply{}, s.Apply(ctx, r.Apply.with(items))
	case r.Patch != nil:
		return reply{}, s.Apply(ctx, r.Patch.with(nil))
	case r.Nearest != nil && len(items) == 1:
		return nearest(ctx, s, *r.Nearest, items[0])
	}
	return reply{}, errors.New("the message is from another release")
}

func page(ctx context.Context, s Shard, after string, n int, long bool) (r reply, err error) {
	size, most := 0, pageBytes
	if long {
		most = longPageBytes
	}
	for it, err := range s.After(ctx, after, n) {
		r.More = size > most
		if err != nil || r.More {
			return r, err
		}
		next := item{ID: it.ID}
		if long || sizeOf(it) <= largeItemBytes {
			next = packItems(it)[0]
		}
		r.Items = append(r.Items, next)
		size += len(next.Binary) + len(next.ID)
	}
	return r, nil
}

func nearest(ctx context.Context, s Shard, asked step, query signature.Item) (reply, error) {
	found, err := s.Nearest(ctx, asked.with(query))
	r := reply{Size: found.Items, Distances: found.Distances}
	size := 0
	for _, result := range found.Results {
		size += len(result.ID) + len(result.Meta)
		if size > asked.ReplyBytes {
			return r, signature.Invalid("n", "the results hold too much metadata to be merged; ask for fewer")
		}
		r.Results = append(r.Results, packResult(result))
	}
	return r, err
}
