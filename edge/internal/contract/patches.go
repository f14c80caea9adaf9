package contract

import (
	"fmt"
	"strings"
	"sync"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/signature"
)

func patch(id, meta string) collection.Batch {
	return collection.Batch{Patch: []collection.Patch{{ID: id, Meta: []byte(meta)}}}
}

func patches(w *Twin, m *Maker) {
	w.Put(m.Items("item", 20)...)
	if err := w.Apply(patch("item3", `{"price":1000,"shop":null,"seller":{"name":"é"}}`)); err != nil {
		w.Fatal(err)
	}
	w.Get("item3")
	for _, filter := range []collection.Filter{{"price": {1000}}, {"seller.name": {"é"}}} {
		if found := w.Search(collection.Query{Item: m.Item(""), Filter: filter}); found != 1 {
			w.Errorf("%v admits %d items after the patch", filter, found)
		}
	}
	w.Search(collection.Query{Item: m.Item(""), N: 20, Filter: collection.Filter{"shop": {0, 1, 2, 3, 4}}})

	large := strings.Repeat("x", signature.MaxMeta/2)
	w.refuse(collection.ErrNotFound, patch("absent", `{"a":1}`))
	w.refuse(signature.ErrInvalid, patch("item3", `[1]`))
	w.refuse(nil, patch("item4", `{"a":"`+large+`"}`))
	w.refuse(signature.ErrInvalid, patch("item4", `{"b":"`+large+`"}`))
	w.Export()

	// Patches of one item at the same time lose none of each other's fields.
	const writers = 6
	var group sync.WaitGroup
	for i := range writers {
		group.Go(func() {
			if err := w.Tested.Apply(w.Context(), patch("item5", fmt.Sprintf(`{"by%d":true}`, i))); err != nil {
				w.Error(err)
			}
		})
	}
	group.Wait()
	if meta := must(w.Tested.Get(w.Context(), "item5")).Meta; strings.Count(string(meta), `"by`) != writers {
		w.Errorf("the metadata is %s", meta)
	}
}
