//go:build js && (extras || node)

package main

import (
	"syscall/js"

	"github.com/semblance/semblance/internal/bridge"
	"github.com/semblance/semblance/internal/draw"
)

func init() { operations["reveal"] = reveal }

func reveal(request js.Value) (any, error) {
	p, err := readProfile(request.Get("profile"))
	if err != nil {
		return nil, err
	}
	it, err := readItem(request.Get("bytes"))
	if err != nil {
		return nil, err
	}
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
