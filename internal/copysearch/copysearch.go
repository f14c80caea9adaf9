// Package copysearch answers a step of a search in a collection of fingerprints. It joins
// internal/evidence, which votes and aligns, to what every back end adds: metadata and filters.
package copysearch

import (
	"context"
	"slices"

	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/internal/evidence"
	"github.com/semblance/semblance/internal/fields"
)

// Item is what a search needs of a stored item.
type Item struct {
	ID          string
	Meta        []byte
	Fingerprint fingerprint.Fingerprint
}

// Store is a back end, which knows each item by a key of its own.
type Store interface {
	// Postings is that of [evidence.Source].
	Postings(ctx context.Context, words []uint32, visit func(word int, postings []evidence.Posting)) error
	// Items visits the items with some keys, in any order. It passes over those that are gone.
	Items(ctx context.Context, keys []uint64, visit func(key uint64, it Item)) error
	// Keys lists every key, for a scan.
	Keys(ctx context.Context) ([]uint64, error)
}

// Step has the fields of a collection's step that apply to fingerprints.
type Step struct {
	Query     fingerprint.Fingerprint
	N         int
	Radius    float64
	Filter    map[string][]any
	Scan, Any bool
}

// Nearest returns the items that are related to the query, and how many it was compared with.
func Nearest(ctx context.Context, store Store, step Step) (results []refine.Result, compared int, err error) {
	filter, err := fields.NewMatcher(step.Filter)
	if err != nil {
		return nil, 0, err
	}
	source := &filtered{Store: store, filter: filter, metas: map[uint64][]byte{}}
	query := evidence.Prepare(step.Query)
	limits := evidence.Limits{N: step.N, Radius: min(step.Radius, fingerprint.UnrelatedDistance), Any: step.Any}
	var found []evidence.Result
	if step.Scan {
		found, err = source.scan(ctx, query, limits.Radius)
	} else {
		found, err = evidence.Search(ctx, source, query, limits)
	}
	if err != nil {
		return nil, 0, err
	}
	for _, r := range found {
		results = append(results, refine.FromEvidence(r.ID, source.metas[r.Key], r.Evidence))
	}
	return refine.Merge(results, step.N), len(source.metas), nil
}

// filtered is a store as an [evidence.Source].
type filtered struct {
	Store
	filter fields.Matcher
	// metas holds the metadata of each item that has passed.
	metas map[uint64][]byte
}

func (f *filtered) Fingerprints(
	ctx context.Context, keys []uint64, visit func(key uint64, id string, stored fingerprint.Fingerprint),
) error {
	return f.Items(ctx, keys, func(key uint64, it Item) {
		if f.filter.Admits(it.Meta) {
			f.metas[key] = it.Meta
			visit(key, it.ID, it.Fingerprint)
		}
	})
}

// scan compares the query with every item.
func (f *filtered) scan(ctx context.Context, query *evidence.Query, radius float64) ([]evidence.Result, error) {
	keys, err := f.Keys(ctx)
	if err != nil {
		return nil, err
	}
	var found []evidence.Result
	compare := func(key uint64, id string, stored fingerprint.Fingerprint) {
		if ctx.Err() != nil {
			return
		}
		if e := query.Compare(stored); e.Relation != "" && e.Distance <= radius {
			found = append(found, evidence.Result{Key: key, ID: id, Evidence: e})
		}
	}
	for some := range slices.Chunk(keys, 256) {
		if err := f.Fingerprints(ctx, some, compare); err != nil {
			return nil, err
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	return found, nil
}
