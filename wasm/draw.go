//go:build js && (extras || node)

package main

import (
	"fmt"
	"syscall/js"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/bridge"
	"github.com/semblance/semblance/internal/draw"
)

func init() {
	operations["draw"] = showing(drawing)
	operations["spots"] = showing(spots)
	operations["reveal"] = showing(reveal)
}

// showing reads a request's profile and its bytes, which must be an item of that profile.
func showing(show func(request js.Value, p profile.Profile, it signature.Item) (any, error)) operation {
	return func(request js.Value) (any, error) {
		p, err := readProfile(request.Get("profile"))
		if err != nil {
			return nil, err
		}
		it, err := readItem(request.Get("bytes"))
		if err != nil {
			return nil, err
		}
		if err := p.Check(it); err != nil {
			return nil, err
		}
		return show(request, p, it)
	}
}

func drawing(request js.Value, p profile.Profile, it signature.Item) (any, error) {
	if request.Get("other").IsUndefined() {
		scene, err := draw.Item(p, it, 0)
		return scene.SVG(), err
	}
	other, err := readItem(request.Get("other"))
	if err != nil {
		return nil, err
	}
	metric := refine.SQFD
	setText(&metric, request, "metric")
	scene, err := draw.Pair(p, it, other, metric)
	return scene.SVG(), err
}

func spots(request js.Value, p profile.Profile, it signature.Item) (any, error) {
	if p.Fingerprints() {
		return nil, signature.Invalid("signature", "is a fingerprint, which has no weighted points; use draw")
	}
	all, err := draw.Spots(p, draw.WindowAt(it, request.Get("start").Float()).Signature)
	if err != nil {
		return nil, err
	}
	return toArray(all[0], func(s draw.Spot) any {
		colour := fmt.Sprintf("#%02x%02x%02x", s.Colour.R, s.Colour.G, s.Colour.B)
		return object{"x": s.X, "y": s.Y, "t": s.T, "share": s.Share, "colour": colour}
	}), nil
}

func reveal(_ js.Value, p profile.Profile, it signature.Item) (any, error) {
	img, size, err := draw.Reveal(p, it)
	if err != nil {
		return nil, err
	}
	return object{
		"data":        bridge.ToJS(img.Pix),
		"width":       img.Rect.Dx(),
		"height":      img.Rect.Dy(),
		"aspectRatio": float64(size.X) / float64(size.Y),
	}, nil
}
