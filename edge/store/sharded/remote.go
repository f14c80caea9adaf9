package sharded

import (
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/store"
	"github.com/semblance/semblance/edge/wire"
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

// message has one of its first five members.
type message struct {
	Get    *[]byte           `json:",omitzero"`
	After  *[]byte           `json:",omitzero"`
	Check  *collection.Batch `json:",omitzero"`
	Apply  *collection.Batch `json:",omitzero"`
	Search *collection.Query `json:",omitzero"`
	// Items are those of the batch or query, which go without them.
	Items         []item `json:",omitzero"`
	N, ReplyBytes int    `json:",omitzero"`
}

type item struct {
	Binary []byte
	Source string `json:",omitzero"`
	// ID stands for an item that is too large for a page.
	ID string `json:",omitzero"`
}

type reply struct {
	Items  []item            `json:",omitzero"`
	More   bool              `json:",omitzero"`
	Answer collection.Answer `json:",omitzero"`
	Error  *failure          `json:",omitzero"`
}

// failure is an error that keeps its kind on the way.
type failure struct {
	Text string
	Kind int
}

// Kinds are sent by their place, between releases too, so new ones go last.
var kinds = []error{signature.ErrInvalid, collection.ErrNotFound, collection.ErrExists, store.ErrFull, context.DeadlineExceeded}

func (f *failure) Error() string { return f.Text }
func (f *failure) Unwrap() error { return kinds[f.Kind] }

// A merge holds a page of every shard, so pages are short, and leave out items of more than pagePoints.
const pageBytes, pagePoints = 256 << 10, 4096

func pack(items ...signature.Item) (packed []item) {
	for _, it := range items {
		packed = append(packed, item{Binary: signature.AppendItem(nil, it), Source: it.Source.Encode()})
	}
	return packed
}

func unpack(packed []item) ([]signature.Item, error) {
	items := make([]signature.Item, len(packed))
	for i, p := range packed {
		if items[i].ID = p.ID; p.ID != "" {
			continue
		}
		it, _, err := signature.ReadItem(p.Binary)
		if err == nil {
			items[i], err = wire.Clean(it)
		}
		if items[i].Source, packed[i].Binary = signature.DecodeSource(p.Source), nil; err != nil {
			return nil, err
		}
	}
	return items, nil
}

func encode(value any) ([]byte, error) { return json.Marshal(value, json.FormatNilSliceAsNull(true)) }

func (r Remote) ask(ctx context.Context, m message) (answer reply, items []signature.Item, err error) {
	data, err := encode(m)
	if err != nil {
		return answer, nil, err
	}
	if data, err = r.Send(ctx, data); err == nil {
		err = json.Unmarshal(data, &answer)
	}
	switch f := answer.Error; {
	case err != nil && ctx.Err() != nil:
		return answer, nil, ctx.Err()
	case f != nil && f.Kind >= 0 && f.Kind < len(kinds):
		return answer, nil, f
	case f != nil:
		err = errors.New(f.Text)
	}
	if err != nil {
		return answer, nil, fmt.Errorf("%w: a shard has failed: %s", store.ErrUnavailable, err.Error())
	}
	items, err = unpack(answer.Items)
	return answer, items, err
}

// Profile implements [store.Collection].
func (r Remote) Profile() profile.Profile { return r.Of }

// Len implements [store.Collection].
func (r Remote) Len(ctx context.Context) (int, error) { return r.Count(ctx) }

// Get implements [store.Collection].
func (r Remote) Get(ctx context.Context, id string) (signature.Item, error) {
	_, items, err := r.ask(ctx, message{Get: new(append([]byte{}, id...))})
	if err != nil {
		return signature.Item{}, err
	}
	return items[0], nil
}

// After implements [store.Collection], a page at a time.
func (r Remote) After(ctx context.Context, id string, n int) iter.Seq2[signature.Item, error] {
	return func(yield func(signature.Item, error) bool) {
		for after, left := id, n; left > 0; {
			page, items, err := r.ask(ctx, message{After: new(append([]byte{}, after...)), N: left})
			if err != nil {
				yield(signature.Item{}, err)
			}
			for _, it := range items {
				if after, left = it.ID, left-1; !yield(it, nil) {
					return
				}
			}
			if !page.More {
				return
			}
		}
	}
}

// Check implements [Shard].
func (r Remote) Check(ctx context.Context, b collection.Batch) error {
	_, _, err := r.ask(ctx, message{Check: &collection.Batch{Delete: b.Delete, KeepExisting: b.KeepExisting}, Items: pack(b.Put...)})
	return err
}

// Apply implements [store.Collection]. The items must be valid.
func (r Remote) Apply(ctx context.Context, b collection.Batch) error {
	_, _, err := r.ask(ctx, message{Apply: &collection.Batch{Delete: b.Delete, KeepExisting: b.KeepExisting}, Items: pack(b.Put...)})
	return err
}

// Search implements [store.Collection].
func (r Remote) Search(ctx context.Context, q collection.Query) (collection.Answer, error) {
	m := message{Search: &q, ReplyBytes: r.ReplyBytes}
	if len(q.Item.Windows) > 0 {
		m.Items, q.Item = pack(signature.Item{Profile: q.Item.Profile, Windows: q.Item.Windows}), signature.Item{}
	}
	if q.Radius != nil {
		q.Radius = new(min(*q.Radius, math.MaxFloat64)) // JSON has no infinity
	}
	answer, _, err := r.ask(ctx, m)
	return answer.Answer, err
}

// Answer does what a [Remote] asks of a shard, and returns the reply.
func Answer(ctx context.Context, s Shard, data []byte) []byte {
	var m message
	var r reply
	err := json.Unmarshal(data, &m)
	if err == nil {
		r, err = m.answer(ctx, s)
	}
	if err == nil {
		data, err = encode(r)
	}
	if err != nil {
		return Refusal(err)
	}
	return data
}

// Refusal is the reply of a shard that cannot answer.
func Refusal(err error) []byte {
	kind := slices.IndexFunc(kinds, func(kind error) bool { return errors.Is(err, kind) })
	data, _ := encode(reply{Error: &failure{err.Error(), kind}}) // at worst, a reply that cannot be read
	return data
}

func (m message) answer(ctx context.Context, s Shard) (r reply, err error) {
	items, err := unpack(m.Items)
	switch {
	case err != nil:
	case m.Get != nil:
		var it signature.Item
		it, err = s.Get(ctx, string(*m.Get))
		r.Items = pack(it)
	case m.After != nil:
		size := 0
		for it, err := range s.After(ctx, string(*m.After), m.N) {
			if r.More = size > pageBytes; err != nil || r.More {
				return r, err
			}
			next := item{ID: it.ID}
			if len(it.Windows)*it.Windows[0].Signature.Len() <= pagePoints {
				next = pack(it)[0]
			}
			r.Items, size = append(r.Items, next), size+len(next.Binary)+len(next.ID)
		}
	case m.Check != nil:
		m.Check.Put = items
		err = s.Check(ctx, *m.Check)
	case m.Apply != nil:
		m.Apply.Put = items
		err = s.Apply(ctx, *m.Apply)
	case m.Search != nil:
		if len(items) > 0 {
			m.Search.Item = items[0]
		}
		r.Answer, err = s.Search(ctx, *m.Search)
		for _, result := range r.Answer.Results {
			if m.ReplyBytes -= len(result.ID) + len(result.Meta); m.ReplyBytes < 0 {
				return r, signature.Invalid("n", "the results hold too much metadata to be merged; ask for fewer")
			}
		}
	default:
		err = errors.New("the message is from a later release")
	}
	return r, err
}
