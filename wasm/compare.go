//go:build js

package main

import (
	"syscall/js"

	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/internal/evidence"
)

func init() { operations["compare"] = compare }

func compare(request js.Value) (any, error) {
	a, err := readItem(request.Get("a"))
	if err != nil {
		return nil, err
	}
	b, err := readItem(request.Get("b"))
	if err != nil {
		return nil, err
	}
	p, err := profileOf(a)
	if err != nil {
		return nil, err
	}
	metric := refine.SQFD
	setText(&metric, request, "metric")
	if metric == refine.EMD {
		setText(&p.EMDGround, request, "ground")
	}
	if err := setKernel(&p.Kernel, request); err != nil {
		return nil, err
	}
	r, err := refine.Compare(a, b, p, metric)
	return matchOf(r), err
}

// matchOf has the fields that the HTTP API gives.
func matchOf(r refine.Result) object {
	match := object{"distance": r.Distance}
	if r.Timed {
		match["start"] = r.Start
		match["queryStart"] = r.QueryStart
		match["segments"] = toArray(r.Segments(), segmentOf)
	}
	if evidence.Linked && r.Evidence != nil {
		addEvidence(match, *r.Evidence)
	}
	return match
}

func addEvidence(match object, e fingerprint.Evidence) {
	match["marks"] = e.Marks
	match["coverage"] = e.Coverage
	match["queryCoverage"] = e.QueryCoverage
	if e.Relation != "" {
		match["relation"] = string(e.Relation)
	}
	if !e.Region.IsZero() {
		match["region"] = toArray(e.Region[:], cornerOf)
	}
	if !e.QueryRegion.IsZero() {
		match["queryRegion"] = toArray(e.QueryRegion[:], cornerOf)
	}
}

func cornerOf(corner [2]float64) any { return []any{corner[0], corner[1]} }

func segmentOf(s fingerprint.Segment) any {
	return object{"start": s.Start, "end": s.End, "queryStart": s.QueryStart, "queryEnd": s.QueryEnd}
}
