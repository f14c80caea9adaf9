package main

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/store"
	"github.com/semblance/semblance/edge/store/bolt"
)

type infoCommand struct {
	Where dataFlags `embed:""`
}

func (cmd infoCommand) Run(c *console) error {
	db, err := cmd.Where.open(bolt.Read)
	if err != nil {
		return err
	}
	defer db.Close()
	all, err := store.DescribeAll(c, db)
	for _, d := range all {
		err = errors.Join(err, c.print(d, "%s\t%s\t%s\n", d.Name, d.Profile.Name, plural(d.Items, "item")))
	}
	return err
}

type removeCommand struct {
	IDs   []string       `arg:"" optional:"" name:"id" help:"IDs, or the paths of indexed files or folders."`
	Where dataFlags      `embed:""`
	From  collectionFlag `embed:""`
	All   bool           `help:"Remove the whole --collection."`
}

func (cmd removeCommand) Run(c *console) (err error) {
	if cmd.All == (len(cmd.IDs) > 0) || cmd.All && cmd.From.Collection == "" {
		return errors.New("give the IDs to remove, or --collection with --all")
	}
	db, err := cmd.Where.open(bolt.Write)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	if cmd.All {
		return db.Drop(c, cmd.From.Collection)
	}
	all, err := newShelves(db, cmd.From).existing(c)
	if err != nil {
		return err
	}
	// A name stands for the item with that ID, and for the files at or below that path.
	ids, paths, used := map[string]bool{}, map[string]string{}, map[string]bool{}
	for _, name := range cmd.IDs {
		ids[name] = true
		if absolute, err := filepath.Abs(name); err == nil && name != "" {
			paths[absolute] = name
		}
	}
	removed := 0
	for _, items := range all {
		var batch collection.Batch
		for it, err := range listed(c, items, cmd.IDs) {
			if err != nil {
				return err
			}
			if name, ok := nameOf(it, ids, paths); ok {
				batch.Delete, used[name] = append(batch.Delete, it.ID), true
			}
		}
		if err := items.Apply(c, batch); err != nil {
			return err
		}
		removed += len(batch.Delete)
	}
	for _, name := range cmd.IDs {
		if !used[name] {
			c.fail(fmt.Errorf("%q: %w", name, collection.ErrNotFound))
		}
	}
	return c.print(map[string]int{"removed": removed}, "removed %s\n", plural(removed, "item"))
}

// nameOf finds an item's ID among ids, or its file or a folder above it among paths.
func nameOf(it signature.Item, ids map[string]bool, paths map[string]string) (name string, ok bool) {
	if ids[it.ID] {
		return it.ID, true
	}
	for path, last := it.Source.Path, ""; path != last && !ok; path, last = filepath.Dir(path), path {
		name, ok = paths[path]
	}
	return name, ok
}
