package collection

import (
	"cmp"
	"context"
	"slices"

	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/internal/copysearch"
	"github.com/semblance/semblance/internal/evidence"
)

// fingerprints is the immutable index of a collection that holds them.
type fingerprints struct {
	// entries are in order of key. Removed ones stay until maintenance.
	entries []*entry
	// words lists the entries by their keys, up to indexed. Only Restore leaves any out.
	words   evidence.Index
	indexed int
}

// with returns the index with more entries, whose keys are higher. Only one such may be kept.
func (f fingerprints) with(added []*staged) fingerprints {
	for _, s := range added {
		if s.fingerprint != nil {
			f.entries = append(f.entries, s.entry)
		}
	}
	return f
}

// withWords returns the index with the words of all its entries.
func (f fingerprints) withWords() fingerprints {
	if !evidence.Linked {
		return f
	}
	added := f.entries[f.indexed:]
	f.words = f.words.Joined(evidence.Build(len(added), func(i int) (uint64, fingerprint.Fingerprint) {
		return added[i].key, *added[i].fingerprint
	}))
	f.indexed = len(f.entries)
	return f
}

func (f fingerprints) find(key uint64) *entry {
	at, found := slices.BinarySearchFunc(f.entries, key, func(e *entry, key uint64) int {
		return cmp.Compare(e.key, key)
	})
	if !found {
		return nil
	}
	return f.entries[at]
}

// freeFingerprints is Maintain for a collection of them.
func (c *Collection) freeFingerprints(ctx context.Context) error {
	if !evidence.Linked {
		return nil
	}
	before := c.state.Load()
	var kept fingerprints
	dead := map[uint64]bool{}
	for _, e := range before.fingerprints.entries {
		if e.livesIn(before) {
			kept.entries = append(kept.entries, e)
		} else {
			dead[e.key] = true
		}
	}
	kept.words = before.fingerprints.words.Without(func(key uint64) bool { return dead[key] })
	kept.indexed = len(kept.entries)
	_, err := c.replaceState(ctx, func(next *state) {
		// Writes have gone on meanwhile.
		kept.entries = append(kept.entries, next.fingerprints.entries[len(before.fingerprints.entries):]...)
		next.fingerprints = kept.withWords()
		next.deadBytes -= before.deadBytes
	})
	return err
}

// ByEvidence answers the step for a [Backend] of fingerprints, which holds a number of items.
func (s Step) ByEvidence(ctx context.Context, store copysearch.Store, items int) (Answer, error) {
	results, compared, err := copysearch.Nearest(ctx, store, copysearch.Step{
		Query: s.Item.Fingerprint, N: s.N, Radius: s.Radius, Filter: s.Filter, Scan: s.Scan, Any: s.Any,
	})
	if err != nil {
		return Answer{}, err
	}
	return Answer{Results: results, Items: items, Distances: compared}, nil
}

func (c *Collection) nearestByEvidence(ctx context.Context, step Step) (Answer, error) {
	if !evidence.Linked {
		return Answer{}, evidence.ErrNotLinked
	}
	store := &fingerprintStore{state: c.state.Load(), meter: newMeter(ctx, c.budget)}
	return step.ByEvidence(ctx, store, store.state.items)
}

// fingerprintStore is one state as a [copysearch.Store].
type fingerprintStore struct {
	state *state
	meter
}

// The work of counting one vote, and of aligning one stored mark, in the unit of a [Budget].
const workPerPosting, workPerMark = 400, 8000

func (s *fingerprintStore) Postings(ctx context.Context, words []uint32, visit func(int, []evidence.Posting)) error {
	err := s.state.fingerprints.words.Postings(ctx, words, func(word int, postings []evidence.Posting) {
		s.spend(float64(workPerPosting * len(postings)))
		if s.err == nil {
			visit(word, postings)
		}
	})
	if err != nil {
		return err
	}
	return s.err
}

func (s *fingerprintStore) Items(_ context.Context, keys []uint64, visit func(uint64, copysearch.Item)) error {
	for _, key := range keys {
		e := s.state.fingerprints.find(key)
		if e == nil || !e.livesIn(s.state) {
			continue
		}
		s.spend(float64(workPerMark * e.fingerprint.Len()))
		if s.err != nil {
			return s.err
		}
		visit(key, copysearch.Item{ID: e.id(), Meta: e.meta(), Fingerprint: *e.fingerprint})
	}
	return nil
}

func (s *fingerprintStore) Keys(context.Context) (keys []uint64, err error) {
	for _, e := range s.state.fingerprints.entries {
		keys = append(keys, e.key)
	}
	return keys, nil
}
