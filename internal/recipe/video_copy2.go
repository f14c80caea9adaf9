package recipe

import (
	"image"
	"image/draw"
	"slices"

	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/redraw"
	"github.com/semblance/semblance/internal/track"
)

type videoCopy2 struct{}

func (videoCopy2) NewVideo(w *Workspace, p profile.Profile) VideoStream {
	return &videoMarks{workspace: w, profile: p}
}

// videoMarks turns a stream of frames into a fingerprint.
type videoMarks struct {
	workspace *Workspace
	profile   profile.Profile
	recorder  track.Recorder
}

func (v *videoMarks) Add(frame *image.NRGBA, seconds float64) {
	v.recorder.Add(&v.workspace.Detector, frame, seconds)
}

func (v *videoMarks) Item(seconds float64) (signature.Item, error) {
	f, err := v.recorder.Finish(&v.workspace.Detector, seconds)
	return signature.Item{Profile: v.profile.Name, Fingerprint: f}, err
}

// Reveal draws frames at even steps through the marks. A private query leaves only the pieces of one.
func (videoCopy2) Reveal(_ profile.Profile, it signature.Item) (*image.NRGBA, image.Point) {
	const frames, longest, gap = 4, 256, 2
	f := it.Fingerprint
	if f.Form() == fingerprint.Private {
		img := redraw.Pieces(frameAt(f, 0.5))
		return img, img.Rect.Size()
	}
	size := fitted(f.Header(), longest)
	strip := image.NewNRGBA(image.Rect(0, 0, frames*(size.X+gap)-gap, size.Y))
	draw.Draw(strip, strip.Rect, image.Black, image.Point{}, draw.Src)
	for k := range frames {
		frame := redraw.Picture(frameAt(f, (float64(k)+0.5)/frames), size.X, size.Y)
		draw.Draw(strip, frame.Rect.Add(image.Pt(k*(size.X+gap), 0)), frame, image.Point{}, draw.Src)
	}
	return strip, strip.Rect.Size()
}

// frameAt returns the marks of the frame that is a share of the way through them all.
func frameAt(f fingerprint.Fingerprint, share float64) []fingerprint.Mark {
	marks := f.Marks()
	if len(marks) == 0 {
		return nil
	}
	now := marks[int(share*float64(len(marks)))].Time
	if f.Form() != fingerprint.Private {
		// Only key frames are stored whole.
		const ticksPerKey = track.LooksPerKey * track.TicksPerLook
		now = (now + ticksPerKey/2) / ticksPerKey * ticksPerKey
	}
	return slices.DeleteFunc(marks, func(m fingerprint.Mark) bool {
		return now < m.Time || now > m.Time+uint32(m.Span)*track.TicksPerLook
	})
}
