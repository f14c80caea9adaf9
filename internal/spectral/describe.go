package spectral

import (
	"math"

	"github.com/tphakala/simd/f32"

	"github.com/semblance/semblance/internal/vec"
)

// How many dimensions each kind of measure has.
const (
	cepstra    = 16
	slopes     = 5
	peakRanges = 3
	flutters   = 4
	changes    = 3
	steadies   = 2
)

// The dimensions of a timbre sample. The slopes are those of the first dimensions.
const (
	dimLevel      = 0
	dimCepstra    = dimLevel + 1
	dimSlopes     = dimCepstra + cepstra
	dimPeakiness  = dimSlopes + slopes
	dimFlutter    = dimPeakiness + peakRanges
	dimChange     = dimFlutter + flutters
	dimTime       = dimChange + changes
	dimSteadiness = dimTime + 1
	dimLength     = dimSteadiness + steadies
	dimAttack     = dimLength + 1
	dimSurround   = dimAttack + 1
	dimFlux       = dimSurround + 1
	dimTreble     = dimFlux + 1
	dimSpread     = dimTreble + 1
	timbreDims    = dimSpread + 1
)

// placing is a measure's typical value, which goes to the middle of the grid, and the
// grid steps for each unit from it. docs/features.md says how they were chosen.
type placing struct{ typical, steps float32 }

var placings = [timbreDims]placing{
	dimLevel:   {-3, 3.7},
	dimCepstra: {0, 18}, {0, 16}, {0, 21}, {0, 20}, {0, 14}, {0, 16}, {0, 16}, {0, 16},
	{0, 16}, {0, 16}, {0, 14}, {0, 14}, {0, 14}, {0, 14}, {0, 14}, {0, 14},
	dimSlopes: {0, 2}, {0, 22}, {0, 22}, {0, 22}, {0, 22},
	dimPeakiness: {0.5, 25}, {0.4, 33}, {0.4, 47},
	dimFlutter: {0.4, 85}, {0.6, 43}, {0.9, 20}, {0.8, 20},
	dimChange: {1.4, 50}, {1.6, 24}, {1.7, 16},
	dimTime:       {0, 57},
	dimSteadiness: {0.3, 52}, {0.1, 60},
	dimLength:   {3, 7},
	dimAttack:   {0.5, 10},
	dimSurround: {-4, 5.4},
	dimFlux:     {38, 0.47},
	dimTreble:   {0.3, 17},
	dimSpread:   {1.3, 30},
}

const (
	// floor is the power, against the window's loudest frame, that counts as silence (−43 dB).
	floor = 5e-5
	// loudnessPower turns a frame's power into its weight, much as it does into loudness.
	loudnessPower = 0.3
	// eventFrames is the length of a word or a bark. The order of frames counts for less
	// in a sound with more than that many loud ones.
	eventFrames = 60
)

// describer turns the frames of a window into samples. Every measure is taken against
// the loudest frame, so the level of the sound does not matter.
type describer struct {
	cosines                [cepstra][melCount]float32
	samples, logs, scratch vec.Points
	sums                   []float64
}

func newDescriber() (d describer) {
	for c := range d.cosines {
		for b := range melCount {
			d.cosines[c][b] = float32(cosine(c, b) * math.Sqrt(float64(c+1)) / melCount)
		}
	}
	return d
}

// cosine is the part of a band in a cepstral coefficient.
func cosine(cepstrum, band int) float64 {
	return math.Cos(math.Pi * float64(cepstrum+1) * (float64(band) + 0.5) / melCount)
}

func (d *describer) row(dim int) []float32 { return d.samples.Row(dim)[:d.samples.N] }

// scratchRow is like row, for values on their way to one.
func (d *describer) scratchRow(i int) []float32 { return d.scratch.Row(i)[:d.samples.N] }

func (d *describer) describe(frames []timbreFrame) Window {
	d.samples.Reset(len(frames), timbreDims)
	d.logs.Reset(len(frames), melCount)
	d.scratch.Reset(len(frames), 3)
	peak, total := Tiny, 0.0
	for i := range frames {
		power := float64(frames[i].power)
		peak = max(peak, power)
		total += power
	}
	d.spectra(frames, peak)
	d.levelMovement()
	d.spectralMovement()
	d.order()
	vec.Affine(d.row(dimLength), d.row(dimLength), 0, float32(math.Log1p(total/peak)))
	for dim, p := range placings {
		vec.Affine(d.row(dim), d.row(dim), p.steps, GridMiddle-p.typical*p.steps)
	}
	return Window{Samples: &d.samples, Power: total / float64(len(frames))}
}

