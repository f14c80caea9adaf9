// Package animation plays an animated GIF, WebP or PNG as a browser does, once through.
//
// The libraries decode every frame of an animation before they return one. So each frame is cut
// out here as a still of its own, for them to decode when its turn comes. Memory then does not
// grow with the length.
package animation

import (
	"bytes"
	"context"
	"errors"
	"image"
	"image/draw"
	"io"
)

// disposal is what becomes of a frame's area when its time is up.
type disposal int

const (
	keep disposal = iota
	erase
	restore
)

// frame is a change to the canvas.
type frame struct {
	area    image.Rectangle
	seconds float64
	op      draw.Op
	after   disposal
	decode  func() (image.Image, error)
}

// Animation is a file whose frames have been found, but not decoded.
type Animation struct {
	// Size is that of the canvas.
	Size image.Point
	// Seconds is how long it plays.
	Seconds float64
	frames  []frame
}

// WebPDecoder decodes a still WebP file.
type WebPDecoder func(io.Reader) (image.Image, error)

// Is reports whether a file has more than one frame. It may be given only the file's start, and
// returns [io.ErrUnexpectedEOF] if that does not tell.
func Is(file []byte) (bool, error) {
	frames := 0
	_, err := split(file, nil, func(frame) bool {
		frames++
		return frames < 2
	})
	return frames >= 2, err
}

// Read finds the frames of a file. The error is [io.ErrUnexpectedEOF] if it is cut off.
func Read(file []byte, decodeWebP WebPDecoder) (*Animation, error) {
	a := new(Animation)
	size, err := split(file, decodeWebP, func(f frame) bool {
		// Old files leave the delay at nothing, or nearly, and count on browsers to slow them.
		if f.seconds <= 0.01 {
			f.seconds = 0.1
		}
		a.frames = append(a.frames, f)
		a.Seconds += f.seconds
		return len(a.frames) <= maxFrames
	})
	if len(a.frames) > maxFrames {
		return nil, errTooManyFrames
	}
	if err != nil && !errors.Is(err, errNoTrailer) {
		return nil, err
	}
	a.Size = size
	return a, nil
}

const maxFrames = 1_000_000

var (
	errTooManyFrames = errors.New("it has more frames than the limit of 1000000")
	errOffCanvas     = errors.New("a frame lies outside the canvas")
)

// split passes frames to yield until that returns false, and returns the size of the canvas.
func split(file []byte, decodeWebP WebPDecoder, yield func(frame) bool) (image.Point, error) {
	switch {
	case bytes.HasPrefix(file, []byte("GIF8")):
		return splitGIF(file, yield)
	case bytes.HasPrefix(file, []byte(pngSignature)):
		return splitPNG(file, yield)
	case bytes.HasPrefix(file, []byte("RIFF")):
		return splitWebP(file, decodeWebP, yield)
	}
	return image.Point{}, nil
}

// Play passes the canvas to visit as each frame shows, with the seconds between which it does.
// The caller limits the size first, and neither changes nor keeps the canvas.
func (a *Animation) Play(ctx context.Context, visit func(canvas *image.RGBA, from, until float64) error) error {
	canvas := image.NewRGBA(image.Rectangle{Max: a.Size})
	var now float64
	for _, f := range a.frames {
		if err := ctx.Err(); err != nil {
			return err
		}
		if !f.area.In(canvas.Rect) {
			return errOffCanvas
		}
		img, err := f.decode()
		if err != nil {
			return err
		}
		var beneath image.Image = image.Transparent
		if f.after == restore {
			saved := image.NewRGBA(f.area)
			draw.Draw(saved, f.area, canvas, f.area.Min, draw.Src)
			beneath = saved
		}
		draw.Draw(canvas, f.area, img, img.Bounds().Min, f.op)
		if err := visit(canvas, now, now+f.seconds); err != nil {
			return err
		}
		now += f.seconds
		if f.after != keep {
			draw.Draw(canvas, f.area, beneath, f.area.Min, draw.Src)
		}
	}
	return nil
}

func rectangle(x, y, width, height int) image.Rectangle { return image.Rect(x, y, x+width, y+height) }
