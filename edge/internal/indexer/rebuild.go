package indexer

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/internal/choice"
	"github.com/semblance/semblance/edge/internal/console"
	"github.com/semblance/semblance/edge/internal/input"
	"github.com/semblance/semblance/edge/internal/location"
	"github.com/semblance/semblance/edge/store"
)

// Rebuild makes a collection again from its files, under another profile, with the same IDs and fields.
//
// The new items go to a draft collection. Once that has them all, an empty collection marks it as
// whole, and it is copied over the old one. So one of the two always holds everything, and a run that
// is cut short at any point can be finished by another.
type Rebuild struct {
	Collection string
	// Flags choose the new profile. A name with no version means the newest.
	Flags choice.Flags
	// Paths are the folders that were indexed. They are needed where the store does not know them.
	Paths []string
	// Into, if not empty, names a collection that gets the new items. The old one then stays as it is.
	Into string
}

// The ends of the names of a rebuild's draft, and of the mark that the draft is whole.
const (
	draftSuffix = ".rebuilding"
	markSuffix  = ".rebuilt"
)

// WithoutDrafts returns the names of collections as they will be once any rebuilds are finished.
func WithoutDrafts(names []string) []string {
	finished := map[string]bool{}
	for _, name := range names {
		finished[strings.TrimSuffix(strings.TrimSuffix(name, draftSuffix), markSuffix)] = true
	}
	return slices.Sorted(maps.Keys(finished))
}

type rebuilder struct {
	Rebuild
	console *console.Console
	db      *location.Database
}

// Run returns the new collection.
func (job Rebuild) Run(ctx context.Context, c *console.Console, db *location.Database) (store.Collection, error) {
	r := rebuilder{Rebuild: job, console: c, db: db}
	mark, err := r.openIfExists(ctx, r.Collection+markSuffix)
	if err != nil {
		return nil, err
	}
	if mark != nil {
		c.Note("finishing an earlier rebuild of %s, as %s", r.Collection, mark.Profile().Name)
		if err := r.replace(ctx); err != nil {
			return nil, err
		}
	}
	old, err := db.Open(ctx, r.Collection)
	if err != nil {
		return nil, err
	}
	p, err := r.Flags.Resolve(old.Profile())
	switch {
	case err != nil:
		return nil, err
	case r.Into != "":
		return r.buildBeside(ctx, old, p)
	case p.Name == old.Profile().Name:
		return old, nil
	}
	if err := r.buildInPlace(ctx, old, p); err != nil {
		return nil, err
	}
	return db.Open(ctx, r.Collection)
}

func (r rebuilder) openIfExists(ctx context.Context, name string) (store.Collection, error) {
	return r.db.ByKind(name).OpenIfExists(ctx, "")
}

func (r rebuilder) buildBeside(ctx context.Context, old store.Collection, p profile.Profile) (store.Collection, error) {
	entries, _, err := r.findFiles(ctx, old)
	if err != nil {
		return nil, err
	}
	into, _, err := r.db.Create(ctx, r.Into, p, store.Layout{Shards: old.Shards()})
	if err != nil {
		return nil, err
	}
	todo, _, err := compare(ctx, entries, into)
	if err != nil {
		return nil, err
	}
	return into, r.extract(ctx, todo, into)
}

// buildInPlace lists the old collection until the draft lacks nothing, since a server may take writes meanwhile.
func (r rebuilder) buildInPlace(ctx context.Context, old store.Collection, p profile.Profile) error {
	for {
		entries, lacking, err := r.findFiles(ctx, old)
		if err != nil {
			return err
		}
		if lacking > 0 || len(r.console.Failures()) > 0 {
			const advice = "restore or remove the items above, or build the rest in a new collection with --into"
			return fmt.Errorf("collection %q has been left as it is: %s", r.Collection, advice)
		}
		draft, err := r.openDraft(ctx, p, store.Layout{Shards: old.Shards()})
		if err != nil {
			return err
		}
		todo, extra, err := compare(ctx, entries, draft)
		if err != nil {
			return err
		}
		if err := draft.Apply(ctx, collection.Batch{Delete: extra}); err != nil {
			return err
		}
		if len(todo) == 0 {
			break
		}
		err = r.extract(ctx, todo, draft)
		if err != nil || len(r.console.Failures()) > 0 {
			r.console.Note("%s%s keeps what has been read, for the next rebuild", r.Collection, draftSuffix)
		}
		if err != nil {
			return err
		}
	}
	if _, _, err := r.db.Create(ctx, r.Collection+markSuffix, p); err != nil {
		return err
	}
	return r.replace(ctx)
}

