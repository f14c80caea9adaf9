//go:build js && (extras || node)

package main

import (
	"image"
	"slices"
	"syscall/js"

	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/likeness"
	"github.com/semblance/semblance/internal/regions"
)

func init() {
	operations["likeness"] = judge
	operations["correspondences"] = correspondences
}

func judge(request js.Value) (any, error) {
	p, err := readProfile(request.Get("profile"))
	if err != nil {
		return nil, err
	}
	metric := refine.SQFD
	setText(&metric, request, "metric")
	if err := metric.ValidateFor(p); err != nil {
		return nil, err
	}
	var among []signature.Item
	for _, bytes := range elements(request.Get("among")) {
		it, err := readItem(bytes)
		if err != nil {
			return nil, err
		}
		if err := p.Check(it); err != nil {
			return nil, err
		}
		among = append(among, it)
	}
	scale, ok, err := likeness.ScaleOf(p, metric, among)
	if !ok {
		return js.Undefined(), err
	}
	return toArray(elements(request.Get("distances")), func(distance js.Value) any {
		grade, strength := scale.Judge(distance.Float())
		return object{"grade": string(grade), "strength": strength}
	}), nil
}

// ownPixels returns a picture that fits a longer side, by the request's method picture(number, side).
// No later call overwrites it.
func ownPixels(request js.Value, number, side int) (*image.NRGBA, error) {
	img, err := awaitPicture(request.Call("picture", number, side), side)
	if img == nil || err != nil {
		return nil, err
	}
	img = extractor.Shrink(img, side)
	return &image.NRGBA{Pix: slices.Clone(img.Pix), Stride: img.Stride, Rect: img.Rect}, nil
}

func correspondences(request js.Value) (any, error) {
	p, err := readProfile(request.Get("profile"))
	if err != nil {
		return nil, err
	}
	a, err := ownPixels(request, 0, p.LongestSide())
	if err != nil {
		return nil, err
	}
	b, err := ownPixels(request, 1, p.LongestSide())
	if err != nil {
		return nil, err
	}
	pairs, err := regions.Pairs(p, a, b)
	return toArray(pairs, func(pair regions.Pair) any {
		return object{"a": areaOf(pair.A), "b": areaOf(pair.B), "distance": pair.Distance}
	}), err
}

func areaOf(area regions.Area) object {
	outlines := toArray(area.Outlines, func(outline []regions.Point) any { return toArray(outline, cornerOf) })
	return object{"outlines": outlines, "middle": cornerOf(area.Middle), "share": area.Share}
}
