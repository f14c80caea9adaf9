package indexer

import (
	"context"
	"slices"
	"time"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/internal/console"
	"github.com/semblance/semblance/edge/internal/input"
	"github.com/semblance/semblance/edge/internal/location"
)

// change is an item that is to be stored.
type change struct {
	item signature.Item
	// label names the item's file, for messages.
	label string
	// oldID, if not empty, is that of the item which this one takes over from.
	oldID string
	// moved says that the file has moved, and unchanged that only its trace is new.
	moved, unchanged bool
}

// commitInterval keeps little from being lost with the process.
const commitInterval = 2 * time.Second

func (r *run) queue(ctx context.Context, t *target, next change) error {
	t.pending = append(t.pending, next)
	r.batchSize.Add(next.item)
	if r.batchSize.IsFull() || time.Since(r.lastCommit) > commitInterval {
		return r.commit(ctx)
	}
	return nil
}

// commit stores what is pending, even after Ctrl-C. An item's old ID goes only once its new one is stored.
func (r *run) commit(ctx context.Context) error {
	ctx = context.WithoutCancel(ctx)
	for _, t := range r.targets {
		pending := t.pending
		t.pending = nil
		if err := r.put(ctx, t, pending); err != nil {
			return err
		}
		obsolete := slices.DeleteFunc(t.obsolete, func(id string) bool { return t.claimed[id] != "" })
		t.obsolete = nil
		if err := t.delete(ctx, obsolete); err != nil {
			return err
		}
	}
	r.batchSize = location.BatchSize{}
	r.lastCommit = time.Now()
	return nil
}

// put halves a batch that is refused, until it has found the items at fault.
func (r *run) put(ctx context.Context, t *target, changes []change) error {
	if len(changes) == 0 {
		return nil
	}
	// Files whose IDs were free at the start must replace nothing, or they could undo another machine's run.
	batch := collection.Batch{KeepExisting: t.remote}
	for _, c := range changes {
		batch.Put = append(batch.Put, c.item)
		if t.byID[c.item.ID] != nil || t.claimed[c.item.ID] == "" {
			batch.KeepExisting = false
		}
	}
	err := t.items.Apply(ctx, batch)
	switch {
	case err == nil:
		r.record(t, changes)
		return nil
	case !input.IsItemsFault(err):
		return err
	case len(changes) == 1:
		r.console.Fail(console.InFile(changes[0].label, err))
		return nil
	}
	half := len(changes) / 2
	if err := r.put(ctx, t, changes[:half]); err != nil {
		return err
	}
	return r.put(ctx, t, changes[half:])
}

// record counts changes that have been stored.
func (r *run) record(t *target, changes []change) {
	for _, c := range changes {
		if c.oldID != "" && c.oldID != c.item.ID {
			t.obsolete = append(t.obsolete, c.oldID)
		}
		if c.moved {
			r.Moved++
		}
		if c.unchanged {
			r.Unchanged++
		} else {
			r.Indexed++
		}
	}
}

func (l *ledger) delete(ctx context.Context, ids []string) error {
	if len(ids) == 0 {
		return nil
	}
	return l.items.Apply(ctx, collection.Batch{Delete: ids})
}
