package indexer

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/client"
	"github.com/semblance/semblance/edge/internal/input"
	"github.com/semblance/semblance/edge/store"
)

// target is a collection that a run brings up to date.
type target struct {
	*ledger
	// rooted says that the user has chosen the IDs, with a root.
	rooted bool

	byPath      map[string]*entry
	signatures  map[*entry]signatureHash
	bySignature map[signatureHash][]*entry
	// claimed holds the path that has taken each ID in this run.
	claimed map[string]string

	// pending and obsolete wait for the next commit, to be stored and deleted.
	pending  []change
	obsolete []string
}

func (r *run) newTarget(items store.Collection) *target {
	t := &target{
		ledger:      r.machine.newLedger(items),
		rooted:      r.Root != "",
		byPath:      map[string]*entry{},
		signatures:  map[*entry]signatureHash{},
		bySignature: map[signatureHash][]*entry{},
		claimed:     map[string]string{},
	}
	r.targets = append(r.targets, t)
	return t
}

// wantedID returns the ID for a file that has an entry. It keeps the old one while that still names
// the file, so that IDs do not change with the way in which a folder is named.
func (t *target) wantedID(was *entry, path, fresh string) string {
	if was == nil || t.rooted || filepath.IsAbs(was.id) {
		return fresh
	}
	if endsWith(path, was.id) || t.isFrom(was, path) && !was.moved {
		return was.id
	}
	return fresh
}

// claim takes an ID for what is at a path. If another file has it, a store on this machine gives a
// numbered one. With a root, or on a remote store, that is an error.
func (t *target) claim(ctx context.Context, wanted, path string, it signature.Item) (string, error) {
	for n := 1; ; n++ {
		id := input.Numbered(wanted, n)
		owner, err := t.owner(ctx, id, path, it)
		if err != nil {
			return "", err
		}
		if owner == "" {
			t.claimed[id] = path
			return id, nil
		}
		if t.rooted || t.remote {
			const advice = "choose a --root above both folders"
			return "", fmt.Errorf("the id %q %w, for %s; %s", id, collection.ErrExists, owner, advice)
		}
	}
}

// owner names the file that keeps the one at a path from having an ID, if any does.
func (t *target) owner(ctx context.Context, id, path string, it signature.Item) (string, error) {
	if other := t.claimed[id]; other != "" && other != path {
		return other, nil
	}
	e := t.byID[id]
	switch {
	case e == nil, e.renamed, e.heir == path, t.isFrom(e, path):
		return "", nil
	case e.path != "" && input.IsSameFile(e.path, path):
		return "", nil // the folder was named through a link
	case e.path != "" && !t.remote && t.rooted && isMissing(e.path):
		return "", nil // the root has moved
	case e.path != "" && !isMissing(e.path):
		return e.path, nil
	case !t.remote && e.trace == trace{}:
		return "", nil // it was imported
	}
	stored, err := t.items.Get(ctx, id)
	if errors.Is(err, client.ErrDenied) {
		return "", nil // a token that cannot read cannot replace, so the server will judge
	}
	if err != nil || hashSignature(stored) == hashSignature(it) {
		return "", err // it is the same file, from a folder that has moved
	}
	return "another file", nil
}
