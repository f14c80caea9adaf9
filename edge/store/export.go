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

// Exporter is a collection on another machine, which knows best what may leave it.
type Exporter interface {
	Export(ctx context.Context) iter.Seq2[signature.Item, error]
}

// Exported yields a collection's items as they may leave the machine: the IDs that are
// absolute paths of indexed files become paths below the deepest folder that holds them all.
// Those items come last, and no other is held in memory.
func Exported(ctx context.Context, c Collection) iter.Seq2[signature.Item, error] {
	if remote, ok := c.(Exporter); ok {
		return remote.Export(ctx)
	}
	return func(yield func(signature.Item, error) bool) {
		var files []signature.Item
		var paths []string
		for it, err := range c.After(ctx, "", Everything) {
			if err == nil && wire.IsFile(it.Source) && filepath.IsAbs(it.ID) {
				files, paths = append(files, it.Item), append(paths, it.ID)
			} else if !yield(it.Item, err) || err != nil {
				return
			}
		}
		root := CommonFolder(paths)
		for _, it := range files {
			var err error
			it.ID, err = freeID(ctx, c, filepath.ToSlash(strings.TrimPrefix(it.ID, root)))
			if !yield(it, err) || err != nil {
				return
			}
		}
	}
}

// freeID spells a relative path so that no item has it as its ID already.
func freeID(ctx context.Context, c Collection, id string) (string, error) {
	for ; ; id = "./" + id {
		if _, err := c.Get(ctx, id); errors.Is(err, collection.ErrNotFound) {
			return id, nil
		} else if err != nil {
			return "", err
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
