package feature

import (
	"image"
	"slices"

	"github.com/semblance/semblance/internal/raster"
	"github.com/semblance/semblance/internal/vec"
)

// WindowFrames is how many frames, evenly spaced in time, make a window of a video.
const WindowFrames = 8

// VideoWindow is the frames of one window.
type VideoWindow [WindowFrames]*VideoFrame

// VideoFrame is what a [VideoSampler] keeps of a frame.
type VideoFrame struct {
	Cells Samples
	// Blank says that the frame is of one colour, as between two scenes.
	Blank bool
}

// Set makes f a copy of other.
func (f *VideoFrame) Set(other *VideoFrame) {
	f.Cells.Reset(other.Cells.N, other.Cells.Dims)
	copy(f.Cells.Coords, other.Cells.Coords)
	copy(f.Cells.Weights, other.Cells.Weights)
	f.Blank = other.Blank
}

// VideoSampler samples a video in two steps, so that each frame is measured once
// however many windows it is in.
type VideoSampler struct {
	// A frame is resampled to Width by Height, whatever its shape.
	Width, Height int
	KeepBars      bool
	// Measure writes the samples of one frame to dst.
	Measure func(e *Pictures, dst *Samples, pixels raster.Colours)
	// Join writes the samples of a window to dst, each from 0 to 255 with a whole weight.
	Join func(dst *Samples, frames *VideoWindow)
}

// The samplers of the profiles video-1 and video-classic-1. docs/features.md defines their dimensions.
var (
	Video1        = &VideoSampler{Width: 48, Height: 32, Measure: measureScene, Join: stack}
	VideoClassic1 = &VideoSampler{Width: 48, Height: 32, KeepBars: true, Measure: measureClassic, Join: stack}
)

// The dimensions with which every video's samples begin. Those from VideoTexture on differ.
const (
	VideoX = iota
	VideoY
	VideoT
	VideoL
	VideoA
	VideoB
	VideoTexture
)

// Frame measures an upright sRGB frame.
func (s *VideoSampler) Frame(e *Pictures, dst *VideoFrame, img *image.NRGBA) {
	defer e.Release(e.Mark())
	pixels := s.load(e, img)
	dst.Blank = isBlank(pixels.Luma().Values)
	s.Measure(e, &dst.Cells, pixels)
}

func (s *VideoSampler) load(e *Pictures, img *image.NRGBA) raster.Colours {
	frame := raster.OnBlack(img)
	if !s.KeepBars {
		frame = frame.WithoutVideoBars()
	}
	return e.Load(frame, s.Width, s.Height)
}

// blankRange is the most that luma varies, out of 1, in a blank frame.
const blankRange = 6.0 / 255

func isBlank(luma []float32) bool {
	low, high := luma[0], luma[0]
	for _, x := range luma {
		low, high = min(low, x), max(high, x)
		if high-low >= blankRange {
			return false
		}
	}
	return true
}

func measureClassic(_ *Pictures, dst *Samples, pixels raster.Colours) {
	raster.Gather(dst, withTime(classicPlanes(pixels)))
}

// withTime holds a place among the planes for t, which stack fills in.
func withTime(planes []plane) []plane { return slices.Insert(planes, VideoT, planes[VideoX]) }

// stack makes a sample of every cell of every frame.
func stack(dst *Samples, frames *VideoWindow) {
	cells := frames[0].Cells.N
	dst.Reset(cells*len(frames), frames[0].Cells.Dims)
	for i, frame := range frames {
		first := i * cells
		for d := range dst.Dims {
			copy(dst.Row(d)[first:], frame.Cells.Row(d)[:cells])
		}
		copy(dst.Weights[first:], frame.Cells.Weights[:cells])
		times := dst.Row(VideoT)[first:][:cells]
		vec.Affine(times, times, 0, (float32(i)+0.5)*255/WindowFrames)
	}
}

// PlaceVideo places a point of [Video1] or [VideoClassic1].
func PlaceVideo(point []float32) Place {
	share := func(d int) float64 { return raster.Unit(float64(point[d]) / 255) }
	colour := raster.FromLab(100*share(VideoL), float64(point[VideoA])-128, float64(point[VideoB])-128)
	return Place{X: share(VideoX), Y: share(VideoY), T: share(VideoT), Colour: colour}
}
