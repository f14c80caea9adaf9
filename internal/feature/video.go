package feature

import (
	"image"
	"slices"

	"github.com/semblance/semblance/internal/vec"
)

// WindowFrames is how many frames, evenly spaced in time, make a window of a video.
const WindowFrames = 8

// VideoFrame is what a [VideoRecipe] keeps of a frame.
type VideoFrame struct {
	cells Samples
	// Blank says that the frame is of one colour, as between two scenes.
	Blank bool
}

// Set makes f a copy of g.
func (f *VideoFrame) Set(g *VideoFrame) {
	f.cells.Reset(g.cells.N, g.cells.Dims)
	copy(f.cells.Coords, g.cells.Coords)
	copy(f.cells.Weights, g.cells.Weights)
	f.Blank = g.Blank
}

// VideoRecipe samples a video in two steps, so that each frame is measured once
// however many windows it is in. Every sample begins x, y, t, L*, a*, b*.
type VideoRecipe struct {
	width, height int // to which a frame is resampled, whatever its shape
	keepBars      bool
	measure       func(e *Pictures, dst *Samples, c colours)
	join          func(dst *Samples, frames *[WindowFrames]*VideoFrame)
}

// The recipes of the video profiles. docs/video.md defines their dimensions.
var (
	Video1        = &VideoRecipe{width: 48, height: 32, measure: measureScene, join: stack}
	VideoClassic1 = &VideoRecipe{width: 48, height: 32, keepBars: true, measure: measureClassic, join: stack}
	VideoCopy1    = &VideoRecipe{width: patchColumns * cellSide, height: patchRows * cellSide, measure: measurePatches, join: joinPatches}
)

// The dimensions that all recipes share.
const (
	videoX = iota
	videoY
	videoT
	videoL
	videoA
	videoB
	videoTexture
)

// blankRange is the most that luma varies, out of 1, in a blank frame.
const blankRange = 6.0 / 255

// Frame measures an upright sRGB frame.
func (r *VideoRecipe) Frame(e *Pictures, dst *VideoFrame, img *image.NRGBA) {
	defer e.arena.scope()()
	c := r.load(e, img)
	dst.Blank = isBlank(c.luma().v)
	r.measure(e, &dst.cells, c)
}

func isBlank(luma []float32) bool {
	low, high := luma[0], luma[0]
	for _, x := range luma {
		if low, high = min(low, x), max(high, x); high-low >= blankRange {
			return false
		}
	}
	return true
}

func (r *VideoRecipe) load(e *Pictures, img *image.NRGBA) colours {
	f := frame{NRGBA: img}
	if !r.keepBars {
		f = f.crop(videoContent(img))
	}
	return e.load(f, r.width, r.height)
}

// Window writes the samples of a window, each from 0 to 255 with a whole weight, to dst.
func (r *VideoRecipe) Window(dst *Samples, frames *[WindowFrames]*VideoFrame) *Samples {
	r.join(dst, frames)
	return dst
}

func measureClassic(_ *Pictures, dst *Samples, c colours) {
	planes := classicPlanes(c)
	gather(dst, slices.Insert(planes, videoT, planes[videoX])) // stack fills in t
}

// stack makes a sample of every cell of every frame, and fills in t.
func stack(dst *Samples, frames *[WindowFrames]*VideoFrame) {
	n := frames[0].cells.N
	dst.Reset(n*len(frames), frames[0].cells.Dims)
	for i, f := range frames {
		for d := range dst.Dims {
			copy(dst.Row(d)[i*n:], f.cells.Row(d)[:n])
		}
		t := dst.Row(videoT)[i*n:][:n]
		vec.Affine(t, t, 0, (float32(i)+0.5)*255/WindowFrames)
		copy(dst.Weights[i*n:], f.cells.Weights[:n])
	}
}
