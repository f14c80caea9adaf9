package collection_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/sigtest"
)

func filterOf(t testing.TB, text string) (f collection.Filter) {
	must(t, f.UnmarshalJSON([]byte(text)))
	return f
}

func TestConditionsAndNestedFieldsAdmitWhatTheySay(t *testing.T) {
	c := shops(t,
		`{"price":9.99,"day":"2026-01-31","seller":{"id":3}}`,
		`{"price":10,"day":"2026-02-01","sold":true,"seller":[{"id":4},{"id":[5,3]}]}`,
		`{"price":"50","sold":false,"seller.id":3}`,
		`{"price":[5,500],"sold":[false,true],"seller":3}`,
		`{"price":100,"serial":9007199254740993}`,
		``)
	for filter, want := range map[string]string{
		`{"price":{"gte":10,"lt":100}}`:                     "1",
		`{"price":{"gt":10,"lte":100}}`:                     "4",
		`{"price":{"lt":10}}`:                               "03",
		`{"price":{"gte":""}}`:                              "2",
		`{"price":[{"lt":6},100]}`:                          "34",
		`{"price":{"gte":10,"not":[100,500]}}`:              "1",
		`{"day":{"gte":"2026-02","lt":"2026-03"}}`:          "1",
		`{"sold":{"not":true}}`:                             "0245",
		`{"seller.id":3}`:                                   "012",
		`{"seller.id":{"gt":3},"sold":true}`:                "1",
		`{"serial":{"gt":9007199254740992}}`:                "4",
		`{"serial":{"gt":9007199254740993}}`:                "",
		`{"seller":{"not":[]},"price":{"gte":20,"lte":10}}`: "",
	} {
		if got := admitted(t, c, filterOf(t, filter)); got != want {
			t.Errorf("%s admits %q, not %q", filter, got, want)
		}
	}
	for _, text := range []string{
		`{"a":{}}`, `{"a":{"id":3}}`, `{"a":{"gt":true}}`, `{"a":{"gt":null}}`, `{"a":{"gt":1,"lt":"2"}}`,
		`{"a":{"not":{"gt":1}}}`, `{"a":[[1]]}`, `[]`,
	} {
		var f collection.Filter
		err := f.UnmarshalJSON([]byte(text))
		if err == nil {
			_, err = f.Admitter()
		}
		if !errors.Is(err, signature.ErrInvalid) {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func pricedItem(r *rand.Rand, id int) signature.Item {
	metas := []string{`{"price":%d}`, `{"price":[%d,500]}`, `{"price":"%d"}`, `{"offer":{"price":%d}}`}
	return signature.Item{
		ID: fmt.Sprint(id), Meta: fmt.Appendf(nil, metas[r.IntN(len(metas))], r.IntN(1000)),
		Windows: []signature.Window{{Signature: sigtest.Pack(sigtest.Grid(r, 4, 3))}},
	}
}

func TestARangeEqualsTheScanWhileItemsComeAndGo(t *testing.T) {
	r := sigtest.Rand(1)
	c := shops(t)
	for round := range 6 {
		for range 700 {
			must(t, c.Put(pricedItem(r, r.IntN(3000))))
		}
		if round%2 == 1 {
			must(t, c.Maintain(t.Context()))
		}
		for range 4 {
			low := r.IntN(1000)
			for _, layout := range []string{
				`{"price":{"gte":%d,"lte":%d}}`, `{"price":{"gt":"%d","lt":"%d"}}`, `{"offer.price":[%d,{"gt":%d}]}`,
			} {
				q := collection.Query{Item: pricedItem(r, 0),
					Filter: filterOf(t, fmt.Sprintf(layout, low, low+r.IntN(40)))}
				q.Metric = []refine.Metric{refine.SQFD, refine.EMD}[r.IntN(2)]
				got, err := c.Search(t.Context(), q)
				must(t, err)
				q.Scan = true
				want, err := c.Search(t.Context(), q)
				must(t, err)
				if !reflect.DeepEqual(got.Results, want.Results) {
					t.Fatalf("round %d, %v: %d results differ from the scan's %d", round, q.Filter, len(got.Results),
						len(want.Results))
				}
			}
		}
	}
	if !c.Indexed() {
		t.Error("there was no index to compare with the scan")
	}
}

func TestPagesAreOneLongAnswerInPieces(t *testing.T) {
	r := sigtest.Rand(2)
	c, err := collection.New(profile.Default(profile.Custom), nil)
	must(t, err)
	for id := range 40 {
		it := pricedItem(sigtest.Rand(uint64(id%9)), id) // many ties
		must(t, c.Put(it))
	}
	for _, q := range []collection.Query{
		{Item: pricedItem(r, 0)}, {Item: signature.Item{ID: "20"}},
		{Item: pricedItem(r, 0), Metric: refine.EMD, Candidates: 49},
	} {
		q.N = 49
		whole, err := c.Search(t.Context(), q)
		must(t, err)
		var joined []refine.Result
		for q.N = 7; q.Offset < 49; q.Offset += 7 {
			page, err := c.Search(t.Context(), q)
			must(t, err)
			joined = append(joined, page.Results...)
		}
		if len(joined) < 39 || !reflect.DeepEqual(joined, whole.Results) {
			t.Errorf("the pages hold %d results that differ from the %d of one answer", len(joined), len(whole.Results))
		}
	}
}
