//go:build js

package main

import (
	"syscall/js"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
)

func init() { operations["compare"] = compare }

// pair is two items, and how they are to be compared.
type pair struct {
	a, b    signature.Item
	profile profile.Profile
	metric  refine.Metric
}

func readPair(request js.Value) (p pair, err error) {
	if p.a, err = readItem(request.Get("a")); err != nil {
		return p, err
	}
	if p.b, err = readItem(request.Get("b")); err != nil {
		return p, err
	}
	if p.profile, err = profileOf(p.a); err != nil {
		return p, err
	}
	p.metric = refine.SQFD
	if setText(&p.metric, request, "metric"); p.metric == refine.EMD {
		setText(&p.profile.EMDGround, request, "ground")
	}
	return p, setKernel(&p.profile.Kernel, request)
}

func compare(request js.Value) (any, error) {
	p, err := readPair(request)
	if err != nil {
		return nil, err
	}
	r, err := refine.Compare(p.a, p.b, p.profile, p.metric)
	return matchOf(r), err
}

func matchOf(r refine.Result) object {
	if r.Timed {
		return object{"distance": r.Distance, "start": r.Start, "queryStart": r.QueryStart}
	}
	return object{"distance": r.Distance}
}
