package archive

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

func TestCopiesAreFoundAsInTheCollectionFromPartOfTheFile(t *testing.T) {
	p := must(profile.Named(profile.ImageCopy2))
	picture := func(seed, margin int) signature.Item {
		it := must(new(extract.Extractor).Picture(sigtest.Cropped(sigtest.Collage(uint64(seed)), margin), p))
		it.ID, it.Meta = fmt.Sprint(seed, "-", margin), fmt.Appendf(nil, `{"margin":%d}`, margin)
		return it
	}
	var items []signature.Item
	for seed := range 12 {
		items = append(items, picture(seed, 0), picture(seed, 8))
	}
	whole := must(collection.New(p, nil))
	must(0, whole.Put(items...))
	file := written(p, items)
	query := picture(5, 20)
	for _, q := range []collection.Query{
		{Item: query}, {Item: query, N: 1}, {Item: query, Scan: true}, {Item: signature.Item{ID: "7-8"}},
		{Item: query, Filter: collection.Filter{"margin": {8}}},
	} {
		var used traffic
		got, want := must(used.open(file).Search(t.Context(), q)), must(whole.Search(t.Context(), q))
		if len(want.Results) == 0 || got.Items != len(items) || !reflect.DeepEqual(got.Results, want.Results) {
			t.Errorf("n %d, filter %v: got %+v, want %+v", q.N, q.Filter, got, want)
		}
		if !q.Scan && used.bytes > len(file)*2/3 {
			t.Errorf("it fetched %d of %d bytes", used.bytes, len(file))
		}
	}
	for it, err := range new(traffic).open(file).All(t.Context()) {
		if !reflect.DeepEqual(must(it, err), must(whole.Get(it.ID))) {
			t.Errorf("%s came back changed", it.ID)
		}
	}
}
