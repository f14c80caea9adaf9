package indexer

import (
	"context"
	"fmt"

	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/internal/location"
	"github.com/semblance/semblance/edge/store"
)

// replace copies the whole draft over the old collection. It does not stop for Ctrl-C.
func (r rebuilder) replace(ctx context.Context) error {
	ctx = context.WithoutCancel(ctx)
	name := r.Collection + draftSuffix
	draft, err := r.openIfExists(ctx, name)
	if err != nil {
		return err
	}
	if draft != nil {
		if err := r.copyOver(ctx, draft); err != nil {
			return fmt.Errorf("%w; %s holds every item, so rebuild again to finish", err, name)
		}
		if err := r.db.Drop(ctx, name); err != nil {
			return err
		}
	}
	return r.db.Drop(ctx, r.Collection+markSuffix)
}

func (r rebuilder) copyOver(ctx context.Context, draft store.Collection) error {
	if err := r.dropOld(ctx, draft); err != nil {
		return err
	}
	into, _, err := r.db.Create(ctx, r.Collection, draft.Profile(), store.Layout{Shards: draft.Shards()})
	if err != nil {
		return err
	}
	// A server gives signatures and origins in separate listings.
	sources := map[string]signature.Source{}
	for it, err := range draft.List(ctx) {
		if err != nil {
			return err
		}
		sources[it.ID] = it.Source
	}
	writer := location.Writer{Into: into}
	for it, err := range draft.After(ctx, "", store.Everything) {
		if err != nil {
			return err
		}
		it.Source = sources[it.ID]
		if err := writer.Put(ctx, it); err != nil {
			return err
		}
	}
	return writer.Flush(ctx)
}

// dropOld drops the collection unless it is the new one already. It refuses if that would lose an
// item, which can only have been added since the draft became whole.
func (r rebuilder) dropOld(ctx context.Context, draft store.Collection) error {
	old, err := r.openIfExists(ctx, r.Collection)
	if err != nil || old == nil || old.Profile().Name == draft.Profile().Name {
		return err
	}
	l := newMachine(false).newLedger(old)
	if err := l.read(ctx, nil); err != nil {
		return err
	}
	added, _, err := compare(ctx, l.entries, draft)
	if err != nil {
		return err
	}
	if len(added) > 0 {
		return fmt.Errorf("collection %q has changed during the rebuild, first at %q: "+
			"remove what has changed, and index it afterwards", r.Collection, added[0].id)
	}
	return r.db.Drop(ctx, r.Collection)
}