// spectra sets the weights, and the measures of each frame's own spectrum.
func (d *describer) spectra(frames []timbreFrame, peak float64) {
	for i := range frames {
		f := &frames[i]
		for b, power := range f.bands[:melCount] {
			d.logs.Coords[b*d.logs.Stride+i] = power
		}
		share := float64(f.power) / peak
		level := math.Log(share + floor)
		audible := share / (share + floor)
		d.row(dimLevel)[i] = float32(level)
		d.samples.Weights[i] = WholeWeight(audible * math.Exp(loudnessPower*level))
		for r, x := range f.peakiness {
			d.row(dimPeakiness + r)[i] = x * float32(audible)
		}
		for lag, x := range f.steadiness {
			d.row(dimSteadiness + lag)[i] = x * float32(audible)
		}
		trebleShare := float64(f.treble) / (float64(f.treble+f.power) + floor*peak)
		d.row(dimTreble)[i] = float32(math.Sqrt(math.Sqrt(trebleShare)))
	}
	vec.Affine(d.logs.Coords, d.logs.Coords, float32(1/peak), floor/melCount)
	f32.Log(d.logs.Coords, d.logs.Coords)
	for c := range cepstra {
		vec.Combine(d.samples.Row(dimCepstra+c), d.logs.Coords, d.cosines[c][:], 0)
	}
	for dim := range slopes {
		slope(d.row(dimSlopes+dim), d.row(dim), 5)
	}
	for r := range peakRanges {
		d.smooth(d.row(dimPeakiness+r), d.row(dimPeakiness+r), 6)
	}
	for lag, reach := range [steadies]int{6, 12} {
		d.smooth(d.row(dimSteadiness+lag), d.row(dimSteadiness+lag), reach)
	}
}

// levelMovement measures how the level swings at several speeds, and whether it rises
// faster than it falls.
func (d *describer) levelMovement() {
	fine, coarse, swing := d.scratchRow(0), d.scratchRow(1), d.scratchRow(2)
	copy(fine, d.row(dimLevel))
	// Each call smooths the level further, and measures what that took away.
	swingWithin := func(dim, reach int) {
		d.smooth(coarse, fine, reach)
		vec.Map(vec.Sub, swing, fine, coarse)
		vec.Map(vec.Abs, swing, swing, swing)
		d.smoothRoot(d.row(dim), swing, max(25, 2*reach))
		fine, coarse = coarse, fine
	}
	for i, reach := range [flutters]int{1, 4, 16, 64} {
		swingWithin(dimFlutter+i, reach)
	}
	d.smooth(fine, d.row(dimLevel), 2)
	swingWithin(dimSpread, timbreWindow)

	rise := fine
	slope(rise, d.row(dimLevel), 1)
	vec.Map(vec.Abs, swing, rise, rise)
	vec.Map(vec.Mul, swing, swing, rise) // the square of the rise, with its sign
	d.smoothRoot(d.row(dimAttack), swing, 50)
	d.smooth(d.row(dimSurround), d.row(dimLevel), 50)
}

// spectralMovement measures how fast the envelope changes, and then the bands.
func (d *describer) spectralMovement() {
	smoothed, step := d.scratchRow(0), d.scratchRow(1)
	addSteps := func(dim int, src []float32, reach int) {
		slope(step, src, reach)
		vec.Map(vec.Abs, step, step, step)
		vec.AddScaled(d.row(dim), step, 1)
	}
	for i, reach := range [changes]int{1, 4, 16} {
		for c := range cepstra / 2 {
			d.smooth(smoothed, d.row(dimCepstra+c), reach/2)
			addSteps(dimChange+i, smoothed, reach)
		}
		d.smoothRoot(d.row(dimChange+i), d.row(dimChange+i), 25)
	}
	for b := range melCount {
		addSteps(dimFlux, d.logs.Row(b)[:d.logs.N], 1)
	}
	d.smooth(d.row(dimFlux), d.row(dimFlux), 12)
}

// order places each frame by the share of the weight before it, so that silence at
// either end changes nothing.
func (d *describer) order() {
	weights := d.samples.Weights[:d.samples.N]
	var total, before float32
	for _, w := range weights {
		total += w
	}
	for i, w := range weights {
		d.row(dimTime)[i] = ((before+w/2)/total - 0.5) * min(1, eventFrames*fullWeight/total)
		before += w
	}
}
