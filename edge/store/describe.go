package store

import (
	"context"
	"errors"
	"iter"
	"path/filepath"
	"strings"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/wire"
)

// Describe returns a collection's name, profile and size.
func Describe(ctx context.Context, name string, c Collection) (wire.Collection, error) {
	n, err := c.Len(ctx)
	return wire.Collection{Name: name, Profile: wire.FromProfile(c.Profile()), Items: n}, err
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

// Exporter is a collection on another machine, which knows best what may leave it.
type Exporter interface {
	Export(ctx context.Context) iter.Seq2[signature.Item, error]
}

// Exported yields a collection's items as they may leave the machine: the IDs that are
// absolute paths of indexed files become paths below the deepest folder that holds them all.
func Exported(ctx context.Context, c Collection) iter.Seq2[signature.Item, error] {
	if remote, ok := c.(Exporter); ok {
		return remote.Export(ctx)
	}
	return func(yield func(signature.Item, error) bool) {
		var items []signature.Item
		var local []int
		var paths []string
		taken := map[string]bool{}
		for it, err := range c.After(ctx, "", Everything) {
			if err != nil {
				yield(signature.Item{}, err)
				return
			}
			if wire.IsFile(it.Source) && filepath.IsAbs(it.ID) {
				local, paths = append(local, len(items)), append(paths, it.ID)
			} else {
				taken[it.ID] = true
			}
			items = append(items, it.Item)
		}
		root := CommonFolder(paths)
		for _, i := range local {
			id := filepath.ToSlash(strings.TrimPrefix(items[i].ID, root))
			for taken[id] {
				id = "./" + id // an uploaded item has this ID already
			}
			items[i].ID = id
		}
		for _, it := range items {
			if !yield(it, nil) {
				return
			}
		}
	}
}

// CommonFolder is the deepest folder that holds all the paths, with its last separator.
func CommonFolder(paths []string) (folder string) {
	for i, path := range paths {
		if i == 0 {
			folder, _ = filepath.Split(path)
		}
		for !strings.HasPrefix(path, folder) {
			folder, _ = filepath.Split(folder[:len(folder)-1])
		}
	}
	return folder
}
