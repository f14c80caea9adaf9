package extract

import (
	"image"
	"math"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/recipe"
)

// What a host should give a [Video].
const (
	// VideoFrameRate is how many times a second a video is looked at: at each time
	// i/VideoFrameRate, the frame that is then showing is taken.
	VideoFrameRate = recipe.TicksPerSecond
	// VideoFrameSide is the longer side of a frame, in pixels. A larger frame costs
	// more and gives nearly the same result, and so does one of another shape.
	VideoFrameSide = profile.FrameSide
	// MaxVideoSeconds is the length of the longest video.
	MaxVideoSeconds = 20 * 60 * 60
)

// ErrVideoTooLong is returned for a time beyond [MaxVideoSeconds].
var ErrVideoTooLong = signature.Invalid("video", "is longer than the limit of %d hours", MaxVideoSeconds/3600)

// Video makes the item of one video from a stream of frames. Apart from the item so far, its
// memory does not grow. It uses its [Extractor] only during a call.
type Video struct {
	stream  recipe.VideoStream
	started bool
	latest  float64 // the time of the last frame
}

// Video begins the item for a video.
func (e *Extractor) Video(p profile.Profile) (*Video, error) {
	r, ok := recipe.Of(p).(recipe.Video)
	if !ok {
		return nil, wrongMedia(p, "video")
	}
	return &Video{stream: r.NewVideo(&e.workspace, p)}, nil
}

// Add takes an upright sRGB frame that shows from the given second until the next
// frame, and keeps no reference to it. Frames come in order of time, at any rate.
// The first also stands for the time before it.
func (v *Video) Add(frame *image.NRGBA, seconds float64) error {
	if err := checkVideoTime(seconds); err != nil {
		return err
	}
	if frame.Rect.Empty() {
		return signature.Invalid("frame", "has no pixels")
	}
	if v.started && seconds < v.latest {
		return signature.Invalid("frame", "at %v s follows one at %v s", seconds, v.latest)
	}
	v.stream.Add(frame, seconds)
	v.started = true
	v.latest = seconds
	return nil
}

// Finish returns the item, with no ID, for a video that lasts the given seconds.
// With 0, it ends just after its last frame.
func (v *Video) Finish(seconds float64) (signature.Item, error) {
	if err := checkVideoTime(seconds); err != nil {
		return signature.Item{}, err
	}
	if !v.started {
		return signature.Item{}, signature.Invalid("video", "has no frames")
	}
	if lastStart := max(v.latest, 0); seconds <= lastStart {
		seconds = lastStart + 1.0/VideoFrameRate
	}
	return v.stream.Item(seconds)
}

func checkVideoTime(seconds float64) error {
	if math.IsNaN(seconds) {
		return signature.Invalid("time", "is not a number")
	}
	if seconds > MaxVideoSeconds {
		return ErrVideoTooLong
	}
	return nil
}
