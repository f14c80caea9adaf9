//go:build js && (extras || node)

package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"syscall/js"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/draw"
)

func init() {
	operations["draw"] = drawing(func(p profile.Profile, s []signature.Packed) (any, error) {
		if len(s) == 1 {
			scene, err := draw.One(p, s[0])
			return scene.SVG(), err
		}
		scene, err := draw.Two(p, s[0], s[1])
		return scene.SVG(), err
	})
	operations["spots"] = drawing(func(p profile.Profile, s []signature.Packed) (any, error) {
		spots, err := draw.Spots(p, s...)
		return toArray(slices.Concat(spots...), func(s draw.Spot) any {
			colour := fmt.Sprintf("#%02x%02x%02x", s.Colour.R, s.Colour.G, s.Colour.B)
			return object{"x": s.X, "y": s.Y, "t": s.T, "share": s.Share, "colour": colour}
		}), err
	})
}

// drawing takes from each of a request's views the window that starts nearest to its start.
func drawing(render func(profile.Profile, []signature.Packed) (any, error)) operation {
	return func(request js.Value) (any, error) {
		p, err := readProfile(request.Get("profile"))
		if err != nil {
			return nil, err
		}
		var chosen []signature.Packed
		for _, view := range elements(request.Get("views")) {
			it, err := readItem(view.Get("bytes"))
			if err != nil {
				return nil, err
			}
			if err := p.Check(it); err != nil {
				return nil, err
			}
			start := view.Get("start").Float()
			nearest := slices.MinFunc(it.Windows, func(a, b signature.Window) int {
				return cmp.Compare(math.Abs(a.Start-start), math.Abs(b.Start-start))
			})
			chosen = append(chosen, nearest.Signature)
		}
		return render(p, chosen)
	}
}
