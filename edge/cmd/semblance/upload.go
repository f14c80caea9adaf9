package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"reflect"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/client"
	"github.com/semblance/semblance/edge/store"
)

// upload is what index needs besides when its collections are on a server.
type upload struct {
	name func(file) (string, error)
	// known is what each collection held at the start. It does not change.
	known map[store.Collection]map[string]signature.Item
	// claimed holds the path that has taken each ID in this run.
	claimed map[[2]string]string
}

// startUpload lists the collections. A token that may only add sees nothing: every file is
// then read and sent, and the server passes over those that it has.
func (x *indexer) startUpload(name func(file) (string, error)) error {
	x.upload = &upload{name, map[store.Collection]map[string]signature.Item{}, map[[2]string]string{}}
	for _, c := range x.before {
		items := map[string]signature.Item{}
		for it, err := range listed(x, c, nil) {
			if errors.Is(err, client.ErrDenied) {
				items = nil
				break
			} else if err != nil {
				return err
			}
			items[it.ID] = it
		}
		x.upload.known[c] = items
	}
	return nil
}

// claim readies an item to leave the machine, unless it would replace another folder's.
func (x *indexer) claim(c store.Collection, it *loaded) (err error) {
	path, info := it.file.absolute, it.file.info
	if isJSON(it.file.path) {
		if !filepath.IsAbs(it.ID) {
			return nil // the ID is the user's own
		}
		path, info = it.ID, nil
		if it.ID, err = x.upload.name(file{absolute: path}); err != nil {
			return err
		}
	}
	key := [2]string{c.Profile().Name, it.ID}
	if other := x.upload.claimed[key]; other != "" && other != path {
		return idTaken(it.ID, other)
	}
	if old, exists := x.upload.known[c][it.ID]; exists && !cameFrom(old.Source, path) {
		// The same signature is the same file, as when its folder has moved.
		if old, err := c.Get(x, it.ID); err == nil && !reflect.DeepEqual(old.Windows, it.Windows) {
			return idTaken(it.ID, "another file")
		} else if err != nil && !errors.Is(err, client.ErrDenied) { // a token that cannot read cannot replace
			return err
		}
	}
	x.upload.claimed[key], it.Source = path, remoteSource(path, info)
	return nil
}

// allNew reports whether a batch is of files whose IDs were free at the start. It must
// then replace nothing, or it could undo another machine's run.
func (u *upload) allNew(c store.Collection, items []loaded) bool {
	for _, it := range items {
		if _, exists := u.known[c][it.ID]; exists || it.Source == (signature.Source{}) {
			return false
		}
	}
	return true
}

func idTaken(id, owner string) error {
	return fmt.Errorf("the id %q %w, for %s; choose a --root above both folders", id, collection.ErrExists, owner)
}
