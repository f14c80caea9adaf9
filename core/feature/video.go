package feature

import (
	"image"
	"slices"

	"github.com/semblance/semblance/core/internal/vec"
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
	f.Blank = g.Blank
}

// VideoRecipe samples a video in two steps, so that each frame is measured once
// however many windows it is in. Every sample begins x, y, t, L*, a*, b*.
type VideoRecipe struct {
	width, height int // to which a frame is resampled, whatever its shape
	keepBars      bool
	measure       func(dst *Samples, c colours)
	join          func(dst *Samples, frames *[WindowFrames]*VideoFrame)
}

// The recipes of the video profiles. docs/video.md defines their dimensions.
var (
	Video1        = &VideoRecipe{width: 48, height: 32, measure: measureScene, join: joinScene}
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
	f := frame{NRGBA: img}
	if !r.keepBars {
		f = f.crop(videoContent(img))
	}
	c := e.load(f, r.width, r.height)
	luma := c.luma().v
	dst.Blank = slices.Max(luma)-slices.Min(luma) < blankRange
	r.measure(&dst.cells, c)
}

// Window writes the samples of a window, each from 0 to 255 with a whole weight, to dst.
func (r *VideoRecipe) Window(dst *Samples, frames *[WindowFrames]*VideoFrame) *Samples {
	r.join(dst, frames)
	return dst
}

// classicVideoPlanes are the classic features with room for t.
func classicVideoPlanes(c colours) []plane {
	planes := classicPlanes(c)
	return slices.Insert(planes, videoT, planes[videoX])
}

func measureClassic(dst *Samples, c colours) { gather(dst, classicVideoPlanes(c)) }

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
	}
	vec.Affine(dst.Weights[:dst.N], dst.Row(videoT), 0, 1)
}

// The dimensions of Video1 after the classic eight.
const (
	sceneRelative = videoTexture + 2 + iota
	sceneUpright
	sceneSlanted
	sceneMotion
)

func measureScene(dst *Samples, c colours) {
	planes := classicVideoPlanes(c)
	// Roots spread out the faint colours and textures that most footage has.
	for _, d := range []int{videoA, videoB} {
		planes[d] = planes[d].plus(-128).signedSqrt().affine(rootScale, 128)
	}
	planes[videoTexture] = planes[videoTexture].sqrt().times(16)

	light := planes[videoL]
	relative := light.plus(-light.mean(light.affine(0, 1)))
	luma := c.luma()
	dx, dy := luma.across(vec.Sub, 1), luma.down(vec.Sub, 1)
	xx, yy := dx.mul(dx).pool(cellSide), dy.mul(dy).pool(cellSide)
	energy := xx.add(yy).plus(0.001)
	upright, slanted := xx.sub(yy).div(energy), dx.mul(dy).pool(cellSide).div(energy)
	// Until the window is known, the place of motion holds the lightness that it comes from.
	gather(dst, append(planes, relative.plus(128), upright.affine(127, 128), slanted.affine(254, 128), light))
}

// rootScale takes the signed root of a* or b* to the grid.
const rootScale = 11

// joinScene measures motion as how far a cell's lightness is from its mean in the window.
func joinScene(dst *Samples, frames *[WindowFrames]*VideoFrame) {
	stack(dst, frames)
	n, motion := frames[0].cells.N, dst.Row(sceneMotion)
	for i := range frames {
		for _, f := range frames {
			vec.AddScaled(motion[i*n:][:n], f.cells.Row(sceneMotion), -1.0/WindowFrames)
		}
	}
	vec.Map(vec.Sqrt, motion, motion, motion)
	vec.Affine(motion, motion, 16, 0)

	// What is filmed is mostly in the middle; captions and logos are at the edges.
	for i := range dst.N {
		x, y := int(dst.Row(videoX)[i]+0.5), int(dst.Row(videoY)[i]+0.5)
		dst.Weights[i] = float32(1 + min(x, 255-x)*min(y, 255-y)/CentreDiv)
	}
}

var CentreDiv = 1024
