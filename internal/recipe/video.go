package recipe

import (
	"image"
	"math"
	"slices"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/feature"
)

// video1 differs from videoClassic1 only in its features.
type video1 struct{ videoClassic1 }

func (video1) NewVideo(w *Workspace, p profile.Profile) VideoStream {
	return &videoWindows{workspace: w, profile: p, sampler: feature.Video1, schedule: everySecond}
}

type videoClassic1 struct{}

func (videoClassic1) NewVideo(w *Workspace, p profile.Profile) VideoStream {
	return &videoWindows{workspace: w, profile: p, sampler: feature.VideoClassic1, schedule: everySecond}
}

func (videoClassic1) Place(point []float32, _ int) feature.Place { return feature.PlaceVideo(point) }

func (videoClassic1) Reveal(p profile.Profile, it signature.Item) (*image.NRGBA, image.Point) {
	return filmStrip(it, func(s signature.Packed, t float64) *image.NRGBA {
		spots := spotsByArea(p, s)
		for i, spot := range spots {
			// A point near either end of the window cannot have lasted long.
			spread := 0.05 + 0.5*min(spot.T, 1-spot.T)
			spots[i].Share *= math.Exp(-(t-spot.T)*(t-spot.T)/(2*spread*spread)) / spread
		}
		return mosaic(spots)
	})
}

// TicksPerSecond is how often a video is looked at.
const TicksPerSecond = 4

// schedule says at which ticks windows start.
type schedule struct {
	period int
	starts []int // within each period
	// opening is how many of the first windows start a tick apart. It is the longest
	// gap between starts, so an excerpt has a window in step with one of its source.
	opening int
}

var everySecond = schedule{period: TicksPerSecond, starts: []int{0}, opening: TicksPerSecond}

// videoWindows turns a stream of frames into overlapping windows. Apart from those, its
// memory does not grow.
type videoWindows struct {
	workspace *Workspace
	profile   profile.Profile
	sampler   *feature.VideoSampler
	schedule

	started bool
	showing feature.VideoFrame
	ticks   int
	recent  [feature.WindowFrames]feature.VideoFrame // by tick, in a ring
	covered int                                      // the tick at which the last window ended
	windows []signature.Window
	// detailed counts the windows that were not blank.
	detailed int
}

func (v *videoWindows) Add(frame *image.NRGBA, seconds float64) {
	if v.started { // the first frame also stands for the time before it
		v.showUntil(seconds)
	}
	v.sampler.Frame(&v.workspace.Pictures, &v.showing, frame)
	v.started = true
}

func (v *videoWindows) Item(seconds float64) (signature.Item, error) {
	v.showUntil(max(seconds, 1.0/TicksPerSecond))
	if v.covered < v.ticks {
		v.addWindow()
	}
	last := &v.windows[len(v.windows)-1]
	last.End = min(last.End, seconds)
	return signature.Item{Profile: v.profile.SignatureName(), Windows: v.windows}, nil
}

// showUntil gives the frame that is showing to every tick before a time.
func (v *videoWindows) showUntil(seconds float64) {
	const rounding = 0.001 // containers keep times to the millisecond
	for tickSeconds(v.ticks) < seconds-rounding {
		v.recent[v.ticks%len(v.recent)].Set(&v.showing)
		v.ticks++
		if start := v.ticks - feature.WindowFrames; start >= 0 && v.windowStartsAt(start) {
			v.addWindow()
		}
	}
}

func tickSeconds(tick int) float64 { return float64(tick) / TicksPerSecond }

func (v *videoWindows) windowStartsAt(tick int) bool {
	// A video that begins blank has a second opening, where its detail begins.
	inOpening := tick < v.opening || 0 < v.detailed && v.detailed < v.opening
	return inOpening || slices.Contains(v.starts, tick%v.period)
}

// addWindow adds the window that ends now.
func (v *videoWindows) addWindow() {
	v.covered = v.ticks
	start := max(0, v.ticks-feature.WindowFrames)
	frames, blank := v.framesFrom(start)
	// Blank windows would make all videos that fade to black match, so they are
	// kept only while there is no other.
	if blank && v.detailed > 0 {
		return
	}
	if !blank {
		if v.detailed == 0 {
			v.windows = nil
		}
		v.detailed++
	}
	samples := &v.workspace.Samples
	v.sampler.Join(samples, &frames)
	packed, _ := signature.Pack(v.workspace.Signature(samples, v.profile)) // samples on the grid are valid
	w := signature.Window{Signature: packed, Start: tickSeconds(start), End: tickSeconds(v.ticks)}
	if n := len(v.windows); n > 0 && v.windows[n-1].End >= w.Start && v.windows[n-1].Signature.Equal(packed) {
		v.windows[n-1].End = w.End // a still picture is one long window
		return
	}
	v.windows = append(v.windows, w)
}

// framesFrom returns the frames from a tick until now, and whether most are blank. A video that
// is shorter than a window is slowed to fill one.
func (v *videoWindows) framesFrom(start int) (frames feature.VideoWindow, blank bool) {
	blanks := 0
	for i := range frames {
		tick := start + i*(v.ticks-start)/len(frames)
		frames[i] = &v.recent[tick%len(v.recent)]
		if frames[i].Blank {
			blanks++
		}
	}
	return frames, 2*blanks > len(frames)
}
