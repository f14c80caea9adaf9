// Package spectral cuts a stream of sound into windows, and samples feature vectors
// from each. It resamples first, so every host gets the same vectors to within
// rounding, and it keeps only the last few seconds. docs/sound.md gives the meaning
// of each dimension.
package spectral

import "github.com/semblance/semblance/internal/vec"

// Window is the features of one stretch of a sound.
type Window struct {
	// Samples are on the scale of the grid, with whole weights. The receiver may change
	// them, and the next window overwrites them.
	Samples *vec.Points
	// Start and End are in seconds, to the nearest frame.
	Start, End float64
	// Power is in proportion to the mean square of the sound.
	Power float64
	// Steady marks a fingerprint of one held sound, which says little of which recording it is.
	Steady bool
}

// Sampler takes one sound, and gives at least one window.
type Sampler struct {
	spectrogram spectrogram
	features    features
}

// features is what differs between profiles.
type features interface {
	add(power []float32)
	finish()
}

// Write takes the next samples of one channel, which must be finite.
func (s *Sampler) Write(samples []float32) { s.spectrogram.write(samples, s.features.add) }

// Close gives the last windows.
func (s *Sampler) Close() {
	s.spectrogram.flush(s.features.add)
	s.features.finish()
}

const (
	// group is how many outputs of the resampler, or bands, are made at once.
	group      = vec.Pad
	gridMiddle = 128
	// fullWeight is the weight of the loudest sample in a window.
	fullWeight = 1024
	// tiny keeps silence from dividing by zero. It is far below 24-bit dither.
	tiny = 1e-18
)

// wholeWeight is the weight for a share of the greatest. It is never 0.
func wholeWeight(share float64) float32 { return float32(1 + int(fullWeight*share)) }
