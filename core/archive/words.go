package archive

import (
	"context"
	"slices"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/copysearch"
	"github.com/semblance/semblance/internal/evidence"
)

// A query of fingerprints looks up thousands of words, which is too many requests. So a search
// fetches the words of all the items, which are a third of the file, and then only the records of
// those that get enough votes. The host learns little of the query that way, too.

// wordsSection holds, for each item, its number of runs. A run is a second, a count, and that many words.
func wordsSection(items []projected) (b []byte) {
	for _, it := range items {
		entries := evidence.Entries(it.Fingerprint)
		var runs []byte
		count := 0
		for len(entries) > 0 {
			second := entries[0].Second
			length := slices.IndexFunc(entries, func(e evidence.Entry) bool { return e.Second != second })
			if length < 0 {
				length = len(entries)
			}
			runs = appendNumber(runs, int(second))
			runs = appendNumber(runs, length)
			for _, e := range entries[:length] {
				runs = le.AppendUint32(runs, e.Word)
			}
			entries = entries[length:]
			count++
		}
		b = append(appendNumber(b, count), runs...)
	}
	return b
}

func (a *Archive) nearestByEvidence(ctx context.Context, step collection.Step) (collection.Answer, error) {
	if !evidence.Linked {
		return collection.Answer{}, evidence.ErrNotLinked
	}
	mayAdmit, err := a.filterOnSummaries(ctx, step.Filter)
	if err != nil {
		return collection.Answer{}, err
	}
	return step.ByEvidence(ctx, wordStore{a, mayAdmit}, a.Len())
}

// wordStore is an archive as a [copysearch.Store]. An item's key is its number.
type wordStore struct {
	*Archive
	mayAdmit func(item int) bool
}

func (s wordStore) Postings(ctx context.Context, words []uint32, visit func(int, []evidence.Posting)) error {
	section, err := s.need(ctx, wordLists, int(s.lengths[wordLists]))
	if err != nil {
		return err
	}
	scanner := evidence.NewScanner(words, visit)
	r := reader{data: section}
	var listed []uint32
	for item := range s.Len() {
		admitted := s.mayAdmit(item)
		for range r.count() {
			posting := evidence.Posting{Key: uint64(item), Second: uint32(r.number())}
			listed = listed[:0]
			for run := r.take(4 * r.count()); admitted && len(run) > 0; run = run[4:] {
				listed = append(listed, le.Uint32(run))
			}
			scanner.ScanWords(posting, listed)
		}
	}
	if r.failed {
		return damaged("its words are cut short")
	}
	return ctx.Err()
}

func (s wordStore) Items(ctx context.Context, keys []uint64, visit func(uint64, copysearch.Item)) error {
	var missing []int
	for _, key := range keys {
		if !s.has[key] {
			missing = append(missing, int(key))
		}
	}
	if err := s.load(ctx, missing); err != nil {
		return err
	}
	for _, key := range keys {
		it, err := s.fetched.Get(s.ids[int(key)])
		if err != nil {
			return err
		}
		visit(key, copysearch.Item{ID: it.ID, Meta: it.Meta, Fingerprint: it.Fingerprint})
	}
	return nil
}

func (s wordStore) Keys(context.Context) (keys []uint64, err error) {
	for item := range s.Len() {
		if s.mayAdmit(item) {
			keys = append(keys, uint64(item))
		}
	}
	return keys, nil
}

// storedForms returns what a collection would keep of valid items.
func storedForms(items []signature.Item) []signature.Item {
	stored := make([]signature.Item, len(items))
	for i, it := range items {
		stored[i], _ = it.Stored()
	}
	return stored
}
