package recipe

import (
	"cmp"
	"image"
	"slices"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/feature"
	"github.com/semblance/semblance/internal/spectral"
)

type audio1 struct{}

func (audio1) NewSound(p profile.Profile, rate int) SoundStream {
	return newSoundWindows(p, rate, spectral.NewTimbre)
}

func (audio1) Place(point []float32, _ int) feature.Place { return spectral.PlaceTimbre(point) }

func (audio1) Reveal(p profile.Profile, it signature.Item) (*image.NRGBA, image.Point) {
	return spectrogram(it, func(s signature.Packed, t float64) []float64 {
		return spectral.RevealTimbre(unweighted(p, s), s.Unpack("").Weights, t)
	})
}

// silentShare is the power, against a recording's loudest window, under which a window
// is left out (−50 dB). Otherwise all recordings with a pause would match.
const silentShare = 1e-5

// soundWindows makes a signature of each window that a sampler gives.
type soundWindows struct {
	*spectral.Sampler
	profile   profile.Profile
	workspace Workspace
	windows   []soundWindow
	err       error
}

// soundWindow is a window with what decides whether it is kept.
type soundWindow struct {
	signature.Window
	power  float64
	steady bool
}

type newSampler func(rate int, emit func(spectral.Window)) *spectral.Sampler

func newSoundWindows(p profile.Profile, rate int, sampler newSampler) *soundWindows {
	s := &soundWindows{profile: p}
	s.Sampler = sampler(rate, s.add)
	return s
}

func (s *soundWindows) add(w spectral.Window) {
	packed, err := signature.Pack(s.workspace.Signature(w.Samples, s.profile))
	if err != nil {
		s.err = err
		return
	}
	window := signature.Window{Signature: packed, Start: w.Start, End: w.End}
	s.windows = append(s.windows, soundWindow{window, w.Power, w.Steady})
}

// Item gives a short or silent sound one signature, and any other timed windows.
func (s *soundWindows) Item(seconds float64) (signature.Item, error) {
	s.Close()
	if s.err != nil {
		return signature.Item{}, s.err
	}
	windows := s.worthKeeping(seconds)
	if len(windows) == 0 || len(s.windows) == 1 {
		windows = []signature.Window{{Signature: s.windows[0].Signature}}
	}
	return signature.Item{Profile: s.profile.SignatureName(), Windows: windows}, nil
}

// worthKeeping returns the windows that are not silent, in order of their start. It leaves
// out held notes and hum too, unless they are most of the sound.
func (s *soundWindows) worthKeeping(seconds float64) []signature.Window {
	var loudest float64
	var steadyCount int
	for _, w := range s.windows {
		loudest = max(loudest, w.power)
		if w.steady {
			steadyCount++
		}
	}
	mostlySteady := 2*steadyCount >= len(s.windows)
	kept := make([]signature.Window, 0, len(s.windows))
	for _, w := range s.windows {
		if w.power > silentShare*loudest && (mostlySteady || !w.steady) {
			w.End = min(w.End, seconds)
			kept = append(kept, w.Window)
		}
	}
	slices.SortStableFunc(kept, func(a, b signature.Window) int { return cmp.Compare(a.Start, b.Start) })
	return kept
}
