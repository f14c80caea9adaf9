package spectral

import (
	"math"
	"slices"
	"sync/atomic"

	"github.com/semblance/semblance/internal/vec"
)

const (
	// The filter passes up to 0.8 of the lower Nyquist frequency, and is down by half
	// at cutoff. It spans at least filterSpan samples at the lower rate.
	cutoff     = 0.92
	filterSpan = 32
	// maxPhases places an output to within a thousandth of a sample at the lower rate.
	maxPhases = 1024
)

// filterBank is a Blackman-windowed sinc for each output of a group, at each phase between
// two input samples at which a group can begin.
type filterBank struct {
	from, to int
	// An output reads taps inputs, and a group reads span.
	taps, span int
	phases     [][]float32
}

// lastBank saves the work for a folder of short sounds at one rate.
var lastBank atomic.Pointer[filterBank]

func bankFor(from, to int) *filterBank {
	if b := lastBank.Load(); b != nil && b.from == from && b.to == to {
		return b
	}
	b := newFilterBank(from, to)
	lastBank.Store(b)
	return b
}

func newFilterBank(from, to int) *filterBank {
	step := float64(from) / float64(to) // in inputs, from one output to the next
	stretch := max(1, step)
	b := &filterBank{from: from, to: to, taps: vec.Padded(int(filterSpan * stretch))}
	b.span = b.taps + (group-1)*from/to + 1

	exactPhases := to / greatestCommonDivisor(group*from, to)
	b.phases = make([][]float32, min(exactPhases, int(maxPhases/stretch)+1))
	for phase := range b.phases {
		filters := make([]float32, b.span*group)
		for output := range group {
			place := float64(phase)/float64(len(b.phases)) + float64(output)*step
			first := min(int(place+1e-9), b.span-b.taps)
			for tap := first; tap < first+b.taps; tap++ {
				filters[tap*group+output] = windowedSinc(float64(tap-b.lead())-place, cutoff/stretch, b.taps)
			}
		}
		b.phases[phase] = filters
	}
	return b
}

func greatestCommonDivisor(a, b int) int {
	for b > 0 {
		a, b = b, a%b
	}
	return a
}

func windowedSinc(t, bandwidth float64, taps int) float32 {
	cos := math.Cos(2 * math.Pi * t / float64(taps))
	sinc := bandwidth
	if t != 0 {
		sinc = math.Sin(math.Pi*bandwidth*t) / (math.Pi * t)
	}
	return float32(sinc * (0.34 + 0.5*cos + 0.16*cos*cos))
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

// appendTo takes in samples, and appends the groups of outputs that they complete.
func (r *resampler) appendTo(dst, samples []float32) []float32 {
	r.pending = append(r.pending, samples...)
	// A group moves on by a whole number of inputs and a fraction of one.
	wholeStep, fractionStep := group*r.from/r.to, group*r.from%r.to
	at := 0
	for at+r.span <= len(r.pending) {
		dst = slices.Grow(dst, group)[:len(dst)+group]
		outputs := (*[group]float32)(dst[len(dst)-group:])
		vec.Filters(outputs, r.phases[r.fraction*len(r.phases)/r.to], r.pending[at:])
		at += wholeStep
		r.fraction += fractionStep
		if r.fraction >= r.to {
			at++
			r.fraction -= r.to
		}
	}
	r.pending = dropFirst(r.pending, at)
	return dst
}

// flush appends the last outputs, which are those before the stream's end.
func (r *resampler) flush(dst []float32) []float32 {
	left := ((len(r.pending)-r.lead())*r.to - r.fraction + r.from - 1) / r.from
	return r.appendTo(dst, make([]float32, r.span))[:len(dst)+left]
}
