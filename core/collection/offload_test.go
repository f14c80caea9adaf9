package collection_test

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"testing"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/core/sqfd"
	"github.com/semblance/semblance/internal/sigtest"
)

// choosy is a device whose shortlists hold only the eight nearest.
type choosy struct {
	collection.Device
	held []sqfd.Prepared
}

func (d *choosy) Hold(signatures []sqfd.Prepared, kept int) error {
	d.held = append(d.held[:kept], signatures[kept:]...)
	return d.Device.Hold(d.held, 0)
}

func (d *choosy) Shortlists(queries []sqfd.Prepared, _ int) (lists []collection.Shortlist, err error) {
	rows, err := d.Products(queries)
	for i, products := range rows {
		squared := func(place int) float64 { return queries[i].Self + d.held[place].Self - 2*float64(products[place]) }
		order := make([]int, len(products))
		for place := range order {
			order[place] = place
		}
		slices.SortFunc(order, func(a, b int) int { return cmp.Compare(squared(a), squared(b)) })
		list := collection.Shortlist{Places: order[:8], Floor: squared(order[8]) - 1e-4}
		for _, place := range list.Places {
			list.Products = append(list.Products, products[place])
		}
		lists = append(lists, list)
	}
	return lists, err
}

func TestOffloadAnswersAsTheCollectionDoes(t *testing.T) {
	r, p := sigtest.Rand(1), profile.Default(profile.Custom)
	c, err := collection.New(p, nil)
	if err != nil {
		t.Fatal(err)
	}
	offload := c.Offload(&choosy{Device: c.CPU()})
	var ids []string
	for round := range 4 {
		for range 30 {
			it := signature.Item{ID: strconv.Itoa(r.Int()), Meta: fmt.Appendf(nil, `{"tenth":%d}`, r.IntN(10))}
			for view := range 1 + r.IntN(3) {
				it.Windows = append(it.Windows,
					signature.Window{Signature: sigtest.Pack(sigtest.Floats(r, 1+r.IntN(9), 3)), Part: view == 2})
			}
			if ids, err = append(ids, it.ID), c.Put(it); err != nil {
				t.Fatal(err)
			}
		}
		if ids, err = ids[5:], c.Delete(ids[:5]...); err != nil {
			t.Fatal(err)
		}
		queries := []collection.Query{{N: 1}, {N: 3}, {N: 20}, {Radius: new(0.3)}, {Metric: refine.EMD},
			{N: 2, Filter: collection.Filter{"tenth": {3}}}}
		for i := range queries {
			queries[i].Item.ID = ids[r.IntN(len(ids))]
		}
		answers, err := offload.Search(t.Context(), queries...)
		if err != nil {
			t.Fatal(err)
		}
		for i, q := range queries {
			want, err := c.Search(t.Context(), q)
			if err != nil || !reflect.DeepEqual(answers[i].Results, want.Results) {
				t.Errorf("round %d, query %d: got %v, want %v (%v)", round, i, answers[i].Results, want.Results, err)
			}
		}

		row, err := offload.Matrix(t.Context(), ids[:1], ids)
		all, _ := c.Search(t.Context(), collection.Query{Item: signature.Item{ID: ids[0]}, N: len(ids)})
		if err != nil || row[0] != 0 || len(all.Results) != len(ids)-1 {
			t.Fatalf("round %d: %v, with %d results", round, err, len(all.Results))
		}
		for _, want := range all.Results {
			if got := float64(row[slices.Index(ids, want.ID)]); math.Abs(got*got-want.Distance*want.Distance) > 1e-5 {
				t.Errorf("round %d: the matrix has %v, want %v", round, got, want.Distance)
			}
		}
	}
}
