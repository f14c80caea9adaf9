// Package indexer keeps collections in step with folders of files.
//
// A run lists each collection in a ledger, which works out where every item's file should be. Files
// that the collection has already, in their places or moved, are carried over without being decoded.
// The rest are decoded and added, and then the items whose files have gone are removed. A file keeps
// its fields through all of this.
package indexer

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"sync"
	"time"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/edge/client"
	"github.com/semblance/semblance/edge/internal/choice"
	"github.com/semblance/semblance/edge/internal/console"
	"github.com/semblance/semblance/edge/internal/input"
	"github.com/semblance/semblance/edge/internal/location"
	"github.com/semblance/semblance/edge/internal/metafile"
	"github.com/semblance/semblance/edge/media"
	"github.com/semblance/semblance/edge/store"
)

// Job says what to index.
type Job struct {
	Paths []string
	// Collection, if empty, is the one for each kind of media.
	Collection string
	Flags      choice.Flags
	// Root, if not empty, is the folder that IDs start below.
	Root string
	Meta *metafile.Table
}

// Summary counts what a run has done.
type Summary struct {
	// Indexed counts the items that were stored, and Moved those of them whose files had moved.
	Indexed   int `json:"indexed"`
	Moved     int `json:"moved,omitzero"`
	Unchanged int `json:"unchanged"`
	Removed   int `json:"removed"`
	Skipped   int `json:"skipped"`
}

type run struct {
	Job
	Summary
	console     *console.Console
	db          *location.Database
	collections *location.ByKind
	machine     *machine
	name        input.Namer
	folders     input.Folders
	targets     []*target

	batchSize  location.BatchSize
	lastCommit time.Time
}

// Run brings collections up to date with some paths. What it has done is kept, even if it fails.
func (job Job) Run(ctx context.Context, c *console.Console, db *location.Database) (Summary, error) {
	r := &run{
		Job: job, console: c, db: db, collections: db.ByKind(job.Collection), machine: newMachine(db.Remote),
		name: input.Relative(job.Root), folders: input.FoldersAmong(job.Paths), lastCommit: time.Now(),
	}
	err := r.addFiles(ctx)
	err = errors.Join(err, r.commit(ctx))
	if err == nil && len(r.targets) == 0 {
		err = r.createEmpty(ctx)
	}
	if err == nil {
		err = r.removeMissing(ctx)
		r.Meta.ReportUnused(c)
	}
	return r.Summary, err
}

func (r *run) addFiles(ctx context.Context) error {
	if err := r.checkFlags(ctx); err != nil {
		return err
	}
	files, skipped := input.Walk(ctx, r.console, r.Paths)
	r.Skipped = skipped
	if err := r.readLedgers(ctx, files); err != nil {
		return err
	}
	rest, err := r.carryOver(ctx, files)
	if err != nil {
		return err
	}
	for _, t := range r.targets {
		if err := t.fetchSignatures(ctx, rest); err != nil {
			return err
		}
	}
	loader := input.Loader{
		Console: r.console, Name: r.name, Hash: true, Storing: true, Progress: "indexing",
		Soundtracks: r.Flags.Profile != "",
		IsPicture:   r.animationsAsPictures(ctx, rest),
		Choose:      func(kind profile.Media) (profile.Profile, error) { return r.choose(ctx, kind) },
	}
	err = loader.LoadFiles(ctx, rest, func(it input.Loaded) error { return r.add(ctx, it) })
	r.Skipped += loader.Skipped
	return err
}

// animationsAsPictures says which animations go among the pictures: one that is there already,
// and any that might otherwise make a new collection for pictures into one for videos.
func (r *run) animationsAsPictures(ctx context.Context, files []input.File) func(input.File) bool {
	held := map[string]bool{}
	for _, t := range r.targets {
		if t.items.Profile().Media() != profile.Image {
			continue
		}
		for _, e := range t.entries {
			// An item that was imported, or whose file has moved, can be told only by its name.
			if e.content == "" {
				held[path.Base(e.id)] = true
			}
			held[asID(e.path)] = true
		}
	}
	isNew := r.Collection != "" && len(r.targets) == 0
	hasStills := sync.OnceValue(func() bool {
		return slices.ContainsFunc(files, func(f input.File) bool {
			found, err := media.Identify(ctx, f.Path)
			return err == nil && found.Kind == profile.Image
		})
	})
	return func(f input.File) bool {
		whole := asID(f.Absolute)
		return held[whole] || held[path.Base(whole)] || isNew && hasStills()
	}
}

// createEmpty makes a collection that the user has named and given a profile, though it has no items yet.
// A site can then begin with an empty folder, and add to the collection with a token that cannot create one.
func (r *run) createEmpty(ctx context.Context) error {
	if r.Collection == "" || r.Flags.Profile == "" || len(r.console.Failures()) > 0 {
		return nil
	}
	p, err := r.Flags.Resolve(profile.Profile{})
	if err != nil {
		return err
	}
	_, _, err = r.db.Create(ctx, r.Collection, p)
	return err
}

// checkFlags fails once, up front, for what would fail for every file.
func (r *run) checkFlags(ctx context.Context) error {
	if r.Collection != "" {
		if err := store.CheckName(r.Collection); err != nil {
			return err
		}
	}
	if r.Flags.Profile == "" {
		return nil
	}
	p, err := r.Flags.Resolve(profile.Profile{})
	if err != nil {
		return err
	}
	_, err = r.choose(ctx, p.Media())
	return err
}

// choose returns the profile of a kind's collection, which the flags must not contradict.
func (r *run) choose(ctx context.Context, kind profile.Media) (profile.Profile, error) {
	if r.Flags.Profile != "" {
		p, err := r.Flags.Resolve(profile.Profile{})
		if err != nil {
			return p, err
		}
		kind = p.Media()
	}
	existing, err := r.collections.OpenIfExists(ctx, kind)
	if err != nil {
		return profile.Profile{}, err
	}
	if existing == nil {
		return r.Flags.Resolve(profile.Default(kind))
	}
	p, err := r.Flags.ForCollection(existing.Profile())
	if err != nil {
		return p, err
	}
	if err := store.SameProfile(r.collections.Name(kind), existing.Profile(), p); err != nil {
		return p, fmt.Errorf("%w; choose another --collection, or change this one with semblance rebuild", err)
	}
	return p, nil
}

func (r *run) readLedgers(ctx context.Context, files []input.File) error {
	existing, err := r.collections.Existing(ctx)
	if err != nil {
		return err
	}
	folders := append(slices.Collect(maps.Keys(r.folders)), foldersOf(files)...)
	for _, items := range existing {
		t := r.newTarget(items)
		// A token that may only add sees nothing. Every file is then read and sent, and the server
		// passes over those that it has.
		if err := t.read(ctx, folders); err != nil && !errors.Is(err, client.ErrDenied) {
			return err
		}
		t.followFolders(r.folders)
	}
	return nil
}
