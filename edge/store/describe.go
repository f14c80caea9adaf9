package store

import (
	"context"
	"errors"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/edge/wire"
)

// Describe returns a collection's name, profile and size.
func Describe(ctx context.Context, name string, c Collection) (wire.Collection, error) {
	n, err := c.Len(ctx)
	return wire.Collection{Name: name, Profile: wire.FromProfile(c.Profile()), Items: n, Shards: c.Shards()}, err
}

// DescribeAll describes every collection of a catalog.
func DescribeAll(ctx context.Context, catalog Catalog) (all []wire.Collection, err error) {
	names, err := catalog.Names(ctx)
	for _, name := range names {
		var description wire.Collection
		c, err := catalog.Open(ctx, name)
		if errors.Is(err, collection.ErrNotFound) {
			continue // it has just been dropped
		} else if err == nil {
			description, err = Describe(ctx, name, c)
		}
		if err != nil {
			return nil, err
		}
		all = append(all, description)
	}
	return all, err
}
