package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/edge/media"
	"github.com/semblance/semblance/edge/store"
	"github.com/semblance/semblance/edge/store/bolt"
)

type indexCommand struct {
	Paths []string       `arg:"" name:"path" help:"Media, folders, or JSON and JSON Lines of items; - is standard input."`
	Where dataFlags      `embed:""`
	Into  collectionFlag `embed:""`
	Flags profileFlags   `embed:""`
	Root  rootFlag       `embed:""`
}

// indexer is one run of index.
type indexer struct {
	*console
	*shelves
	flags  profileFlags
	before []store.Collection
	// pending waits for the next commit.
	pending        map[store.Collection][]loaded
	waiting        int
	lastCommit     time.Time
	added, removed int
}

// A commit is made at whichever comes first, so that little is lost with the process.
const (
	commitWindows  = 2000
	commitInterval = 2 * time.Second
)

func (cmd indexCommand) Run(c *console) (err error) {
	db, err := cmd.Where.open(bolt.Write)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	began := time.Now()
	x := &indexer{console: c, shelves: newShelves(db, cmd.Into), flags: cmd.Flags, pending: map[store.Collection][]loaded{}, lastCommit: began}
	if x.before, err = x.existing(c); err != nil {
		return err
	}
	if err := x.checkFlags(); err != nil {
		return err
	}
	l := loader{console: c, choose: x.choose, name: cmd.Root.namer(), current: x.isCurrent, progress: "indexing"}
	if err = errors.Join(l.load(cmd.Paths, x.add), x.commit()); err == nil {
		err = x.removeMissing(cmd.Paths)
	}
	db.Settle(c)
	c.note("indexed %s in %.1f s; %d unchanged, %d removed, %d skipped", plural(x.added, "item"), time.Since(began).Seconds(), l.unchanged, x.removed, l.skipped)
	if c.json {
		err = errors.Join(err, c.print(map[string]int{"indexed": x.added, "unchanged": l.unchanged, "removed": x.removed, "skipped": l.skipped}, ""))
	}
	return err
}

// checkFlags fails once, up front, for what would fail for every file.
func (x *indexer) checkFlags() error {
	if x.fixed != "" {
		if err := store.CheckName(x.fixed); err != nil {
			return err
		}
	}
	if x.flags.Recipe.Profile == "" {
		return nil
	}
	p, err := x.flags.resolve(profile.Profile{})
	if err == nil {
		_, err = x.choose(p.Media())
	}
	return err
}

// choose returns the profile of a kind's collection, which the flags must not contradict.
func (x *indexer) choose(kind profile.Media) (profile.Profile, error) {
	base := profile.Default(kind)
	if x.flags.Recipe.Profile != "" {
		p, err := x.flags.resolve(base)
		if err != nil || p.Media() != kind {
			return p, err
		}
	}
	c, err := x.findOrNil(x, kind)
	if err != nil || c == nil {
		p, flagErr := x.flags.resolve(base)
		return p, errors.Join(err, flagErr)
	}
	p, err := x.flags.resolve(c.Profile())
	if err != nil {
		return p, err
	}
	if err := store.SameProfile(x.name(kind), c.Profile(), p); err != nil {
		return p, fmt.Errorf("%w; choose another --collection", err)
	}
	return p, nil
}

func (x *indexer) isCurrent(f file, id string) bool {
	for _, c := range x.before {
		if it, err := c.Get(x, id); err == nil && it.Source == media.SourceOf(f.absolute, f.info) {
			// The same video may be wanted for its soundtrack, or with other flags.
			wanted, err := x.flags.resolve(c.Profile())
			return err == nil && wanted.Name == c.Profile().Name
		}
	}
	return false
}

func (x *indexer) add(it loaded) error {
	kind := profile.MediaOf(it.Profile)
	c, err := x.findOrNil(x, kind)
	if err == nil && c == nil {
		var p profile.Profile
		if p, err = x.flags.ofSignature(it.Profile); err == nil {
			if err = p.Check(it.Item.Item); err == nil {
				c, _, err = x.catalog.Create(x, x.name(kind), p)
			}
		}
	}
	if err != nil {
		return err
	}
	if kind != c.Profile().Media() && !it.file.named {
		return errSkipped
	}
	if err := cmp.Or(c.Profile().Check(it.Item.Item), x.checkOwner(c, it)); err != nil {
		return err
	}
	x.pending[c] = append(x.pending[c], it)
	if x.waiting += len(it.Windows); x.waiting >= commitWindows || time.Since(x.lastCommit) > commitInterval {
		return x.commit()
	}
	return nil
}

// checkOwner keeps a file from replacing another that has the same path below its own root.
func (x *indexer) checkOwner(c store.Collection, it loaded) error {
	old, _ := c.Get(x, it.ID) // with no such item there is no owner
	owner := media.SourcePath(old.Source)
	if info, err := os.Stat(owner); err == nil && it.Source != "" && !os.SameFile(info, it.file.info) {
		return fmt.Errorf("the id %q %w, for %s; choose a --root above both folders", it.ID, collection.ErrExists, owner)
	}
	return nil
}

// commit stores what is pending, even after Ctrl-C.
func (x *indexer) commit() error {
	for c, items := range x.pending {
		delete(x.pending, c)
		if err := x.put(c, items); err != nil {
			return err
		}
	}
	x.waiting, x.lastCommit = 0, time.Now()
	return nil
}

// put halves a batch that is refused, until it has found the items at fault.
func (x *indexer) put(c store.Collection, items []loaded) error {
	batch := collection.Batch{Put: make([]collection.Item, len(items))}
	for i, it := range items {
		batch.Put[i] = it.Item
	}
	switch err := c.Apply(context.WithoutCancel(x), batch); {
	case err == nil:
		x.added += len(items)
	case !isItemsFault(err):
		return err
	case len(items) == 1:
		x.fail(problem(items[0].label, err))
	default:
		return cmp.Or(x.put(c, items[:len(items)/2]), x.put(c, items[len(items)/2:]))
	}
	return nil
}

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
	for it, err := range c.After(ctx, "", store.Everything) {
		if err != nil {
			return nil, 0, err
		}
		path := media.SourcePath(it.Source)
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
