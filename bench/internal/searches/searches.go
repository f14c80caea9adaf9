// Package searches times a list of queries, and scores their answers.
package searches

import (
	"context"
	"slices"

	"github.com/semblance/semblance/bench/internal/must"
	"github.com/semblance/semblance/bench/internal/report"
	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/store"
)

// Run has the time, the number of distances computed, and the results of each query.
type Run struct {
	Seconds, Distances []float64
	Results            [][]refine.Result
}

// Time searches for each item in turn, with the settings of q.
func Time(ctx context.Context, c store.Collection, q collection.Query, items []signature.Item) (r Run) {
	for _, it := range items {
		q.Item = it
		var answer collection.Answer
		r.Seconds = append(r.Seconds, report.Seconds(func() { answer = must.Get(c.Search(ctx, q)) }))
		r.Distances = append(r.Distances, float64(answer.Distances))
		r.Results = append(r.Results, answer.Results)
	}
	return r
}

// Median is the seconds of the middle query.
func (r Run) Median() float64 { return report.Median(r.Seconds) }

// Cells are the median time, the 99th percentile, and the median number of distances.
func (r Run) Cells() []any {
	return []any{
		report.Duration(r.Median()),
		report.Duration(report.Quantile(r.Seconds, 0.99)),
		report.Digits(report.Median(r.Distances)),
	}
}

// Recall is the share of another run's results that r has too. The other may be of fewer queries.
func (r Run) Recall(truth Run) float64 {
	var found, wanted float64
	for i, results := range truth.Results {
		for _, want := range results {
			wanted++
			if slices.ContainsFunc(r.Results[i], func(got refine.Result) bool { return got.ID == want.ID }) {
				found++
			}
		}
	}
	return found / wanted
}
