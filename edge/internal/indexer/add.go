package indexer

import (
	"context"
	"path/filepath"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/internal/input"
	"github.com/semblance/semblance/edge/wire"
)

// add queues an item that has just been made.
func (r *run) add(ctx context.Context, it input.Loaded) error {
	t, err := r.targetFor(ctx, it.Item)
	if err != nil {
		return err
	}
	p := t.items.Profile()
	if profile.MediaOf(it.Profile) != p.Media() && !it.File.Named {
		return input.ErrSkipped
	}
	if err := p.Check(it.Item); err != nil {
		return err
	}
	prepare := r.prepareMedia
	if input.IsJSON(it.File.Path) {
		prepare = r.prepareJSON
	}
	next, err := prepare(ctx, t, it)
	if err != nil {
		return err
	}
	next.item, err = wire.Clean(next.item)
	if err != nil {
		return err
	}
	return r.queue(ctx, t, next)
}

// targetFor returns the collection that an item goes to, which it makes if need be.
func (r *run) targetFor(ctx context.Context, it signature.Item) (*target, error) {
	kind := profile.MediaOf(it.Profile)
	items, err := r.collections.OpenIfExists(ctx, kind)
	if err != nil {
		return nil, err
	}
	if items == nil {
		if err := r.create(ctx, r.collections.Name(kind), it); err != nil {
			return nil, err
		}
		items, err = r.collections.Open(ctx, kind)
		if err != nil {
			return nil, err
		}
	}
	for _, t := range r.targets {
		if t.items == items {
			return t, nil
		}
	}
	return r.newTarget(items), nil
}

func (r *run) create(ctx context.Context, name string, first signature.Item) error {
	p, err := r.Flags.OfSignature(first.Profile)
	if err != nil {
		return err
	}
	if err := p.Check(first); err != nil {
		return err
	}
	_, _, err = r.db.Create(ctx, name, p)
	return err
}

func (r *run) prepareMedia(ctx context.Context, t *target, it input.Loaded) (change, error) {
	path := it.File.Absolute
	next := change{item: it.Item, label: it.Label()}
	was := t.predecessor(it)
	// An item that has gone on with a moved file only lends its fields to the new file in its place.
	takesOver := was != nil && was.heir == ""
	wanted := t.wantedID(was, path, it.ID)
	if takesOver {
		was.heir = path
		next.oldID = was.id
		next.moved = was.tracksFile() && !t.isFrom(was, path)
	}
	id, err := t.claim(ctx, wanted, path, it.Item)
	if err != nil {
		return next, err
	}
	if was == nil {
		was = t.byID[id]
	}
	next.item.ID = id
	next.item.Source = t.source(it.File, id, it.Source.Content)
	next.item.Meta, err = r.fieldsOfFile(id, it.File, was)
	return next, err
}

// fieldsOfFile returns those of the file's row in the table, or else those that it had.
func (r *run) fieldsOfFile(id string, f input.File, was *entry) ([]byte, error) {
	if row := r.Meta.Find(id, f.Absolute); row != nil {
		return row.AddTo(nil)
	}
	if was == nil {
		return nil, nil
	}
	return was.meta, nil
}

// prepareJSON leaves an item its own ID, unless that is an absolute path that would leave the machine.
func (r *run) prepareJSON(ctx context.Context, t *target, it input.Loaded) (next change, err error) {
	next = change{item: it.Item, label: it.Label()}
	path := it.ID
	switch {
	case !it.OwnID && it.File.Path != input.Standard:
		path = it.File.Absolute + it.Line
		if t.byID[input.AsText(path)] != nil {
			next.oldID = input.AsText(path)
		}
	case t.remote && filepath.IsAbs(it.ID):
		next.item.ID, err = r.name(input.File{Absolute: path, Folder: r.folders.Outermost(path)})
		if err != nil {
			return next, err
		}
	}
	if next.item.ID != path {
		next.item.ID, err = t.claim(ctx, next.item.ID, path, it.Item)
		if err != nil {
			return next, err
		}
		next.item.Source = t.sourceOfJSON(path, next.item.ID)
	}
	if row := r.Meta.Find(next.item.ID, path); row != nil {
		next.item.Meta, err = row.AddTo(it.Meta)
	}
	// The item that this replaces must not be removed afterwards for want of its file.
	if old := t.byID[next.item.ID]; old != nil {
		old.heir = path
	}
	return next, err
}
