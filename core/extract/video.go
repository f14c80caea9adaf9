package extract

import (
	"image"
	"math"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/feature"
)

// What a host should give a [Video].
const (
	// VideoFrameRate is how many times a second a video is looked at: at each time
	// i/VideoFrameRate, the frame that is then showing is taken.
	VideoFrameRate = 4
	// VideoFrameSide is the longer side of a frame, in pixels. A larger frame costs
	// more and gives nearly the same result, and so does one of another shape.
	VideoFrameSide = 128
	// MaxVideoSeconds is the length of the longest video.
	MaxVideoSeconds = 20 * 60 * 60
)

// ErrVideoTooLong is returned for a time beyond [MaxVideoSeconds].
var ErrVideoTooLong = signature.Invalid("video", "is longer than the limit of %d hours", MaxVideoSeconds/3600)

// schedule says at which ticks, of 1/VideoFrameRate seconds, windows start.
type schedule struct {
	period int
	starts uint // a bit for each tick of the period
	// opening is how many of the first windows start a tick apart. It is the longest
	// gap between starts, so an excerpt has a window in step with one of its source.
	opening int
}

var (
	everySecond = schedule{period: 4, starts: 1, opening: 4}
	// Every number modulo 13 is a difference of two of 0, 1, 3 and 9. So wherever two
	// videos share five seconds, they have a pair of windows in step.
	everyOffset = schedule{period: 13, starts: 1<<0 | 1<<1 | 1<<3 | 1<<9, opening: 6}
)

var videoRecipes = map[string]struct {
	*feature.VideoRecipe
	schedule
}{
	profile.Video1:        {feature.Video1, everySecond},
	profile.VideoClassic1: {feature.VideoClassic1, everySecond},
	profile.VideoCopy1:    {feature.VideoCopy1, everyOffset},
}

// Video turns a stream of frames into overlapping windows. Apart from those, its
// memory does not grow. It uses its [Extractor] only during a call.
type Video struct {
	extractor *Extractor
	profile   profile.Profile
	recipe    *feature.VideoRecipe
	schedule

	started bool
	showing feature.VideoFrame
	since   float64
	ticks   int
	recent  [feature.WindowFrames]feature.VideoFrame // by tick, in a ring
	covered int                                      // the tick at which the last window ended
	// Blank windows would make all videos that fade to black match, so they are
	// kept only while there is no other.
	windows  []signature.Window
	detailed int
}

// Video begins the item for a video.
func (e *Extractor) Video(p profile.Profile) (*Video, error) {
	r, ok := videoRecipes[p.Features]
	if !ok {
		return nil, wrongMedia(p, "video")
	}
	return &Video{extractor: e, profile: p, recipe: r.VideoRecipe, schedule: r.schedule}, nil
}

// Add takes an upright sRGB frame that shows from the given second until the next
// frame, and keeps no reference to it. Frames come in order of time, at any rate.
// The first also stands for the time before it.
func (v *Video) Add(frame *image.NRGBA, seconds float64) error {
	switch err := checkVideoTime(seconds); {
	case err != nil:
		return err
	case frame.Rect.Empty():
		return signature.Invalid("frame", "has no pixels")
	case v.started && seconds < v.since:
		return signature.Invalid("frame", "at %v s follows one at %v s", seconds, v.since)
	case v.started:
		v.showUntil(seconds)
	}
	v.recipe.Frame(&v.extractor.Pictures, &v.showing, frame)
	v.started, v.since = true, seconds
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
	if seconds <= max(v.since, 0) {
		seconds = max(v.since, 0) + 1.0/VideoFrameRate
	}
	v.showUntil(max(seconds, 1.0/VideoFrameRate))
	if v.covered < v.ticks {
		v.addWindow()
	}
	last := &v.windows[len(v.windows)-1]
	last.End = min(last.End, seconds)
	return signature.Item{Profile: v.profile.SignatureName(), Windows: v.windows}, nil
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

// showUntil gives the frame that is showing to every tick before a time.
func (v *Video) showUntil(seconds float64) {
	const rounding = 0.001 // containers keep times to the millisecond
	for float64(v.ticks)/VideoFrameRate < seconds-rounding {
		v.recent[v.ticks%len(v.recent)].Set(&v.showing)
		v.ticks++
		start := v.ticks - len(v.recent)
		opening := start < v.opening || 0 < v.detailed && v.detailed < v.opening
		if start >= 0 && (opening || v.starts>>(start%v.period)&1 == 1) {
			v.addWindow()
		}
	}
}

// addWindow adds the window that ends now. A shorter video is slowed to fill one.
func (v *Video) addWindow() {
	var frames [feature.WindowFrames]*feature.VideoFrame
	start, blanks := max(0, v.ticks-len(frames)), 0
	for i := range frames {
		frames[i] = &v.recent[(start+i*(v.ticks-start)/len(frames))%len(frames)]
		if frames[i].Blank {
			blanks++
		}
	}
	v.covered = v.ticks
	if 2*blanks <= len(frames) {
		if v.detailed++; v.detailed == 1 {
			v.windows = nil
		}
	} else if v.detailed > 0 {
		return
	}
	e := v.extractor
	packed, _ := signature.Pack(e.Samples(v.recipe.Window(&e.mapped, &frames), v.profile)) // samples on the grid are valid
	w := signature.Window{Signature: packed, Start: float64(start) / VideoFrameRate, End: float64(v.ticks) / VideoFrameRate}
	if n := len(v.windows); n > 0 && v.windows[n-1].End >= w.Start && v.windows[n-1].Signature.Equal(packed) {
		v.windows[n-1].End = w.End // a still picture is one long window
		return
	}
	v.windows = append(v.windows, w)
}
