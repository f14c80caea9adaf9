package collection_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/sigtest"
)

// largeItems have enough points for a search to give up on a distance part of the way through.
func largeItems(r *rand.Rand, n int) (items []signature.Item) {
	for i := range n {
		s := sigtest.Grid(r, 16+r.IntN(24), 4)
		shift := float32(r.IntN(128))
		for j, x := range s.Points {
			s.Points[j] = float32(int(x)/2) + shift
		}
		items = append(items, signature.Item{
			ID: fmt.Sprint(i), Meta: fmt.Appendf(nil, `{"shop":%d}`, i%40),
			Windows: []signature.Window{{Signature: sigtest.Pack(s)}},
		})
	}
	return items
}

func indexedLargeItems(t *testing.T, r *rand.Rand, n int) *collection.Collection {
	c, _ := newCollection(t, pointsProfile(sigtest.Kernels(15)[0]))
	must(t, c.Put(largeItems(r, n)...))
	must(t, c.Maintain(t.Context()))
	return c
}

func TestASearchOfLargeSignaturesEqualsTheScan(t *testing.T) {
	r := sigtest.Rand(1)
	c := indexedLargeItems(t, r, 1100)
	for _, query := range largeItems(r, 20) {
		got := search(t, c, collection.Query{Item: query})
		want := search(t, c, collection.Query{Item: query, Scan: true})
		if !reflect.DeepEqual(got.Results, want.Results) {
			t.Fatalf("got %v\nwant %v", got.Results, want.Results)
		}
	}
}

func TestCandidatesFindMostOfTheNearestBySQFD(t *testing.T) {
	r := sigtest.Rand(2)
	c := indexedLargeItems(t, r, 2000)
	for _, filter := range []collection.Filter{nil, {"shop": {3, 4}}} {
		found := 0
		for _, query := range largeItems(r, 20) {
			exact := search(t, c, collection.Query{Item: query, Filter: filter}).Results
			got := search(t, c, collection.Query{Item: query, Filter: filter, Candidates: 30})
			if len(got.Results) != 10 || got.Distances > 30 {
				t.Fatalf("%d results from %d distances", len(got.Results), got.Distances)
			}
			for _, result := range got.Results {
				if result.Distance <= exact[9].Distance {
					found++
				}
			}
			all := search(t, c, collection.Query{Item: query, Filter: filter, Candidates: 2000})
			if !reflect.DeepEqual(all.Results, exact) {
				t.Fatalf("with every item a candidate, got %v\nwant %v", all.Results, exact)
			}
		}
		if found < 190 {
			t.Errorf("filter %v: %d of the 200 nearest were found", filter, found)
		}
	}
}

func TestRemovedCandidatesDoNotShortenAnAnswer(t *testing.T) {
	r := sigtest.Rand(3)
	c := indexedLargeItems(t, r, 1100)
	q := collection.Query{Item: largeItems(r, 1)[0], N: 60}
	for _, near := range search(t, c, q).Results {
		must(t, c.Delete(near.ID))
	}
	q.N, q.Candidates = 10, 10
	if got := search(t, c, q).Results; len(got) != 10 {
		t.Errorf("%d results", len(got))
	}
}
