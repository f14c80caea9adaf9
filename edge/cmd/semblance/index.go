package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/media"
	"github.com/semblance/semblance/edge/store"
	"github.com/semblance/semblance/edge/store/bolt"
	"github.com/semblance/semblance/edge/wire"
)

type indexCommand struct {
	Paths []string       `arg:"" name:"path" help:"Media, folders, or JSON and JSON Lines of items; - is standard input."`
	Where dataFlags      `embed:""`
	Into  collectionFlag `embed:""`
	Flags profileFlags   `embed:""`
	Root  rootFlag       `embed:""`
	Meta  string         `placeholder:"FILE" help:"CSV or JSON Lines of fields, such as a URL, for each id or path."`
}

// indexer is one run of index.
type indexer struct {
	*console
	*shelves
	flags  profileFlags
	before []store.Collection
	// meta is nil without --meta, and upload without --server.
	meta   *metaTable
	upload *upload
	// stale holds the unchanged files whose fields have changed.
	stale      map[store.Collection][]loaded
	staleMutex sync.Mutex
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
	var meta *metaTable
	if cmd.Meta != "" {
		if meta, err = readMeta(cmd.Meta, append([]string{cmd.Root.Root}, cmd.Paths...)); err != nil {
			return err
		}
	}
	db, err := cmd.Where.open(bolt.Write)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	began := time.Now()
	x := &indexer{console: c, shelves: newShelves(db, cmd.Into), flags: cmd.Flags, meta: meta, lastCommit: began}
	x.pending, x.stale = map[store.Collection][]loaded{}, map[store.Collection][]loaded{}
	if x.before, err = x.existing(c); err != nil {
		return err
	}
	if err := x.checkFlags(); err != nil {
		return err
	}
	l := loader{console: c, choose: x.choose, name: cmd.Root.namer(), current: x.isCurrent, progress: "indexing"}
	if cmd.Where.remote() {
		if l.name == nil {
			l.name = belowNamed(cmd.Paths)
		}
		if err := x.startUpload(l.name); err != nil {
			return err
		}
	}
	if err = l.load(cmd.Paths, x.add); err == nil {
		err = x.retag(&l)
	}
	if err = errors.Join(err, x.commit()); err == nil {
		if err = x.removeMissing(cmd.Paths); meta != nil {
			meta.reportUnused(c)
		}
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

// stored returns what a collection has for an ID, which may be nothing.
func (x *indexer) stored(c store.Collection, id string) signature.Item {
	if x.upload != nil {
		return x.upload.known[c][id]
	}
	it, _ := c.Get(x, id)
	return it
}

func (x *indexer) isCurrent(f file, id string) bool {
	source := media.SourceOf(f.absolute, f.info)
	if x.upload != nil {
		source = remoteSource(f.absolute, f.info)
	}
	for _, c := range x.before {
		old := x.stored(c, id)
		if old.Source != source {
			continue
		}
		// The same video may be wanted for its soundtrack, or with other flags.
		if wanted, err := x.flags.resolve(c.Profile()); err != nil || wanted.Name != c.Profile().Name {
			return false
		}
		if row := x.meta.find(id, f.absolute); row != nil {
			if meta, err := row.over(nil); err != nil || !bytes.Equal(meta, wire.MetaOf(old.Meta)) {
				x.staleMutex.Lock()
				x.stale[c] = append(x.stale[c], loaded{Item: old, file: f, label: f.path})
				x.staleMutex.Unlock()
			}
		}
		return true
	}
	return false
}

// retag stores unchanged files again with their new fields, without reading them.
func (x *indexer) retag(l *loader) error {
	for c, items := range x.stale {
		for _, it := range items {
			old, err := c.Get(x, it.ID)
			if err = cmp.Or(err, x.Err()); err == nil {
				it.Item, it.Meta = old, nil
				err = x.tag(&it, nil)
			}
			if l.unchanged--; isItemsFault(err) {
				x.fail(problem(it.label, err))
			} else if err != nil {
				return err
			} else if err := x.queue(c, it); err != nil {
				return err
			}
		}
	}
	return nil
}

func (x *indexer) add(it loaded) error {
	kind := profile.MediaOf(it.Profile)
	c, err := x.findOrNil(x, kind)
	if err == nil && c == nil {
		var p profile.Profile
		if p, err = x.flags.ofSignature(it.Profile); err == nil {
			if err = p.Check(it.Item); err == nil {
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
	if err := cmp.Or(c.Profile().Check(it.Item), x.tag(&it, x.stored(c, it.ID).Meta)); err != nil {
		return err
	}
	if x.upload != nil {
		err = x.claim(c, &it)
	} else {
		err = x.checkOwner(c, it)
	}
	if err != nil {
		return err
	}
	return x.queue(c, it)
}

func (x *indexer) queue(c store.Collection, it loaded) error {
	x.pending[c] = append(x.pending[c], it)
	if x.waiting += len(it.Windows); x.waiting >= commitWindows || time.Since(x.lastCommit) > commitInterval {
		return x.commit()
	}
	return nil
}

// checkOwner keeps a file from replacing another that has the same path below its own root.
func (x *indexer) checkOwner(c store.Collection, it loaded) error {
	owner := x.stored(c, it.ID).Source.Path
	if info, err := os.Stat(owner); err == nil && it.Source != (signature.Source{}) && !os.SameFile(info, it.file.info) {
		return idTaken(it.ID, owner)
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
	batch := collection.Batch{Put: make([]signature.Item, len(items)), KeepExisting: x.upload != nil && x.upload.allNew(c, items)}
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
