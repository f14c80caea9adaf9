package indexer

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/edge/internal/console"
	"github.com/semblance/semblance/edge/internal/input"
	"github.com/semblance/semblance/edge/internal/location"
)

// removeMissing removes the items of files that have gone from the named folders. It keeps those
// that may be on an unmounted drive, and all of a folder's if all have gone.
func (r *run) removeMissing(ctx context.Context) error {
	for _, t := range r.targets {
		missing, occupied := t.missingFrom(r.folders)
		for _, folder := range slices.Sorted(maps.Keys(missing)) {
			var gone []string
			for _, e := range missing[folder] {
				if occupied[folder] && !t.mayBeUnmounted(e.path, e.trace) {
					gone = append(gone, e.id)
				}
			}
			if err := t.delete(ctx, gone); err != nil {
				return err
			}
			r.Removed += len(gone)
			if kept := len(missing[folder]) - len(gone); kept > 0 {
				const why = "as a drive may be unmounted; semblance remove takes them out"
				r.console.Note("kept %s whose files are missing from %s, %s", console.Plural(kept, "item"), folder, why)
			}
		}
	}
	return nil
}

// missingFrom returns each named folder's entries whose files are not there, and the folders that
// still hold some of the collection's files.
func (t *target) missingFrom(named input.Folders) (missing map[string][]*entry, occupied input.Folders) {
	missing = map[string][]*entry{}
	occupied = input.Folders{}
	for _, path := range t.claimed {
		occupied[named.Outermost(path)] = true
	}
	for _, e := range t.entries {
		if e.path == "" || e.heir != "" || e.renamed || t.claimed[e.id] != "" {
			continue
		}
		folder := named.Outermost(e.path)
		switch {
		case !named[folder]:
		case isMissing(e.path):
			missing[folder] = append(missing[folder], e)
		default:
			occupied[folder] = true
		}
	}
	return missing, occupied
}

// Remove takes items out of the named collection, or with no name, out of those for each kind of media.
// Each of the names stands for the item with that ID, and for the files at or below that path.
func Remove(
	ctx context.Context, c *console.Console, db *location.Database, from string, names []string,
) (removed int, err error) {
	existing, err := db.ByKind(from).Existing(ctx)
	if err != nil {
		return 0, err
	}
	wanted := newSelection(names)
	for _, items := range existing {
		l := newMachine(db.Remote).newLedger(items)
		if err := l.read(ctx, slices.Collect(maps.Keys(wanted.paths))); err != nil {
			return removed, err
		}
		l.followFolders(input.FoldersAmong(names))
		var ids []string
		for _, e := range l.entries {
			if wanted.includes(e) {
				ids = append(ids, e.id)
			}
		}
		if err := l.delete(ctx, ids); err != nil {
			return removed, err
		}
		removed += len(ids)
	}
	for _, name := range names {
		if !wanted.used[name] {
			c.Fail(fmt.Errorf("%q: %w", name, collection.ErrNotFound))
		}
	}
	return removed, nil
}

// selection is a list of names that are IDs or paths.
type selection struct {
	// used has a key for each name, and says whether it has matched anything.
	used map[string]bool
	// paths holds the names by their absolute paths.
	paths map[string]string
}

func newSelection(names []string) selection {
	s := selection{used: map[string]bool{}, paths: map[string]string{}}
	for _, name := range names {
		s.used[name] = false
		if absolute, err := filepath.Abs(name); err == nil && name != "" {
			s.paths[absolute] = name
		}
	}
	return s
}

func (s selection) includes(e *entry) bool {
	_, included := s.used[e.id]
	if included {
		s.used[e.id] = true
	}
	for path := range input.Upwards(e.path) {
		if name, ok := s.paths[path]; ok {
			s.used[name] = true
			included = true
		}
	}
	return included
}
