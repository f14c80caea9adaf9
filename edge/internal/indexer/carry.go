package indexer

import (
	"bytes"
	"context"
	"slices"

	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/internal/console"
	"github.com/semblance/semblance/edge/internal/input"
	"github.com/semblance/semblance/edge/wire"
	"github.com/semblance/semblance/internal/cores"
)

// carried is a known file, with what its item is to become.
type carried struct {
	known
	id   string
	meta []byte
}

// carryOver sees to the files that some collection has already, and returns the rest.
func (r *run) carryOver(ctx context.Context, files []input.File) ([]input.File, error) {
	done := map[string]bool{}
	for _, t := range r.targets {
		found, err := t.recognise(ctx, files)
		if err != nil {
			return nil, err
		}
		// The same video may be wanted for its soundtrack, or with other flags.
		p, err := r.Flags.ForCollection(t.items.Profile())
		isWanted := err == nil && p.Name == t.items.Profile().Name

		var stale []carried
		for _, c := range r.nameKnown(t, found) {
			done[c.file.Absolute] = done[c.file.Absolute] || isWanted
			err := r.prepare(ctx, t, &c)
			switch {
			case input.IsItemsFault(err):
				r.console.Fail(console.InFile(c.file.Path, err))
			case err != nil:
				return nil, err
			case t.isStale(c):
				stale = append(stale, c)
			case isWanted:
				r.Unchanged++
			}
		}
		if err := r.storeAgain(ctx, t, stale); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(files, func(f input.File) bool { return done[f.Absolute] }), nil
}

// nameKnown gives each file the ID that it wants. All do so before any is claimed, since two files
// may have changed places.
func (r *run) nameKnown(t *target, found []known) (named []carried) {
	for _, k := range found {
		fresh, err := r.name(k.file)
		if err != nil {
			continue // decoding reports it
		}
		id := t.wantedID(k.was, k.file.Absolute, fresh)
		if id == k.was.id {
			t.claimed[id] = k.file.Absolute
		} else {
			k.was.renamed = true
		}
		named = append(named, carried{known: k, id: id})
	}
	return named
}

// prepare settles a known file's ID and fields.
func (r *run) prepare(ctx context.Context, t *target, c *carried) (err error) {
	if c.was.renamed {
		stored, err := t.items.Get(ctx, c.was.id)
		if err != nil {
			return err
		}
		c.id, err = t.claim(ctx, c.id, c.file.Absolute, stored)
		if err != nil {
			c.was.renamed = false
			return err
		}
	}
	c.meta, err = r.fieldsOfFile(c.id, c.file, c.was)
	return err
}

// isStale reports whether a known file's item must be stored again.
func (t *target) isStale(c carried) bool {
	was := c.was
	sameTrace := was.content != "" && was.stamp == stampOfFile(c.file.Info) && was.drive == t.driveOf(c.file.Absolute)
	return !sameTrace || t.remote && was.host != t.host || t.hasMoved(c) || c.isChanged()
}

func (t *target) hasMoved(c carried) bool { return c.was.moved || !t.isFrom(c.was, c.file.Absolute) }

// isChanged reports whether a search would show any difference.
func (c carried) isChanged() bool {
	return c.id != c.was.id || !bytes.Equal(wire.MetaOf(c.meta), wire.MetaOf(c.was.meta))
}

// carriedAtOnce bounds the signatures that are held in memory.
const carriedAtOnce = 500

// storeAgain gives stored signatures their new IDs, fields and sources.
func (r *run) storeAgain(ctx context.Context, t *target, stale []carried) error {
	// Items whose IDs pass to other files must all be fetched before any is replaced.
	var displaced, others []carried
	for _, c := range stale {
		if owner := t.claimed[c.was.id]; owner != "" && owner != c.file.Absolute {
			displaced = append(displaced, c)
		} else {
			others = append(others, c)
		}
	}
	for _, batch := range slices.AppendSeq([][]carried{displaced}, slices.Chunk(others, carriedAtOnce)) {
		if err := r.storeBatchAgain(ctx, t, batch); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) storeBatchAgain(ctx context.Context, t *target, batch []carried) error {
	entries := make([]*entry, len(batch))
	err := cores.Each(len(batch), func(i int) error {
		entries[i] = batch[i].was
		if entries[i].content == "" {
			entries[i].content = t.content(batch[i].file.Absolute)
		}
		return ctx.Err()
	})
	if err != nil {
		return err
	}
	items := make([]signature.Item, len(batch))
	if err := t.fetch(ctx, entries, func(i int, it signature.Item) { items[i] = it }); err != nil {
		return err
	}
	for i, c := range batch {
		it := items[i]
		it.ID = c.id
		it.Meta = c.meta
		it.Source = t.source(c.file, c.id, c.was.content)
		next := change{item: it, label: c.file.Path, oldID: c.was.id, moved: t.hasMoved(c)}
		next.unchanged = !next.moved && !c.isChanged()
		if err := r.queue(ctx, t, next); err != nil {
			return err
		}
	}
	return nil
}
