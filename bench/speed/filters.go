package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/semblance/semblance/bench/internal/crops"
	"github.com/semblance/semblance/bench/internal/must"
	"github.com/semblance/semblance/bench/internal/report"
	"github.com/semblance/semblance/bench/internal/searches"
	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/edge/store/bolt"
)

// filters times searches with a range of prices, beside those with no filter.
func (b *bench) filters() error {
	ctx := context.Background()
	items, queries, err := crops.Load(b.Cache, b.Photos, min(b.Items, largestForAll))
	if err != nil {
		return err
	}
	random := rand.New(rand.NewPCG(1, 1))
	for i := range items {
		items[i].Meta = fmt.Appendf(nil, `{"price":%.2f}`, 100*random.Float64())
	}

	dir := filepath.Join(b.Cache, "priced")
	defer os.RemoveAll(dir)
	db := must.Get(bolt.Open(dir, bolt.Write))
	defer db.Close()
	c, _, err := db.Create(ctx, "image", profile.Default(profile.Image))
	if err != nil {
		return err
	}
	for batch := range slices.Chunk(items, batchSize) {
		must.Do(c.Apply(ctx, collection.Batch{Put: batch}))
	}
	db.Settle(ctx)

	table := report.NewTable("The filter admits", "Median", "p99", "Distances", "Against no filter")
	unfiltered := searches.Time(ctx, c, collection.Query{}, queries)
	table.Row(slices.Concat([]any{"No filter"}, unfiltered.Cells(), []any{""})...)
	for _, percent := range []int{50, 1} {
		filter := collection.Filter{"price": {collection.Condition{GTE: 20, LT: 20 + percent}}}
		filtered := searches.Time(ctx, c, collection.Query{Filter: filter}, queries)
		scanned := searches.Time(ctx, c, collection.Query{Filter: filter, Scan: true}, queries[:20])
		if !reflect.DeepEqual(scanned.Results, filtered.Results[:20]) {
			return fmt.Errorf("with a filter that admits %d%%, the index and the scan disagree", percent)
		}
		ratio := report.Ratio(filtered.Median(), unfiltered.Median())
		table.Row(slices.Concat([]any{fmt.Sprintf("%d%%", percent)}, filtered.Cells(), []any{ratio})...)
	}
	return table.Publish(b.Page, "filters")
}
