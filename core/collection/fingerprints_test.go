package collection_test

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/extract"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/sigtest"
)

func TestFingerprintsAreFoundThroughChangesMaintenanceAndRestarts(t *testing.T) {
	p, err := profile.Named(profile.ImageCopy2)
	must(t, err)
	pictures := make([]signature.Item, 5)
	for i := range pictures {
		pictures[i], err = new(extract.Extractor).Picture(sigtest.Collage(uint64(i)), p)
		must(t, err)
	}
	store := &memoryStore{records: map[uint64]collection.Record{}}
	c := store.open(t, p)
	r := sigtest.Rand(1)
	holds := map[string]int{}
	for range 80 {
		id, picture := fmt.Sprint(r.IntN(10)), r.IntN(len(pictures))
		switch r.IntN(8) {
		case 0:
			c = store.open(t, p)
		case 1:
			must(t, c.Maintain(t.Context()))
			if c.NeedsMaintenance() {
				t.Fatal("maintenance has freed nothing")
			}
		case 2, 3:
			must(t, c.Delete(id))
			delete(holds, id)
		default:
			it := pictures[picture]
			it.ID = id
			batch := collection.Batch{Put: []signature.Item{it}}
			growth, err := c.Check(batch)
			must(t, err)
			want := c.Footprint() + growth
			must(t, c.Apply(batch))
			if holds[id] = picture; c.Footprint() != want {
				t.Fatalf("the footprint is %d, and Check foretold %d", c.Footprint(), want)
			}
		}
		answer, err := c.Search(t.Context(), collection.Query{Item: pictures[picture], Radius: &p.CopyDistance})
		must(t, err)
		got, want := map[string]bool{}, map[string]bool{}
		for _, result := range answer.Results {
			got[result.ID] = true
		}
		for id, held := range holds {
			if held == picture {
				want[id] = true
			}
		}
		if !reflect.DeepEqual(got, want) || answer.Items != len(holds) {
			t.Fatalf("found %v among %d, want %v among %d", got, answer.Items, want, len(holds))
		}
	}
}
