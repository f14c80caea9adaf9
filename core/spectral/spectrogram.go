package spectral

import (
	"math"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/dsp/window"

	"github.com/semblance/semblance/core/internal/vec"
)

// spectrogram turns a stream into the power spectra of overlapping frames. Frame i ends
// at sample (i+1) × hop. The first and last hold little of the stream, so silence at
// either end adds only silent frames.
type spectrogram struct {
	resampler resampler
	hop       int
	fft       *fourier.FFT
	taper     []float64
	pending   []float32
	tapered   []float64
	bins      []complex128
	power     []float32
}

// newSpectrogram takes samples at the rate from, and frames them at the rate to.
func newSpectrogram(from, to, size, hop int) spectrogram {
	return spectrogram{
		resampler: newResampler(from, to), hop: hop, fft: fourier.NewFFT(size), taper: window.NewValues(window.Hann, size),
		pending: make([]float32, size-hop), tapered: make([]float64, size), bins: make([]complex128, size/2+1), power: make([]float32, size/2+vec.Pad),
	}
}

// write calls frame with each spectrum that the samples complete.
func (s *spectrogram) write(samples []float32, frame func(power []float32)) {
	s.pending = s.resampler.appendTo(s.pending, samples)
	s.drain(frame)
}

// flush calls frame with the last spectra, so that there is always one.
func (s *spectrogram) flush(frame func(power []float32)) {
	s.pending = append(s.resampler.flush(s.pending), make([]float32, len(s.taper))...)
	s.drain(frame)
}

func (s *spectrogram) drain(frame func(power []float32)) {
	at := 0
	for ; at+len(s.taper) <= len(s.pending); at += s.hop {
		for i, x := range s.pending[at:][:len(s.taper)] {
			s.tapered[i] = float64(x) * s.taper[i]
		}
		for i, c := range s.fft.Coefficients(s.bins, s.tapered) {
			s.power[i] = float32(real(c)*real(c) + imag(c)*imag(c))
		}
		frame(s.power)
	}
	s.pending = dropFirst(s.pending, at)
}

// band is a triangular filter over a spectrum's bins.
type band struct {
	first   int
	weights []float32
}

// newBands returns n bands. Band i rises from bin edge(i), peaks at edge(i+1), and
// falls to edge(i+2).
func newBands(n int, edge func(i float64) float64) []band {
	bands := make([]band, n)
	for i := range bands {
		low, peak, high := edge(float64(i)), edge(float64(i+1)), edge(float64(i+2))
		low, high = min(low, peak-1), max(high, peak+1) // no band falls between two bins
		b := &bands[i]
		b.first = int(math.Ceil(low))
		for bin := float64(b.first); bin < high; bin++ {
			b.weights = append(b.weights, float32(min((bin-low)/(peak-low), (high-bin)/(high-peak))))
		}
	}
	return bands
}

func (b band) of(spectrum []float32) (sum float32) {
	for i, x := range spectrum[b.first:][:len(b.weights)] {
		sum += x * b.weights[i]
	}
	return sum
}
