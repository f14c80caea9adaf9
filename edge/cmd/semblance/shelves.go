package main

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/edge/store"
)

type collectionFlag struct {
	Collection string `short:"c" placeholder:"C" help:"Default: image, audio, video or custom, by the kind of input."`
}

// shelves finds the collection for each kind of media. It is safe for concurrent use.
type shelves struct {
	catalog store.Catalog
	// fixed, if not empty, is the one collection for every kind.
	fixed string
	mutex sync.Mutex
	open  map[string]store.Collection
}

func newShelves(catalog store.Catalog, flag collectionFlag) *shelves {
	return &shelves{catalog: catalog, fixed: flag.Collection, open: map[string]store.Collection{}}
}

func (s *shelves) name(kind profile.Media) string { return cmp.Or(s.fixed, string(kind)) }

func (s *shelves) find(ctx context.Context, kind profile.Media) (store.Collection, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	name := s.name(kind)
	if s.open[name] == nil {
		c, err := s.catalog.Open(ctx, name)
		if err != nil {
			return nil, err
		}
		s.open[name] = c
	}
	return s.open[name], nil
}

// findOrNil is find, with nil for a collection that does not exist.
func (s *shelves) findOrNil(ctx context.Context, kind profile.Media) (store.Collection, error) {
	c, err := s.find(ctx, kind)
	if errors.Is(err, collection.ErrNotFound) {
		return nil, nil
	}
	return c, err
}

// existing returns the collections that some kind of media would go to.
func (s *shelves) existing(ctx context.Context) (all []store.Collection, err error) {
	kinds := []profile.Media{profile.Image, profile.Audio, profile.Video, profile.Custom}
	if s.fixed != "" {
		kinds = kinds[:1]
	} else if names, err := s.catalog.Names(ctx); err != nil {
		return nil, err
	} else { // a token may be refused the others
		kinds = slices.DeleteFunc(kinds, func(kind profile.Media) bool { return !slices.Contains(names, string(kind)) })
	}
	for _, kind := range kinds {
		if c, err := s.findOrNil(ctx, kind); err != nil {
			return nil, err
		} else if c != nil {
			all = append(all, c)
		}
	}
	return all, nil
}
