package spectral

import (
	"math"

	"github.com/tphakala/simd/f32"
)

// Spectrogram turns a stream into the power spectra of overlapping frames. Frame i ends
// at sample (i+1) × hop. The first and last hold little of the stream, so silence at
// either end adds only silent frames.
type Spectrogram struct {
	resampler             rateChanger
	hop                   int
	fft                   *f32.STFTPlan
	taper, pending, power []float32
}

// rateChanger changes the rate of a stream, with no delay.
type rateChanger interface {
	// appendTo takes in samples, and appends the outputs that are ready.
	appendTo(dst, samples []float32) []float32
	// flush appends the last outputs, which are those before the stream's end.
	flush(dst []float32) []float32
}

// NewSpectrogram takes samples at the rate from, and frames them at the rate to.
func NewSpectrogram(from, to, size, hop int) Spectrogram {
	return newSpectrogram(new(newResampler(from, to)), size, hop)
}

// NewQuickSpectrogram is [NewSpectrogram] for a caller that needs little of the top fifth of the spectrum.
func NewQuickSpectrogram(from, to, size, hop int) Spectrogram {
	if periodic, ok := newPeriodicResampler(from, to); ok {
		return newSpectrogram(periodic, size, hop)
	}
	return NewSpectrogram(from, to, size, hop)
}

func newSpectrogram(resampler rateChanger, size, hop int) Spectrogram {
	fft, _ := f32.NewSTFTPlan(size) // every size is a power of two
	hann := make([]float32, size)
	for i := range hann {
		hann[i] = float32(1-math.Cos(2*math.Pi*float64(i)/float64(size-1))) / 2
	}
	return Spectrogram{
		resampler: resampler, hop: hop, fft: fft,
		taper: hann, pending: make([]float32, size-hop), power: make([]float32, fft.NumBins()),
	}
}

// Write calls frame with each spectrum that the samples complete.
func (s *Spectrogram) Write(samples []float32, frame func(power []float32)) {
	s.pending = s.resampler.appendTo(s.pending, samples)
	s.drain(frame)
}

// Flush calls frame with the last spectra, so that there is always one.
func (s *Spectrogram) Flush(frame func(power []float32)) {
	s.pending = append(s.resampler.flush(s.pending), make([]float32, len(s.taper))...)
	s.drain(frame)
}

func (s *Spectrogram) drain(frame func(power []float32)) {
	at := 0
	for ; at+len(s.taper) <= len(s.pending); at += s.hop {
		s.fft.STFTPowerInto(s.power, s.pending[at:][:len(s.taper)], s.taper, s.hop, f32.NoPad)
		frame(s.power)
	}
	s.pending = dropFirst(s.pending, at)
}
