package recipe

import (
	"image"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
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
