// Package spectral turns a stream of sound into spectra, cuts those into windows, and samples
// feature vectors from each. It resamples first, so every host gets the same vectors to within
// rounding, and it keeps only the last few seconds. docs/features.md gives the meaning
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
	// Steady marks one held sound, where that says little of which recording it is.
	Steady bool
}

// Sampler takes one sound, and gives at least one window.
type Sampler struct {
	Spectrogram Spectrogram
	Features    Features
}

// Features makes windows from spectra. It is what differs between profiles.
type Features interface {
	// Add takes the next power spectrum, which it may overwrite.
	Add(power []float32)
	// Finish follows the last.
	Finish()
}

// Write takes the next samples of one channel, which must be finite.
func (s *Sampler) Write(samples []float32) { s.Spectrogram.Write(samples, s.Features.Add) }

// Close gives the last windows.
func (s *Sampler) Close() {
	s.Spectrogram.Flush(s.Features.Add)
	s.Features.Finish()
}

const (
	// GridMiddle is the coordinate of a measure that has its typical value.
	GridMiddle = 128
	// Tiny keeps silence from dividing by zero. It is far below 24-bit dither.
	Tiny = 1e-18
	// group is how many outputs of the resampler, or bands, are made at once.
	group = vec.Pad
	// fullWeight is the weight of the loudest sample in a window.
	fullWeight = 1024
)

// WholeWeight is the weight for a share of the greatest. It is never 0.
func WholeWeight(share float64) float32 { return float32(1 + int(fullWeight*share)) }

// FourthRoot turns powers into something like loudness, in place.
func FourthRoot(powers []float32) {
	vec.Map(vec.Sqrt, powers, powers, powers)
	vec.Map(vec.Sqrt, powers, powers, powers)
}

// dropFirst keeps s's memory. Unlike slices.Delete, it spends no time on clearing the rest.
func dropFirst[T any](s []T, n int) []T { return s[:copy(s, s[n:])] }