// openDraft goes on with an earlier run's draft, unless that is of another profile.
func (r rebuilder) openDraft(ctx context.Context, p profile.Profile, layout store.Layout) (store.Collection, error) {
	name := r.Collection + draftSuffix
	draft, _, err := r.db.Create(ctx, name, p, layout)
	if !errors.Is(err, collection.ErrExists) {
		return draft, err
	}
	if err := r.db.Drop(ctx, name); err != nil {
		return nil, err
	}
	draft, _, err = r.db.Create(ctx, name, p, layout)
	return draft, err
}

// findFiles returns the entries whose files are there, and reports and counts the others.
func (r rebuilder) findFiles(ctx context.Context, old store.Collection) (found []*entry, lacking int, err error) {
	files, _ := input.Walk(ctx, r.console, r.Paths)
	here, _ := os.Getwd() // with no working folder, the paths must do
	l := newMachine(r.db.Remote).newLedger(old)
	if err := l.read(ctx, append(foldersOf(files), here)); err != nil {
		return nil, 0, err
	}
	l.followFolders(input.FoldersAmong(r.Paths))
	for _, e := range l.entries {
		switch {
		case e.path == "":
			r.console.Fail(fmt.Errorf("%q: its file is not known; index its folder, and name that here", e.id))
		case isMissing(e.path):
			r.console.Fail(fmt.Errorf("%q: its file, %s, is missing", e.id, e.path))
		default:
			found = append(found, e)
		}
	}
	return found, len(l.entries) - len(found), nil
}

// compare returns the entries that a collection does not have as they are now, and its other IDs.
func compare(ctx context.Context, entries []*entry, c store.Collection) (todo []*entry, extra []string, err error) {
	has := map[string]signature.Item{}
	for it, err := range c.List(ctx) {
		if err != nil {
			return nil, nil, err
		}
		has[it.ID] = it
	}
	for _, e := range entries {
		it, ok := has[e.id]
		if !ok || it.Source != e.source || !bytes.Equal(it.Meta, e.meta) {
			todo = append(todo, e)
		}
		delete(has, e.id)
	}
	return todo, slices.Collect(maps.Keys(has)), nil
}

// extract reads the entries' files into a collection.
func (r rebuilder) extract(ctx context.Context, entries []*entry, into store.Collection) error {
	var files []input.File
	byPath := map[string][]*entry{}
	for _, e := range entries {
		info, err := os.Stat(e.path)
		if err != nil {
			r.console.Fail(console.InFile(e.path, err))
			continue
		}
		if byPath[e.path] == nil {
			files = append(files, input.File{Path: e.path, Absolute: e.path, Info: info, Named: true})
		}
		byPath[e.path] = append(byPath[e.path], e)
	}
	writer := location.Writer{Into: into}
	loader := input.Loader{
		Console: r.console, Choose: choice.Only(into.Profile()), Name: input.Absolute,
		Storing: true, Progress: "rebuilding",
	}
	err := loader.LoadFiles(ctx, files, func(it input.Loaded) error {
		for _, e := range byPath[it.File.Path] {
			it.ID = e.id
			it.Meta = e.meta
			it.Source = e.source
			if err := writer.Put(ctx, it.Item); err != nil {
				return err
			}
		}
		return nil
	})
	return errors.Join(err, writer.Flush(context.WithoutCancel(ctx)))
}
