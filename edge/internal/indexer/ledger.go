package indexer

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/internal/input"
	"github.com/semblance/semblance/edge/store"
)

// entry is an item as it was stored when the run began, without its signature.
type entry struct {
	id     string
	meta   []byte
	source signature.Source
	trace
	// path is where on this machine the item's file should be, if that is known.
	path string
	// moved says that the file's folder is no longer where the trace has it.
	moved bool
	// heir is the path of the file in this run that takes over the item's fields.
	heir string
	// renamed says that the item goes on under another ID, so that this one is free.
	renamed bool
}

// tracksFile reports whether the item was made from a file of media.
func (e *entry) tracksFile() bool { return e.stamp != "" }

// ledger lists a collection, and says where each item's file is.
type ledger struct {
	*machine
	items   store.Collection
	entries []*entry
	byID    map[string]*entry
}

// read lists the collection. Remote items are looked for at and above some absolute paths.
func (l *ledger) read(ctx context.Context, paths []string) error {
	for it, err := range l.items.List(ctx) {
		if err != nil {
			return err
		}
		e := &entry{id: it.ID, meta: it.Meta, source: it.Source, trace: readTrace(it.Source), path: it.Source.Path}
		l.entries = append(l.entries, e)
		l.byID[e.id] = e
	}
	if l.remote {
		l.locate(paths)
	}
	return nil
}

func (m *machine) newLedger(items store.Collection) *ledger {
	return &ledger{machine: m, items: items, byID: map[string]*entry{}}
}

// locate finds the paths of remote items, by trying each folder that an ID may start from.
func (l *ledger) locate(paths []string) {
	bases := map[uint64]string{}
	for folder := range foldersAbove(paths) {
		bases[baseOf(folder, "")] = folder
	}
	otherHosts := map[uint64][]*entry{}
	for _, e := range l.entries {
		if base, ok := bases[e.base]; ok && e.tracksFile() && filepath.IsLocal(e.id) {
			e.path = filepath.Join(base, e.id)
			if e.host != l.host {
				otherHosts[e.host] = append(otherHosts[e.host], e)
			}
		}
	}
	for _, entries := range otherHosts {
		if l.areFromHere(entries) {
			continue
		}
		for _, e := range entries {
			e.path = ""
		}
	}
	l.locateByPlace(slices.Collect(maps.Values(bases)))
}

func foldersAbove(paths []string) input.Folders {
	folders := input.Folders{}
	for _, path := range paths {
		for folder := range input.Upwards(path) {
			if folders[folder] {
				break
			}
			folders[folder] = true
		}
	}
	return folders
}

// areFromHere reports whether entries that name another host are this machine's, under an earlier name.
// Another machine may have a folder at the same path, but not the same files in it.
func (l *ledger) areFromHere(entries []*entry) bool {
	here := 0
	for _, e := range entries {
		if l.holds(e.path, e.trace) {
			here++
		}
	}
	return here > len(entries)/2
}

// locateByPlace finds the paths of items with the first form of origin.
func (l *ledger) locateByPlace(bases []string) {
	// An ID nearly always starts from where the last one did, so that folder is kept in front.
	for _, e := range l.entries {
		if e.place == "" || !e.tracksFile() {
			continue
		}
		isBase := func(base string) bool { return placeOf(l.hostname, filepath.Join(base, e.id)) == e.place }
		if i := slices.IndexFunc(bases, isBase); i >= 0 {
			e.path = filepath.Join(bases[i], e.id)
			bases[0], bases[i] = bases[i], bases[0]
		}
	}
}

// followFolders gives their new paths to the entries of any named folder that has been moved or
// renamed, or whose machine has. It is the same folder if it has its old number and some of its files.
func (l *ledger) followFolders(named input.Folders) {
	byIdentity := map[uint64]string{}
	for folder := range named {
		byIdentity[l.folderIdentity(folder)] = folder
	}
	delete(byIdentity, 0)

	type indexedFolder struct {
		host, base uint64
		nowAt      string
	}
	strays := map[indexedFolder][]*entry{}
	for _, e := range l.entries {
		folder, ok := byIdentity[e.folder]
		if ok && e.path != e.pathIn(folder) && (e.path == "" || isMissing(e.path)) {
			key := indexedFolder{e.host, e.base, folder}
			strays[key] = append(strays[key], e)
		}
	}
	for key, entries := range strays {
		if !slices.ContainsFunc(entries, func(e *entry) bool { return l.holds(e.pathIn(key.nowAt), e.trace) }) {
			continue
		}
		for _, e := range entries {
			e.path = e.pathIn(key.nowAt)
			e.drive = 0 // its depth was that of the old path
			e.moved = true
		}
	}
}

// pathIn returns where the entry's file would be if its named folder were at a path.
func (e *entry) pathIn(folder string) string {
	names := strings.Split(e.id, "/")
	if e.path != "" {
		names = strings.Split(filepath.ToSlash(e.path), "/")
	}
	below := names[max(len(names)-e.depth, 0):]
	return filepath.Join(folder, filepath.Join(below...))
}

// isFrom reports whether the entry's ID was given to something at a path on this machine.
func (l *ledger) isFrom(e *entry, path string) bool {
	if e.tracksFile() {
		return asID(e.path) == asID(path)
	}
	return e.base == baseOf(path, e.id) && (e.host == l.host || !l.remote) || e.place == placeOf(l.hostname, path)
}

func foldersOf(files []input.File) (folders []string) {
	for _, f := range files {
		folders = append(folders, filepath.Dir(f.Absolute))
	}
	return folders
}
