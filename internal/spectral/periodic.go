package spectral

import (
	"math"
	"slices"

	"github.com/semblance/semblance/internal/vec"
)

const (
	// The filter is a Hann-windowed sinc of quickSpan samples at the lower rate. It passes up to 0.8 of that
	// rate's Nyquist frequency, and folds a little back into the rest.
	quickSpan = 14
	// periodsAtOnce is enough to fill four vectors.
	periodsAtOnce = 64
	// A period has from shortestPeriod to longestPeriod outputs. Every usual rate has such a one.
	shortestPeriod, longestPeriod = 40, 640
)

// periodicResampler is more than twice as quick as [resampler], for rates in a simple ratio. Their outputs
// fall on the same places between inputs in every period: 441 inputs give 80 outputs, from 44.1 to 8 kHz.
// So it lays periods side by side, and one filter makes an output of each, with no tap wasted on a zero.
type periodicResampler struct {
	inputs, outputs int // of one period
	// filters has taps for each output of a period. Output i begins at the input i × inputs / outputs.
	filters []float32
	taps    int
	pending []float32
	// rows[i × periodsAtOnce + p] is input i of period p.
	rows []float32
}

// newPeriodicResampler returns false if the rates are in no simple ratio.
func newPeriodicResampler(from, to int) (*periodicResampler, bool) {
	divisor := greatestCommonDivisor(from, to)
	repeats := (shortestPeriod*divisor + to - 1) / to
	r := &periodicResampler{inputs: repeats * from / divisor, outputs: repeats * to / divisor}
	if r.outputs > longestPeriod {
		return nil, false
	}
	stretch := max(1, float64(from)/float64(to))
	r.taps = 2 * int(math.Ceil(quickSpan*stretch/2))
	for output := range r.outputs {
		place := float64(r.lead()) + float64(output*r.inputs%r.outputs)/float64(r.outputs)
		for tap := range r.taps {
			r.filters = append(r.filters, float32(hannSinc((float64(tap)-place)/stretch)/stretch))
		}
	}
	r.pending = make([]float32, r.lead())
	r.rows = make([]float32, (r.inputs+r.taps)*periodsAtOnce)
	return r, true
}

// hannSinc is the filter, at a time in samples of the lower rate.
func hannSinc(t float64) float64 {
	switch {
	case t == 0:
		return 1
	case math.Abs(t) >= quickSpan/2:
		return 0
	}
	return math.Sin(math.Pi*t) / (math.Pi * t) * (1 + math.Cos(2*math.Pi*t/quickSpan)) / 2
}

// lead is how many taps come before the one at the output's own time.
func (r *periodicResampler) lead() int { return r.taps/2 - 1 }

// batch is how many inputs are read at once.
func (r *periodicResampler) batch() int { return periodsAtOnce*r.inputs + r.taps }

func (r *periodicResampler) appendTo(dst, samples []float32) []float32 {
	r.pending = append(r.pending, samples...)
	at := 0
	for ; at+r.batch() <= len(r.pending); at += periodsAtOnce * r.inputs {
		size := periodsAtOnce * r.outputs
		dst = slices.Grow(dst, size)[:len(dst)+size]
		r.laySideBySide(r.pending[at:])
		r.filter(dst[len(dst)-size:])
	}
	if at > 0 {
		r.pending = dropFirst(r.pending, at)
	}
	return dst
}

func (r *periodicResampler) laySideBySide(samples []float32) {
	length := r.inputs + r.taps
	period := func(p int) []float32 { return samples[p*r.inputs:][:length] }
	for p := 0; p < periodsAtOnce; p += 4 {
		a, b, c, d := period(p), period(p+1), period(p+2), period(p+3)
		for i := range length {
			four := (*[4]float32)(r.rows[i*periodsAtOnce+p:])
			four[0], four[1], four[2], four[3] = a[i], b[i], c[i], d[i]
		}
	}
}

func (r *periodicResampler) filter(dst []float32) {
	var ofEachPeriod [periodsAtOnce]float32
	for output := range r.outputs {
		rows := r.rows[output*r.inputs/r.outputs*periodsAtOnce:]
		vec.Combine(ofEachPeriod[:], rows, r.filters[output*r.taps:][:r.taps], 0)
		for p, sample := range &ofEachPeriod {
			dst[p*r.outputs+output] = sample
		}
	}
}

func (r *periodicResampler) flush(dst []float32) []float32 {
	left := ((len(r.pending)-r.lead())*r.outputs + r.inputs - 1) / r.inputs
	return r.appendTo(dst, make([]float32, r.batch()))[:len(dst)+left]
}
