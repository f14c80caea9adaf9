package main

import (
	"cmp"
	"math"
	"slices"

	"github.com/semblance/semblance/bench/internal/must"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/core/sqfd"
)

const pivotCount = 32

// pivotTable is the usual exact index for a metric: each item's distance from a few pivots,
// and the triangle inequality. It shares our distance and our refine loop.
type pivotTable struct {
	loop      *refine.Loop
	workspace *sqfd.Workspace
	items     []signature.Item
	windows   []refine.Window
	pivots    []sqfd.Prepared
	distances [][pivotCount]float32
}

// newPivotTable takes each pivot as far as it can from those before.
func newPivotTable(p profile.Profile, items []signature.Item) *pivotTable {
	t := &pivotTable{
		loop:      must.Get(refine.NewLoop(p)),
		workspace: must.Get(sqfd.NewWorkspace(p.Kernel)),
		items:     items,
		distances: make([][pivotCount]float32, len(items)),
	}
	for _, it := range items {
		t.windows = append(t.windows, t.loop.Prepare(it)[0])
	}
	nearest := slices.Repeat([]float64{math.Inf(1)}, len(items))
	for k := range pivotCount {
		t.pivots = append(t.pivots, t.windows[slices.Index(nearest, slices.Max(nearest))].Prepared)
		t.workspace.SetQuery(t.pivots[k])
		for i, w := range t.windows {
			_, d := t.workspace.Estimate(w.Prepared)
			t.distances[i][k] = float32(d)
			nearest[i] = min(nearest[i], d)
		}
	}
	return t
}

// search returns how many distances it computed for the ten nearest.
func (t *pivotTable) search(q signature.Item) int {
	query := t.loop.Prepare(q)
	t.workspace.SetQuery(query[0].Prepared)
	var own [pivotCount]float32
	for k, pivot := range t.pivots {
		own[k] = float32(t.workspace.Exact(pivot))
	}
	type bounded struct {
		bound float32
		item  int32
	}
	order := make([]bounded, len(t.items))
	for i := range order {
		order[i].item = int32(i)
		for k, d := range &t.distances[i] {
			order[i].bound = max(order[i].bound, d-own[k], own[k]-d)
		}
	}
	slices.SortFunc(order, func(a, b bounded) int { return cmp.Compare(a.bound, b.bound) })
	t.loop.Start(query, false, refine.SQFD, 10, math.Inf(1))
	for _, o := range order {
		if float64(o.bound) > t.loop.Limit() {
			break
		}
		t.loop.Offer(refine.Candidate{ID: t.items[o.item].ID, Window: &t.windows[o.item]})
	}
	t.loop.Results()
	return pivotCount + t.loop.Distances
}
