package api

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"sync"

	"github.com/labstack/echo/v4"

	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/store"
)

// hiddenPaths leads back from the IDs that [store.Public] gives in place of absolute paths.
type hiddenPaths struct {
	// folders holds each folder by the start of the IDs that stand for its files.
	folders sync.Map
	// searched has the name of each collection that has been searched for paths, and holding
	// of each that has been seen to have one.
	searched, holding sync.Map
}

// public is [store.Public], and remembers the way back.
func (s *server) public(c echo.Context, stored signature.Item) signature.Item {
	it := store.Public(stored)
	if it.ID != stored.ID {
		start, name, _ := strings.Cut(it.ID, "/")
		s.paths.folders.Store(start, strings.TrimSuffix(stored.ID, name))
		s.paths.holding.Store(parameter(c, "collection"), true)
	}
	return it
}

// hidesPaths reports whether any item of a collection has a public ID that is not its own. The first
// time, a server with files of its own looks for such items, since callers may have their IDs already.
func (s *server) hidesPaths(c echo.Context, items store.Collection) (bool, error) {
	name := parameter(c, "collection")
	if _, searched := s.paths.searched.Load(name); !searched && s.Originals != nil {
		for it, err := range items.After(c.Request().Context(), "", store.Everything) {
			if err != nil {
				return false, err
			}
			s.public(c, it)
		}
		s.paths.searched.Store(name, true)
	}
	_, holding := s.paths.holding.Load(name)
	return holding, nil
}

// storedID returns the ID under which an item is kept, given that or its public ID.
func (s *server) storedID(c echo.Context, items store.Collection, id string) (string, error) {
	if !strings.HasPrefix(id, store.HiddenPrefix) {
		return id, nil
	}
	if hides, err := s.hidesPaths(c, items); !hides {
		return id, err
	}
	ctx := c.Request().Context()
	start, name, _ := strings.Cut(id, "/")
	folder, known := s.paths.folders.Load(start)
	if !known || exists(ctx, items, id) {
		return id, nil
	}
	if it, err := items.Get(ctx, folder.(string)+name); err == nil && store.Public(it).ID == id {
		return it.ID, nil
	}
	return id, nil // the caller reports this one as missing, and not the path
}

// withGivenID keeps an error about an item from naming the path under which it is stored.
func withGivenID(err error, stored, given string) error {
	if err == nil || stored == given {
		return err
	}
	const asInErrors = "%.80q"
	text := strings.ReplaceAll(err.Error(), fmt.Sprintf(asInErrors, stored), fmt.Sprintf(asInErrors, given))
	return reworded{err, text}
}

// reworded is an error with other words.
type reworded struct {
	cause error
	text  string
}

func (r reworded) Error() string { return r.text }
func (r reworded) Unwrap() error { return r.cause }

func exists(ctx context.Context, items store.Collection, id string) bool {
	_, err := items.Get(ctx, id)
	return err == nil
}

// hidePaths makes results fit for a caller who is no administrator.
func (s *server) hidePaths(c echo.Context, items store.Collection, results []refine.Result) {
	for i, result := range results {
		// Only a store on the server's own disk knows the paths of items with other IDs.
		if !filepath.IsAbs(result.ID) && (s.Originals == nil || len(result.Meta) == 0) {
			continue
		}
		it, err := items.Get(c.Request().Context(), result.ID)
		if err != nil && filepath.IsAbs(result.ID) {
			it.Source.Path = result.ID // it has just been removed, and may have been a file's
		}
		it.ID, it.Meta = result.ID, result.Meta
		it = s.public(c, it)
		results[i].ID, results[i].Meta = it.ID, it.Meta
	}
}

// markAsRemote gives an origin to items that are named like paths. Whether [store.Public] hides
// one would otherwise tell whoever added it whether the server has that file.
func markAsRemote(batch []signature.Item, g *Grant) {
	for i, it := range batch {
		if filepath.IsAbs(it.ID) && it.Source.Origin == "" {
			batch[i].Source.Origin = "token " + g.ID
		}
	}
}
