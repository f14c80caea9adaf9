package store

import (
	"context"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
)

// MatchBySearch is [Collection.Match] for a collection that is searched on this machine.
func MatchBySearch(ctx context.Context, c Collection, it signature.Item) (bool, error) {
	radius, err := collection.CopyRadius(c.Profile(), refine.SQFD)
	if err != nil {
		return false, err
	}
	answer, err := c.Search(ctx, collection.Query{Item: it.Anonymous(), Radius: radius, Any: true})
	return len(answer.Results) > 0, err
}
