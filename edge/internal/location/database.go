package location

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/edge/store"
)

type backEnd interface {
	store.Catalog
	io.Closer
}

// Database is a location that is open.
type Database struct {
	backEnd
	// Remote says that other machines may read what is stored, so that no path may be.
	Remote bool
}

// Settle waits for the indexes to be brought up to date. A server sees to its own.
func (db *Database) Settle(ctx context.Context) {
	if own, ok := db.backEnd.(interface{ Settle(context.Context) }); ok {
		own.Settle(ctx)
	}
}

// ByKind finds the collection for each kind of media. It is safe for concurrent use.
type ByKind struct {
	catalog store.Catalog
	// named, if not empty, is the one collection for every kind.
	named string
	mutex sync.Mutex
	open  map[string]store.Collection
}

// ByKind sends all media to the named collection, or with no name, each kind to its own.
func (db *Database) ByKind(name string) *ByKind {
	return &ByKind{catalog: db, named: name, open: map[string]store.Collection{}}
}

// Name is the name of a kind's collection.
func (b *ByKind) Name(kind profile.Media) string { return cmp.Or(b.named, string(kind)) }

// Open opens a kind's collection, once.
func (b *ByKind) Open(ctx context.Context, kind profile.Media) (store.Collection, error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	name := b.Name(kind)
	if b.open[name] == nil {
		c, err := b.catalog.Open(ctx, name)
		if err != nil {
			return nil, err
		}
		b.open[name] = c
	}
	return b.open[name], nil
}

// OpenOrSuggest is [ByKind.Open], with an error that names the collections there are, if this one is not.
func (b *ByKind) OpenOrSuggest(ctx context.Context, kind profile.Media) (store.Collection, error) {
	c, err := b.Open(ctx, kind)
	if !errors.Is(err, collection.ErrNotFound) {
		return c, err
	}
	// A token may not be allowed to list them, and the first error says enough without.
	names, _ := b.catalog.Names(ctx)
	if len(names) == 0 {
		return nil, err
	}
	return nil, fmt.Errorf("%w; choose one of %q with -c", err, names[:min(len(names), mostSuggested)])
}

const mostSuggested = 10

// OpenIfExists is [ByKind.Open], with nil for a collection that does not exist.
func (b *ByKind) OpenIfExists(ctx context.Context, kind profile.Media) (store.Collection, error) {
	c, err := b.Open(ctx, kind)
	if errors.Is(err, collection.ErrNotFound) {
		return nil, nil
	}
	return c, err
}

// Existing returns the collections that some kind of media would go to.
func (b *ByKind) Existing(ctx context.Context) (all []store.Collection, err error) {
	kinds := []profile.Media{profile.Image, profile.Audio, profile.Video, profile.Custom}
	if b.named != "" {
		kinds = kinds[:1]
	} else {
		// A token may be refused any collection that is not listed for it.
		names, err := b.catalog.Names(ctx)
		if err != nil {
			return nil, err
		}
		kinds = slices.DeleteFunc(kinds, func(kind profile.Media) bool { return !slices.Contains(names, string(kind)) })
	}
	for _, kind := range kinds {
		c, err := b.OpenIfExists(ctx, kind)
		if err != nil {
			return nil, err
		}
		if c != nil {
			all = append(all, c)
		}
	}
	return all, nil
}
