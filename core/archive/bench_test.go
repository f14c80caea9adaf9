package archive

import (
	"os"
	"slices"
	"testing"
	"time"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
)

// BenchmarkFirstResult opens a file and searches once. SEMBLANCE_ITEMS names binary items of
// a built-in profile: the first 30,000 are stored, and the next hundred are the queries.
func BenchmarkFirstResult(b *testing.B) {
	const stored, queries = 30_000, 100
	data, err := os.ReadFile(os.Getenv("SEMBLANCE_ITEMS"))
	if err != nil {
		b.Skip("SEMBLANCE_ITEMS: ", err)
	}
	items := make([]signature.Item, stored+queries)
	for i := range items {
		if items[i], data, err = signature.ReadItem(data); err != nil {
			b.Fatal(err)
		}
	}
	file := written(must(profile.Of(items[0].Profile)), items[:stored])
	for name, q := range map[string]collection.Query{"sqfd": {}, "emd": {Metric: refine.EMD},
		"candidates": {Metric: refine.EMD, Candidates: 200}} {
		b.Run(name, func(b *testing.B) {
			totals := map[string]float64{}
			for i := 0; b.Loop(); i++ {
				var used traffic
				var first []refine.Result
				began := time.Now()
				note := func(stage string) {
					totals[stage+"-MB"] += float64(used.bytes) / 1e6
					totals[stage+"-requests"] += float64(used.requests)
					totals[stage+"-rounds"] += float64(used.rounds)
					totals[stage+"-ms"] += time.Since(began).Seconds() * 1000
				}
				q.Item = items[stored+i%queries]
				q.SoFar = func(results []refine.Result) {
					if first == nil {
						first = results
						note("first")
					}
				}
				exact := must(used.open(file).Search(b.Context(), q)).Results
				note("exact")
				for rank, want := range exact {
					if slices.ContainsFunc(first, func(r refine.Result) bool { return r.ID == want.ID }) {
						if totals["first-recall"] += 1 / float64(len(exact)); rank == 0 {
							totals["first-has-nearest"]++
						}
					}
				}
			}
			for unit, total := range totals {
				b.ReportMetric(total/float64(b.N), unit)
			}
			b.ReportMetric(float64(len(file))/1e6, "file-MB")
		})
	}
}
