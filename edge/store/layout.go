package store

import "github.com/semblance/semblance/core/signature"

// Layout says how [Catalog.Create] should lay a collection out. Without one, the catalog chooses.
type Layout struct {
	// Shards, if not 0, is the number of shards. A collection that exists must have that many.
	Shards int
}

// ShardsIn returns the number of shards that was asked for, or 0.
func ShardsIn(layout []Layout) int {
	if len(layout) == 0 {
		return 0
	}
	return layout[0].Shards
}

// RefuseShards is how a catalog that keeps each collection whole checks a layout.
func RefuseShards(layout []Layout) error {
	shards := ShardsIn(layout)
	if shards == 0 || shards == 1 {
		return nil
	}
	return signature.Invalid("shards", "is %d, but only a Worker divides collections into shards; leave it out", shards)
}
