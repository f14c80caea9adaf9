package indexer

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"iter"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/client"
	"github.com/semblance/semblance/edge/internal/input"
	"github.com/semblance/semblance/internal/cores"
)

// known is a file whose bytes an entry was made from, so that it need not be decoded again.
type known struct {
	file input.File
	was  *entry
}

// recognise finds the files that the collection has already: in their places, or moved.
func (t *target) recognise(ctx context.Context, files []input.File) ([]known, error) {
	t.indexPaths()
	sizes := map[int64]bool{}
	for _, e := range t.entries {
		sizes[e.size] = sizes[e.size] || e.content != ""
	}
	var found []known
	var doubtful []input.File
	for _, f := range files {
		e := t.byPath[asID(f.Absolute)]
		if e != nil && e.stamp == stampOfFile(f.Info) {
			found = append(found, t.pair(f, e))
		} else if sizes[f.Info.Size()] && !input.IsJSON(f.Path) {
			doubtful = append(doubtful, f)
		}
	}
	err := cores.Each(len(doubtful), func(i int) error {
		t.content(doubtful[i].Absolute)
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	return append(found, t.recogniseByContent(doubtful)...), nil
}

func (t *target) pair(f input.File, e *entry) known {
	e.heir = f.Absolute
	return known{file: f, was: e}
}

// indexPaths fills byPath. A file may have two items, if it was indexed by its absolute path as
// well. That one is then merged into the other, unless their fields differ.
func (t *target) indexPaths() {
	for _, e := range t.entries {
		if e.path == "" {
			continue
		}
		kept, double := e, t.byPath[asID(e.path)]
		if double != nil && filepath.IsAbs(e.id) {
			kept, double = double, e
		}
		t.byPath[asID(e.path)] = kept
		if double == nil || !filepath.IsAbs(double.id) {
			continue
		}
		if !hasFields(double.meta) || bytes.Equal(double.meta, kept.meta) {
			double.renamed = true
			t.obsolete = append(t.obsolete, double.id)
		}
	}
}

func hasFields(meta []byte) bool { return len(meta) > len("{}") }

// recogniseByContent pairs files with entries that have the same bytes. Where there is a choice, it
// goes by the same path first, and then by the same name.
func (t *target) recogniseByContent(files []input.File) (found []known) {
	keys := []func(content, path string) string{
		func(content, whole string) string { return content + " " + whole },
		func(content, whole string) string { return content + " " + path.Base(whole) },
		func(content, _ string) string { return content },
	}
	for _, key := range keys {
		waiting := map[string][]*entry{}
		for _, e := range t.entries {
			if e.heir == "" && e.content != "" && e.path != "" {
				k := key(e.content, asID(e.path))
				waiting[k] = append(waiting[k], e)
			}
		}
		files = slices.DeleteFunc(files, func(f input.File) bool {
			k := key(t.content(f.Absolute), asID(f.Absolute))
			for len(waiting[k]) > 0 {
				e := waiting[k][0]
				waiting[k] = waiting[k][1:]
				// If the entry's file is still in its place, then this one is only a copy.
				if t.isFrom(e, f.Absolute) || !t.holds(e.path, e.trace) {
					found = append(found, t.pair(f, e))
					return true
				}
			}
			return false
		})
	}
	return found
}

// Items that were imported, or stored before contents were hashed, can be known only by their signatures.

// signatureHash stands for what an item holds of its media.
type signatureHash [sha256.Size]byte

func hashSignature(it signature.Item) signatureHash {
	stored, _ := it.Stored() // only a private query fails, and that is never stored
	return sha256.Sum256(signature.AppendItem(nil, stored.Anonymous()))
}

// requestsAtOnce is how many items are fetched together, which hides a server's delay.
const requestsAtOnce = 8

// fetchSignatures hashes the signatures of the entries that may be those of some new files.
func (t *target) fetchSignatures(ctx context.Context, files []input.File) error {
	names := map[string]bool{}
	spoken := map[*entry]bool{}
	for _, f := range files {
		if t.byPath[asID(f.Absolute)] != nil || input.IsJSON(f.Path) {
			continue
		}
		names[path.Base(asID(f.Absolute))] = true
		for id := range endings(f.Absolute) {
			names[siblings(id)] = true
			spoken[t.byID[id]] = true
		}
	}
	for _, e := range t.entries {
		if names[path.Base(e.id)] { // then its folder may be one of these, under another name
			names[siblings(e.id)] = true
		}
	}
	var wanted []*entry
	for _, e := range t.entries {
		if e.heir != "" || e.renamed || e.content != "" || len(names) == 0 {
			continue
		}
		isImported := !e.tracksFile() && names[siblings(e.id)]
		if isImported || e.path != "" && isMissing(e.path) {
			wanted = append(wanted, e)
		}
	}
	hashes := make([]signatureHash, len(wanted))
	err := t.fetch(ctx, wanted, func(i int, it signature.Item) { hashes[i] = hashSignature(it) })
	if errors.Is(err, client.ErrDenied) {
		return nil
	}
	for i, e := range wanted {
		t.signatures[e] = hashes[i]
		if !spoken[e] || e.tracksFile() {
			t.bySignature[hashes[i]] = append(t.bySignature[hashes[i]], e)
		}
	}
	return err
}

// siblings is a pattern for the IDs that a file may have had before it was renamed within its folder.
func siblings(id string) string { return path.Dir(id) + "/*" + strings.ToLower(path.Ext(id)) }

// fetch passes the stored item of each entry to use, from several goroutines.
func (l *ledger) fetch(ctx context.Context, entries []*entry, use func(i int, it signature.Item)) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(requestsAtOnce)
	for i, e := range entries {
		group.Go(func() error {
			it, err := l.items.Get(ctx, e.id)
			if err == nil {
				use(i, it)
			}
			return err
		})
	}
	return group.Wait()
}

// endings yields the IDs that a file could have: its whole path, and each shorter end of it.
func endings(file string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest, more := asID(file), true; more && yield(rest); {
			_, rest, more = strings.Cut(rest, "/")
		}
	}
}

// predecessor returns the entry that a file, which has just been decoded, takes over from, or nil.
func (t *target) predecessor(it input.Loaded) *entry {
	if e := t.byPath[asID(it.File.Absolute)]; e != nil {
		return e
	}
	if len(t.signatures) == 0 {
		return nil
	}
	hash := hashSignature(it.Item)
	for id := range endings(it.File.Absolute) {
		if e := t.byID[id]; e != nil && e.heir == "" && t.signatures[e] == hash {
			return e
		}
	}
	free := slices.DeleteFunc(t.bySignature[hash], func(e *entry) bool { return e.heir != "" })
	t.bySignature[hash] = free
	if len(free) == 0 {
		return nil
	}
	namesake := slices.IndexFunc(free, func(e *entry) bool { return path.Base(e.id) == path.Base(it.ID) })
	return free[max(namesake, 0)]
}
