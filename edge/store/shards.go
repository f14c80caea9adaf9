package store

import (
	"context"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
)

// Sharder is a [Catalog] that can spread a collection over several shards.
type Sharder interface {
	// CreateSharded is Create. A collection that exists must have that many shards.
	CreateSharded(ctx context.Context, name string, p profile.Profile, shards int) (c Collection, created bool, err error)
}

// Sharded is a [Collection] of a [Sharder].
type Sharded interface{ Shards() int }

// CreateSharded creates a collection with some number of shards, or with 0, the catalog's
// default. A catalog that is no [Sharder] has only collections of one.
func CreateSharded(ctx context.Context, catalog Catalog, name string, p profile.Profile, shards int) (c Collection, created bool, err error) {
	if sharder, ok := catalog.(Sharder); ok && shards != 0 {
		return sharder.CreateSharded(ctx, name, p, shards)
	} else if shards != 0 && shards != 1 {
		return nil, false, signature.Invalid("shards", "is %d, but only a Worker divides collections into shards; leave it out", shards)
	}
	return catalog.Create(ctx, name, p)
}
