package spectral

import (
	"math"
	"sync/atomic"

	"github.com/semblance/semblance/core/internal/vec"
)

const (
	// The filter passes up to 0.8 of the lower Nyquist frequency, and is down by half
	// at cutoff. It spans at least filterSpan samples at the lower rate.
	cutoff     = 0.92
	filterSpan = 32
	// maxPhases places an output to within a thousandth of an input sample.
	maxPhases = 1024
)

// filterBank is a Blackman-windowed sinc at each phase between two input samples.
type filterBank struct {
	from, to, phases, taps int
	coefficients           []float32
}

// lastBank saves the work for a folder of short sounds at one rate.
var lastBank atomic.Pointer[filterBank]

func bankFor(from, to int) *filterBank {
	if b := lastBank.Load(); b != nil && b.from == from && b.to == to {
		return b
	}
	divisor := from
	for rest := to; rest > 0; {
		divisor, rest = rest, divisor%rest
	}
	stretch := max(1, float64(from)/float64(to))
	b := &filterBank{from: from, to: to, phases: min(to/divisor, maxPhases), taps: vec.Padded(int(filterSpan * stretch))}
	for phase := range b.phases {
		for tap := range b.taps {
			t := float64(tap-b.lead()) - float64(phase)/float64(b.phases)
			angle, c := 2*math.Pi*t/float64(b.taps), cutoff/stretch
			if t != 0 {
				c = math.Sin(math.Pi*c*t) / (math.Pi * t)
			}
			b.coefficients = append(b.coefficients, float32(c*(0.42+0.5*math.Cos(angle)+0.08*math.Cos(2*angle))))
		}
	}
	lastBank.Store(b)
	return b
}

// lead is how many taps come before the one at the output's own time.
func (b *filterBank) lead() int { return b.taps/2 - 1 }

// resampler changes the rate of a stream, with no delay. Equal rates are filtered
// too, so that a sound's spectrum ends alike whatever its rate.
type resampler struct {
	*filterBank
	pending []float32
	// fraction places the next output after the start of pending, in 1/to of a sample.
	fraction int
}

func newResampler(from, to int) resampler {
	b := bankFor(from, to)
	return resampler{filterBank: b, pending: make([]float32, b.lead())}
}

// appendTo takes in samples, and appends the outputs that they complete.
func (r *resampler) appendTo(dst, samples []float32) []float32 {
	r.pending = append(r.pending, samples...)
	at, whole, part := 0, r.from/r.to, r.from%r.to
	phasesEach := float64(r.phases) / float64(r.to)
	for at+r.taps <= len(r.pending) {
		phase := int(float64(r.fraction)*phasesEach + 1e-6)
		dst = append(dst, vec.Dot(r.coefficients[phase*r.taps:][:r.taps], r.pending[at:]))
		if at, r.fraction = at+whole, r.fraction+part; r.fraction >= r.to {
			at, r.fraction = at+1, r.fraction-r.to
		}
	}
	r.pending = dropFirst(r.pending, at)
	return dst
}

// flush appends the last outputs.
func (r *resampler) flush(dst []float32) []float32 {
	return r.appendTo(dst, make([]float32, r.taps/2))
}

func dropFirst[T any](s []T, n int) []T { return s[:copy(s, s[n:])] }
