package main

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/edge/store"
)

// removeMissing removes the items of files that have gone from the folders.
func (x *indexer) removeMissing(paths []string) error {
	var folders []string
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			absolute, _ := filepath.Abs(path) // the walk has reported any failure
			folders = append(folders, strings.TrimSuffix(absolute, string(filepath.Separator))+string(filepath.Separator))
		}
	}
	for _, c := range x.before {
		if x.upload != nil && x.upload.known[c] == nil {
			continue // the token cannot list
		}
		for _, folder := range folders {
			gone, kept, err := missingFrom(x, c, folder)
			if err == nil {
				err = c.Apply(x, collection.Batch{Delete: gone})
			}
			if err != nil {
				return err
			}
			if x.removed += len(gone); kept > 0 {
				x.note("kept %s whose files are missing from %s, as a drive may be unmounted; semblance remove takes them out", plural(kept, "item"), folder)
			}
		}
	}
	return nil
}

// missingFrom lists the items whose files have gone from a folder. It keeps those below
// an empty folder, which is how an unmounted drive looks, and all if all have gone.
func missingFrom(ctx context.Context, c store.Collection, folder string) (gone []string, kept int, err error) {
	present := false
	for it, err := range listed(ctx, c, []string{folder}) {
		if err != nil {
			return nil, 0, err
		}
		path := it.Source.Path
		if !strings.HasPrefix(path, folder) {
			continue
		}
		if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
			present = true
		} else if belowEmptyFolder(path) {
			kept++
		} else {
			gone = append(gone, it.ID)
		}
	}
	if !present {
		return nil, kept + len(gone), nil
	}
	return gone, kept, nil
}

func belowEmptyFolder(path string) bool {
	for dir := filepath.Dir(path); dir != path; path, dir = dir, filepath.Dir(dir) {
		if _, err := os.Lstat(dir); err != nil {
			continue
		}
		folder, err := os.Open(dir)
		if err != nil {
			return true // a link to a drive that is away
		}
		defer folder.Close()
		names, _ := folder.Readdirnames(1) // one that cannot be listed counts as empty
		return len(names) == 0
	}
	return true
}
