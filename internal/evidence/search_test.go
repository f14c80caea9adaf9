package evidence_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/internal/evidence"
	"github.com/semblance/semblance/internal/sigtest"
)

// inMemory is a back end that counts what it is asked for.
type inMemory struct {
	evidence.Index
	items   map[uint64]fingerprint.Fingerprint
	fetched int
}

func indexOf(key uint64, f fingerprint.Fingerprint) evidence.Index {
	return evidence.Build(1, func(int) (uint64, fingerprint.Fingerprint) { return key, f })
}

func (m *inMemory) add(key uint64, f fingerprint.Fingerprint) {
	if m.items == nil {
		m.items = map[uint64]fingerprint.Fingerprint{}
	}
	m.items[key] = f
	m.Index = m.Joined(indexOf(key, f))
}

func (m *inMemory) Fingerprints(
	_ context.Context, keys []uint64, visit func(uint64, string, fingerprint.Fingerprint),
) error {
	for _, key := range keys {
		m.fetched++
		visit(key, fmt.Sprint(key), m.items[key])
	}
	return nil
}

func randomMarks(r *rand.Rand, n int) []fingerprint.Mark {
	marks := make([]fingerprint.Mark, n)
	for i := range marks {
		marks[i] = fingerprint.Mark{
			Word: r.Uint32(), X: uint16(r.IntN(512)), Y: uint16(r.IntN(512)), Size: uint8(10 + r.IntN(20)),
			Angle: uint8(r.IntN(128)),
		}
	}
	return marks
}

func pictureWith(marks ...[]fingerprint.Mark) fingerprint.Fingerprint {
	f, _ := fingerprint.New(fingerprint.Header{Kind: fingerprint.Picture, Form: fingerprint.Stored, Width: 1,
		Height: 1}, slices.Concat(marks...))
	return f
}

func TestAnIndexLosesAndInventsNoPostingAsItGrowsAndShrinks(t *testing.T) {
	r := sigtest.Rand(1)
	pool := randomMarks(r, 3000)
	words := []uint32{}
	for _, m := range pool {
		words = append(words, m.Word)
	}
	slices.Sort(words)
	check := func(ix evidence.Index, items map[uint64]fingerprint.Fingerprint) {
		t.Helper()
		want, got := map[[2]uint64]int{}, map[[2]uint64]int{}
		for key, f := range items {
			for _, e := range evidence.Entries(f) {
				want[[2]uint64{uint64(e.Word), key}]++
			}
		}
		err := ix.Postings(t.Context(), words, func(word int, postings []evidence.Posting) {
			for _, p := range postings {
				got[[2]uint64{uint64(words[word]), p.Key}]++
			}
		})
		if err != nil || !maps.Equal(got, want) || ix.Len() != len(want) {
			t.Fatalf("%d postings of %d, want %d (%v)", len(got), ix.Len(), len(want), err)
		}
	}
	var all, early inMemory
	for i := range 700 {
		first := r.IntN(len(pool) - 100)
		all.add(r.Uint64(), pictureWith(pool[:1], pool[first:first+r.IntN(100)]))
		if i == 100 {
			early = inMemory{Index: all.Index, items: maps.Clone(all.items)}
		}
	}
	check(all.Index, all.items)
	keys := slices.Collect(maps.Keys(all.items))
	check(evidence.Build(len(keys), func(i int) (uint64, fingerprint.Fingerprint) {
		return keys[i],
			all.items[keys[i]]
	}), all.items)
	maps.DeleteFunc(all.items, func(key uint64, _ fingerprint.Fingerprint) bool { return key%3 > 0 })
	check(all.Without(func(key uint64) bool { return key%3 > 0 }), all.items)
	check(early.Index, early.items)
}

func TestASearchIsAScanHoweverItemsAreSplit(t *testing.T) {
	r := sigtest.Rand(2)
	original := randomMarks(r, 200)
	query := evidence.Prepare(pictureWith(original))
	var whole inMemory
	var shards [3]inMemory
	var scanned []evidence.Result
	for i := range 200 {
		key, kept := uint64(i)<<(i%3*15), r.IntN(200)>>r.IntN(4)
		f := pictureWith(original[:kept], randomMarks(r, 200-kept))
		whole.add(key, f)
		shards[r.IntN(3)].add(key, f)
		if e := query.Compare(f); e.Relation != "" {
			scanned = append(scanned, evidence.Result{Key: key, ID: fmt.Sprint(key), Evidence: e})
		}
	}
	nearestFirst := func(a, b evidence.Result) int {
		return cmp.Or(cmp.Compare(a.Distance, b.Distance), cmp.Compare(a.ID, b.ID))
	}
	slices.SortFunc(scanned, nearestFirst)
	if !scanned[0].Relation.IsCopy() || scanned[len(scanned)-1].Relation != fingerprint.Shares {
		t.Fatal("the items are not of both kinds")
	}
	for _, n := range []int{1, 10, 100, len(scanned)} {
		limits := evidence.Limits{N: n, Radius: fingerprint.UnrelatedDistance}
		got, err := evidence.Search(t.Context(), &whole, query, limits)
		var merged []evidence.Result
		for i := range shards {
			part, _ := evidence.Search(t.Context(), &shards[i], query, limits)
			merged = append(merged, part...)
		}
		slices.SortFunc(merged, nearestFirst)
		if err != nil || !reflect.DeepEqual(got, scanned[:n]) || !reflect.DeepEqual(merged[:n], scanned[:n]) {
			t.Errorf("the nearest %d differ (%v)", n, err)
		}
	}
}

func TestACommonTemplateNeitherHidesACopyNorCostsAComparisonAnItem(t *testing.T) {
	r := sigtest.Rand(3)
	template, photo := randomMarks(r, 40), randomMarks(r, 60)
	for i := range template {
		template[i].Graphic = true
	}
	var store inMemory
	for key := range uint64(4000) {
		store.add(key, pictureWith(template, randomMarks(r, 30)))
	}
	store.add(4000, pictureWith(photo[:30]))
	found, err := match(t.Context(), &store, evidence.Prepare(pictureWith(template, photo)))
	if !found || err != nil || store.fetched > 10 {
		t.Errorf("found %v after %d items (%v)", found, store.fetched, err)
	}
	found, err = match(t.Context(), &store, evidence.Prepare(pictureWith(template, randomMarks(r, 60))))
	if found || err != nil || store.fetched > 2500 {
		t.Errorf("a stranger: found %v after %d items (%v)", found, store.fetched, err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := match(ctx, &store, evidence.Prepare(pictureWith(photo))); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled match: %v", err)
	}
}

// match asks as a store's Match does.
func match(ctx context.Context, source evidence.Source, q *evidence.Query) (bool, error) {
	results, err := evidence.Search(ctx, source, q, evidence.Limits{Radius: fingerprint.CopyDistance, Any: true})
	return len(results) > 0, err
}
