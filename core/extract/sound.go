package extract

import (
	"cmp"
	"errors"
	"iter"
	"math"
	"slices"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/spectral"
	"github.com/semblance/semblance/internal/vec"
)

// The limits of a sound.
const (
	minRate, maxRate = 1000, 768_000 // samples a second
	maxSoundHours    = 12
	// maxSample leaves room for floats on the scale of 32-bit integers.
	maxSample = 1 << 32
)

// silentShare is the power, against a recording's loudest window, under which a window
// is left out (−50 dB). Otherwise all recordings with a pause would match.
const silentShare = 1e-5

var errSoundEnded = errors.New("the sound's item has already been made")

// Sound makes the item of one sound from a stream of samples. It keeps a few seconds
// of them, and the signatures so far. It is not safe for concurrent use.
type Sound struct {
	profile   profile.Profile
	rate      int
	written   int64
	mono      []float32
	sampler   *spectral.Sampler
	extractor Extractor
	windows   []signature.Window
	traits    []windowTraits
	err       error
}

// windowTraits is what decides whether a window is kept.
type windowTraits struct {
	power  float64
	steady bool
}

// NewSound starts a sound with the given number of samples a second.
func NewSound(p profile.Profile, rate int) (*Sound, error) {
	if rate < minRate || rate > maxRate {
		return nil, signature.Invalid("sound", "has %d samples a second; the limit is %d to %d", rate, minRate, maxRate)
	}
	s := &Sound{profile: p, rate: rate}
	switch p.Features {
	case profile.Audio1:
		s.sampler = spectral.NewTimbre(rate, s.keep)
	case profile.AudioCopy1:
		s.sampler = spectral.NewFingerprint(rate, s.keep)
	default:
		return nil, wrongMedia(p, "sound")
	}
	return s, nil
}

func (s *Sound) keep(w spectral.Window) {
	packed, err := signature.Pack(s.extractor.Samples(w.Samples, s.profile))
	s.err = cmp.Or(s.err, err)
	s.windows, s.traits = append(s.windows, signature.Window{Signature: packed, Start: w.Start, End: w.End}), append(s.traits, windowTraits{w.Power, w.Steady})
}

// Write takes the next samples, as one slice for each channel, at any level. How the
// stream is divided between calls makes no difference. An error is final.
func (s *Sound) Write(channels ...[]float32) error {
	if s.err != nil || len(channels) == 0 {
		return s.err
	}
	n := len(channels[0])
	if slices.ContainsFunc(channels, func(c []float32) bool { return len(c) != n }) {
		s.err = signature.Invalid("sound", "has channels of different lengths")
	}
	if s.written += int64(n); s.Seconds() > maxSoundHours*3600 {
		s.err = signature.Invalid("sound", "is longer than the limit of %d hours", maxSoundHours)
	}
	const block = 4096
	for at := 0; at < n && s.err == nil; at += block {
		size := min(block, n-at)
		s.mono = vec.Resize(s.mono, vec.Padded(size))
		clear(s.mono)
		for _, channel := range channels {
			vec.AddScaled(s.mono[:size], channel[at:], 1/float32(len(channels)))
		}
		if s.err = checkSamples(s.mono); s.err == nil {
			s.sampler.Write(s.mono[:size])
		}
	}
	return s.err
}

func checkSamples(samples []float32) error {
	if vec.Dot(samples, samples) < maxSample*maxSample {
		return nil
	}
	for _, x := range samples {
		if !(math.Abs(float64(x)) <= maxSample) {
			return signature.Invalid("sound", "has the sample %v; each must be finite and within ±2³²", x)
		}
	}
	return nil
}

// Finish writes the rest of a sound of one channel, and returns its [Sound.Item].
func (s *Sound) Finish(rest iter.Seq2[[]float32, error]) (signature.Item, error) {
	for samples, err := range rest {
		if s.err = cmp.Or(s.err, err); s.Write(samples) != nil {
			break
		}
	}
	return s.Item()
}

// Seconds is the length of what has been written.
func (s *Sound) Seconds() float64 { return float64(s.written) / float64(s.rate) }

// Item ends the sound and returns its item, with no ID. A short sound has one
// signature, and a long one has timed windows.
func (s *Sound) Item() (signature.Item, error) {
	if s.err == nil && s.written == 0 {
		s.err = signature.Invalid("sound", "has no samples")
	}
	if s.err == nil {
		s.sampler.Close()
	}
	if s.err != nil {
		return signature.Item{}, s.err
	}
	s.err = errSoundEnded
	it := signature.Item{Profile: s.profile.SignatureName(), Windows: s.telling()}
	if len(it.Windows) == 0 || len(it.Windows) == 1 && len(s.windows) == 1 {
		it.Windows = []signature.Window{{Signature: s.windows[0].Signature}}
	}
	return it, nil
}

// telling returns the windows that are not silent, in order of their start. It leaves
// out held notes and hum too, unless they are most of the sound.
func (s *Sound) telling() []signature.Window {
	var loudest float64
	var steady int
	for _, t := range s.traits {
		if loudest = max(loudest, t.power); t.steady {
			steady++
		}
	}
	kept := make([]signature.Window, 0, len(s.windows))
	for i, w := range s.windows {
		if t := s.traits[i]; t.power > silentShare*loudest && (!t.steady || 2*steady >= len(s.windows)) {
			w.End = min(w.End, s.Seconds())
			kept = append(kept, w)
		}
	}
	slices.SortStableFunc(kept, func(a, b signature.Window) int { return cmp.Compare(a.Start, b.Start) })
	return kept
}
