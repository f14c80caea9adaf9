//go:build js

package main

import (
	"cmp"
	"context"
	"math/bits"
	"syscall/js"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
)

// readRadius returns nil where the request has none.
func readRadius(request js.Value, p profile.Profile, metric refine.Metric) (*float64, error) {
	switch radius := request.Get("radius"); {
	case radius.IsUndefined():
		return nil, nil
	case radius.Type() == js.TypeNumber && radius.Float() >= 0:
		return new(radius.Float()), nil
	case radius.String() != "copy":
		return nil, signature.Invalid("radius", `must be 0 or more, or "copy"`)
	}
	return collection.CopyRadius(p, metric)
}

func readFilter(request js.Value) (filter collection.Filter, err error) {
	err = filter.UnmarshalJSON([]byte(request.Get("filter").String()))
	return filter, err
}

// readAdmitter returns a function that reports whether the request's filter admits some metadata.
func readAdmitter(request js.Value) (func(meta []byte) bool, error) {
	filter, err := readFilter(request)
	if err != nil {
		return nil, err
	}
	return filter.Admitter()
}

func readQuery(request js.Value, p profile.Profile) (q collection.Query, err error) {
	setText(&q.Metric, request, "metric")
	q.Radius, err = readRadius(request, p, q.Metric)
	if err != nil {
		return q, err
	}
	q.Filter, err = readFilter(request)
	if err != nil {
		return q, err
	}
	if n := request.Get("n"); n.Equal(js.ValueOf(0)) {
		return q, signature.Invalid("n", "is 0; it must be at least 1")
	}
	if err := setNumber(&q.N, request, "n"); err != nil {
		return q, err
	}
	if err := setNumber(&q.Offset, request, "offset"); err != nil {
		return q, err
	}
	err = setNumber(&q.Candidates, request, "candidates")
	return q, err
}

// readSubject takes the id of a stored item, or the bytes of a signature.
func readSubject(v js.Value) (signature.Item, error) {
	if v.Type() == js.TypeString {
		return signature.Item{ID: v.String()}, nil
	}
	return readItem(v)
}

func answerOf(a collection.Answer) any {
	return object{"items": a.Items, "exactDistances": a.Distances, "results": toArray(a.Results, resultOf)}
}

func resultOf(r refine.Result) any {
	result := matchOf(r)
	result["id"] = r.ID
	result["meta"] = string(r.Meta)
	return result
}

func (c *openCollection) search(request js.Value) (any, error) {
	common, err := readQuery(request, c.Profile())
	if err != nil {
		return nil, err
	}
	given := request.Get("queries")
	queries := make([]collection.Query, given.Length())
	for i := range queries {
		queries[i] = common
		queries[i].Item, err = readSubject(given.Index(i))
		if err != nil {
			return nil, err
		}
	}
	answers, stats, err := c.searchOn(readEngine(request), queries)
	return object{"stats": stats, "answers": toArray(answers, answerOf)}, err
}

// searchOn takes queries that differ only in their items.
func (c *openCollection) searchOn(wanted engine, queries []collection.Query) ([]collection.Answer, object, error) {
	ctx := context.Background()
	bySQFD := queries[0].Metric != refine.EMD && !c.Profile().Fingerprints()
	class := jobClass{
		kind:      string(cmp.Or(queries[0].Metric, refine.SQFD)),
		many:      len(queries) > 1,
		magnitude: bits.Len(uint(c.Len())),
	}
	j := job{class: class, units: len(queries), cpu: simd}
	if wanted != simd && (c.Indexed() || !bySQFD) {
		j.cpu = index
	}
	var answers []collection.Answer
	j.onCPU = func() error {
		answers = nil
		for _, q := range queries {
			q.Scan = wanted == simd
			answer, err := c.Search(ctx, q)
			if err != nil {
				return err
			}
			answers = append(answers, answer)
		}
		return nil
	}
	if bySQFD {
		j.onGPU = func(o *collection.Offload) (err error) {
			answers, err = o.Search(ctx, queries...)
			return err
		}
	}
	stats, err := c.run(wanted, j)
	return answers, stats, err
}
