//go:build js

package main

import (
	"syscall/js"

	"github.com/semblance/semblance/core/refine"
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

func matchOf(r refine.Result) object {
	if r.Timed {
		return object{"distance": r.Distance, "start": r.Start, "queryStart": r.QueryStart}
	}
	return object{"distance": r.Distance}
}
