package sharded

import (
	"context"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
)

// Search implements [store.Collection].
func (c *Collection) Search(ctx context.Context, q collection.Query) (collection.Answer, error) {
	metric, n, _, err := q.Resolve()
	if err != nil {
		return collection.Answer{}, err
	}
	// A stored item is asked for by ID in its own shard, which then leaves it out.
	items := make([]signature.Item, len(c.shards))
	whole := q.Item
	byID := len(q.Item.Windows) == 0 && q.Item.ID != ""
	if byID {
		stored, err := c.Get(ctx, q.Item.ID)
		if whole = stored; err != nil {
			return collection.Answer{}, err
		}
	}
	for i := range items {
		if items[i] = whole; byID && i == Of(q.Item.ID, len(items)) {
			items[i] = q.Item
		}
	}
	if q.Candidates == 0 || metric == refine.SQFD {
		return c.gather(ctx, len(whole.Windows), n, func(i int) *collection.Query {
			part := q
			part.Item = items[i]
			return &part
		})
	}

	// Those of SQFD's best that lie in a shard are that shard's own best so many.
	best, err := c.gather(ctx, len(whole.Windows), q.Candidates, func(i int) *collection.Query {
		return &collection.Query{Item: items[i], N: q.Candidates, Filter: q.Filter, Scan: q.Scan}
	})
	if err != nil {
		return best, err
	}
	counts := make([]int, len(c.shards))
	for _, r := range best.Results {
		counts[Of(r.ID, len(counts))]++
	}
	answer, err := c.gather(ctx, len(whole.Windows), n, func(i int) *collection.Query {
		part := q
		if part.Item, part.N, part.Candidates = items[i], min(n, counts[i]), counts[i]; counts[i] == 0 {
			return nil
		}
		return &part
	})
	answer.Items, answer.Distances = best.Items, answer.Distances+best.Distances
	return answer, err
}

// gather merges the answers of the shards that have a query.
func (c *Collection) gather(ctx context.Context, windows, n int, queryOf func(shard int) *collection.Query) (all collection.Answer, err error) {
	answers := make([]collection.Answer, len(c.shards))
	err = c.each(windows*len(c.shards), func(i int, s Shard) (err error) {
		if q := queryOf(i); q != nil {
			answers[i], err = s.Search(ctx, *q)
		}
		return err
	})
	if err != nil {
		return all, err
	}
	for _, a := range answers {
		all.Results, all.Items, all.Distances = append(all.Results, a.Results...), all.Items+a.Items, all.Distances+a.Distances
	}
	all.Results = refine.Merge(all.Results, n)
	return all, nil
}
