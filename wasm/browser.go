//go:build js && extras

package main

import (
	"context"
	"fmt"
	"image"
	"image/draw"
	"io"
	"syscall/js"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/animation"
	"github.com/semblance/semblance/internal/bridge"
)

// mostCanvasPixels admits 4K. A larger canvas, with its copies, would stay in a memory that never shrinks.
const mostCanvasPixels = 4096 * 4096

// animationItem plays an animation. It awaits the request's method report(done, total) at each
// frame, which rejects to stop it.
func animationItem(request js.Value, file []byte, p profile.Profile) (signature.Item, error) {
	a, err := animation.Read(file, webPDecoder(request))
	if err != nil {
		return signature.Item{}, err
	}
	if a.Size.X*a.Size.Y > mostCanvasPixels {
		const problem = "the animation's frames are %d×%d; the limit is %d pixels"
		return signature.Item{}, fmt.Errorf(problem, a.Size.X, a.Size.Y, mostCanvasPixels)
	}
	v, err := extractor.Video(p)
	if err != nil {
		return signature.Item{}, err
	}
	frame := image.NewNRGBA(image.Rectangle{Max: a.Size})
	err = a.Play(context.Background(), func(canvas *image.RGBA, from, _ float64) error {
		if _, err := bridge.Await(request.Call("report", from, a.Seconds)); err != nil {
			return err
		}
		if canvas.Opaque() {
			copy(frame.Pix, canvas.Pix)
		} else {
			draw.Draw(frame, frame.Rect, canvas, image.Point{}, draw.Src)
		}
		return v.Add(extractor.Shrink(frame, p.LongestSide()), from)
	})
	if err != nil {
		return signature.Item{}, err
	}
	return v.Finish(a.Seconds)
}

// webPDecoder has the browser decode a frame, through the request's method decodeWebP(bytes).
func webPDecoder(request js.Value) animation.WebPDecoder {
	return func(r io.Reader) (image.Image, error) {
		file, err := io.ReadAll(r)
		if err != nil {
			return nil, err
		}
		decoded, err := bridge.Await(request.Call("decodeWebP", bridge.ToJS(file)))
		if err != nil {
			return nil, err
		}
		return readPixels(decoded)
	}
}

// awaitPicture takes a promise of pixels that the browser has decoded, or of none.
func awaitPicture(promise js.Value, _ int) (*image.NRGBA, error) {
	decoded, err := bridge.Await(promise)
	if err != nil || decoded.IsUndefined() {
		return nil, err
	}
	return readPixels(decoded)
}
