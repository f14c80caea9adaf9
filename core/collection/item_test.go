package collection_test

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"testing"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
)

func pointItem(t *testing.T, id, meta string) signature.Item {
	s, err := signature.New("", [][]float32{{1, 2}}, []float32{1})
	must(t, err)
	it, err := signature.NewItem(id, s)
	must(t, err)
	it.Meta = []byte(meta)
	return it
}

// shops has one item for each piece of metadata, named by its place.
func shops(t *testing.T, metas ...string) *collection.Collection {
	c, err := collection.New(profile.Default(profile.Custom), nil)
	must(t, err)
	for i, meta := range metas {
		must(t, c.Put(pointItem(t, fmt.Sprint(i), meta)))
	}
	return c
}

func admitted(t *testing.T, c *collection.Collection, filter collection.Filter) (ids string) {
	t.Helper()
	answer, err := c.Search(t.Context(), collection.Query{Item: pointItem(t, "", ""), Filter: filter, N: 100})
	must(t, err)
	for _, r := range answer.Results {
		ids += r.ID
	}
	return ids
}

func TestAnItemThatIsGotAndPutAgainStaysInFilters(t *testing.T) {
	c := shops(t, `{"shop":"x"}`, `{"shop":"y"}`)
	it, err := c.Get("0")
	must(t, err)
	must(t, c.Put(it))
	if ids := admitted(t, c, collection.Filter{"shop": {"x"}}); ids != "0" {
		t.Errorf("the filter admits %q", ids)
	}
}

func TestAFilterValueEqualsOnlyValuesOfItsOwnKind(t *testing.T) {
	c := shops(t, `{"v":"3"}`, `{"v":3}`, `{"v":3.0}`, `{"v":[true,null]}`, `{"v":"true"}`, `{"v":""}`, `{"w":3}`,
		`{"v":9007199254740993}`, `{"v":"\u00e9"}`)
	for _, test := range []struct {
		values []any
		want   string
	}{
		{[]any{"3"}, "0"}, {[]any{3}, "12"}, {[]any{3.0}, "12"}, {[]any{true}, "3"}, {[]any{nil}, "3"},
		{[]any{"true", ""}, "45"}, {[]any{int64(9007199254740993)}, "7"}, {[]any{int64(9007199254740992)}, ""},
		{[]any{"é"}, "8"}, {nil, ""},
	} {
		if ids := admitted(t, c, collection.Filter{"v": test.values}); ids != test.want {
			t.Errorf("%#v admits %q, not %q", test.values, ids, test.want)
		}
	}
	_, err := c.Search(t.Context(), collection.Query{Item: pointItem(t, "", ""),
		Filter: collection.Filter{"v": {[]int{1}}}})
	if !errors.Is(err, signature.ErrInvalid) {
		t.Errorf("a slice as a value: %v", err)
	}
}

func TestChangingReturnedMetadataLeavesTheCollectionAlone(t *testing.T) {
	const meta = `{"shop":"x"}`
	c := shops(t, meta)
	got, err := c.Get("0")
	must(t, err)
	answer, err := c.Search(t.Context(), collection.Query{Item: got})
	must(t, err)
	clear(got.Meta)
	clear(answer.Results[0].Meta)
	clear(slices.Collect(c.All())[0].Meta)
	if again, _ := c.Get("0"); string(again.Meta) != meta {
		t.Errorf("the metadata is now %q", again.Meta)
	}
}

func TestAPageOfNoItemsIsEmpty(t *testing.T) {
	if page := slices.Collect(shops(t, `{}`, `{}`).After("", 0)); len(page) != 0 {
		t.Errorf("got %d items", len(page))
	}
}

func TestASourceSurvivesTheStore(t *testing.T) {
	store := &memoryStore{records: map[uint64]collection.Record{}}
	it := pointItem(t, "a", `{"a":1}`)
	it.Source = signature.Source{Path: "/photos/\xff\".jpg", Size: 3, Modified: -4, Content: "c", Origin: "o"}
	must(t, store.open(t, profile.Default(profile.Custom)).Put(it))
	if got, _ := store.open(t, profile.Default(profile.Custom)).Get("a"); !reflect.DeepEqual(got, it) {
		t.Errorf("got %+v", got)
	}
}

func TestASearchEndsByItsWorkWhenNoClockMoves(t *testing.T) {
	s := signature.Signature{Dims: 92, Points: make([]float32, 92*300), Weights: make([]float32, 300)}
	s.Weights[0] = 1
	const workPerDistance = 300 * 300 * (92 + 8)
	pauses := 0
	c, err := collection.NewWith(profile.Default(profile.Custom), collection.Options{Budget: collection.Budget{
		Most: 50 * workPerDistance, PauseEvery: 5 * workPerDistance, Pause: func() { pauses++ },
	}})
	must(t, err)
	search := func(items int) error {
		for c.Len() < items {
			it, _ := signature.NewItem(fmt.Sprint(c.Len()), s)
			must(t, c.Put(it))
		}
		_, err := c.Search(t.Context(), collection.Query{Item: signature.Item{ID: "0"}})
		return err
	}
	if err := search(15); err != nil || pauses < 2 {
		t.Errorf("within the budget: %v after %d pauses", err, pauses)
	}
	if err := search(60); !errors.Is(err, collection.ErrBudget) || !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("past the budget: %v", err)
	}
}
