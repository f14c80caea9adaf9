package extract

import (
	"errors"
	"iter"
	"math"
	"slices"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/recipe"
	"github.com/semblance/semblance/internal/vec"
)

// The limits of a sound.
const (
	minRate, maxRate = 1000, 768_000 // samples a second
	maxSoundHours    = 12
	// maxSample leaves room for floats on the scale of 32-bit integers.
	maxSample = 1 << 32
)

var errSoundEnded = errors.New("the sound's item has already been made")

// Sound makes the item of one sound from a stream of samples. It keeps a few seconds
// of them, and the item so far. It is not safe for concurrent use.
type Sound struct {
	stream  recipe.SoundStream
	rate    int
	written int64
	mono    []float32
	err     error
}

// NewSound starts a sound with the given number of samples a second.
func NewSound(p profile.Profile, rate int) (*Sound, error) {
	if rate < minRate || rate > maxRate {
		return nil, signature.Invalid("sound", "has %d samples a second; the limit is %d to %d", rate, minRate, maxRate)
	}
	r, ok := recipe.Of(p).(recipe.Sound)
	if !ok {
		return nil, wrongMedia(p, "sound")
	}
	return &Sound{stream: r.NewSound(p, rate), rate: rate}, nil
}

// Write takes the next samples, as one slice for each channel, at any level. How the
// stream is divided between calls makes no difference. An error is final.
func (s *Sound) Write(channels ...[]float32) error {
	if s.err == nil && len(channels) > 0 {
		s.err = s.write(channels)
	}
	return s.err
}

func (s *Sound) write(channels [][]float32) error {
	length := len(channels[0])
	if slices.ContainsFunc(channels, func(c []float32) bool { return len(c) != length }) {
		return signature.Invalid("sound", "has channels of different lengths")
	}
	s.written += int64(length)
	if s.Seconds() > maxSoundHours*3600 {
		return signature.Invalid("sound", "is longer than the limit of %d hours", maxSoundHours)
	}
	const block = 4096
	for at := 0; at < length; at += block {
		size := min(block, length-at)
		s.mono = vec.Resize(s.mono, vec.Padded(size))
		clear(s.mono)
		for _, channel := range channels {
			vec.AddScaled(s.mono[:size], channel[at:], 1/float32(len(channels)))
		}
		if err := checkSamples(s.mono); err != nil {
			return err
		}
		s.stream.Write(s.mono[:size])
	}
	return nil
}

func checkSamples(samples []float32) error {
	if vec.Dot(samples, samples) < maxSample*maxSample {
		return nil // the quick and usual case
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
		if s.err == nil {
			s.err = err
		}
		if err := s.Write(samples); err != nil {
			return signature.Item{}, err
		}
	}
	return s.Item()
}

// Seconds is the length of what has been written.
func (s *Sound) Seconds() float64 { return float64(s.written) / float64(s.rate) }

// Item ends the sound and returns its item, with no ID. With a profile that makes signatures,
// a short sound has one, and a long sound has timed windows.
func (s *Sound) Item() (signature.Item, error) {
	if s.err == nil && s.written == 0 {
		s.err = signature.Invalid("sound", "has no samples")
	}
	if s.err != nil {
		return signature.Item{}, s.err
	}
	s.err = errSoundEnded
	return s.stream.Item(s.Seconds())
}
