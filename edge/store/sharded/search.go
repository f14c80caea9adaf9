package sharded

import (
	"context"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/store"
)

// Search implements [store.Collection].
func (c *Collection) Search(ctx context.Context, q collection.Query) (collection.Answer, error) {
	return collection.Search(ctx, c, q)
}

// Nearest implements [collection.Backend], by merging the shards' answers.
func (c *Collection) Nearest(ctx context.Context, step collection.Step) (collection.Answer, error) {
	among := make([][]string, len(c.shards))
	for _, id := range step.Among {
		shard := Of(id, len(c.shards))
		among[shard] = append(among[shard], id)
	}
	answers := make([]collection.Answer, len(c.shards))
	err := c.each(sizeOf(step.Item)*len(c.shards), func(i int, s Shard) (err error) {
		if step.Among != nil && among[i] == nil {
			return nil
		}
		part := step
		part.Among = among[i]
		part.SoFar = nil
		answers[i], err = s.Nearest(ctx, part)
		return err
	})
	if err != nil {
		return collection.Answer{}, err
	}
	var all collection.Answer
	for _, a := range answers {
		all.Results = append(all.Results, a.Results...)
		all.Items += a.Items
		all.Distances += a.Distances
	}
	all.Results = refine.Merge(all.Results, step.N)
	return all, nil
}

// Match implements [store.Collection].
func (c *Collection) Match(ctx context.Context, it signature.Item) (bool, error) {
	return store.MatchBySearch(ctx, c, it)
}
