package spectral

import (
	"math"

	"github.com/tphakala/simd/f32"

	"github.com/semblance/semblance/internal/vec"
)

const (
	timbreRate, timbreSize, timbreHop = 16000, 512, 160
	// A window's length, the step to the next, and the shortest tail that earns one, in frames.
	timbreWindow, timbreStep, timbreTail = 600, 300, 50

	// The bands stop where a telephone does, so that the sample rate hardly matters. Only
	// the treble, between two bins, looks higher.
	melCount             = 40
	lowestHz, highestHz  = 40, 3700
	trebleFrom, trebleTo = 128, 224
	partialBins          = 7 * vec.Pad
	longestLag           = 15
)

// steadyLags are how many frames apart two spectra are compared. Even the nearer hardly overlap.
var steadyLags = [steadies]int{3, longestLag}

// peakEdges are the bins between which peakiness is measured.
var peakEdges = [peakRanges + 1]int{3, 20, 50, partialBins}

// timbreFrame is what is kept of one spectrum.
type timbreFrame struct {
	bands         [3 * group]float32 // melCount, padded
	peakiness     [peakRanges]float32
	steadiness    [steadies]float32
	power, treble float32
}

// timbre gives windows at a regular step, with a sample for each frame.
type timbre struct {
	describer
	emit   func(Window)
	bands  Bands
	frames []timbreFrame
	// seen counts frames, and covered is the end of the last window.
	seen, covered int
	// partials holds the latest spectra with their envelopes taken away, at unit length.
	partials [longestLag + 1][partialBins]float32
}

// NewTimbre returns a sampler of what a sound is like, for samples at a rate.
func NewTimbre(rate int, emit func(Window)) *Sampler {
	features := &timbre{describer: newDescriber(), emit: emit, bands: NewBands(melCount, melEdge, emphasis)}
	return &Sampler{NewSpectrogram(rate, timbreRate, timbreSize, timbreHop), features}
}

// melEdge is the bin at which band i begins.
func melEdge(i float64) float64 {
	const knee = 700.0 // of the mel scale, in hertz
	hertz := (knee+lowestHz)*math.Pow((knee+highestHz)/(knee+lowestHz), i/(melCount+1)) - knee
	return hertz * timbreSize / timbreRate
}

// emphasis raises higher bands, so that rumble does not set the level.
func emphasis(band int) float32 { return float32(float64(band+1) * math.Sqrt(float64(band+1))) }

func (t *timbre) Add(power []float32) {
	if len(t.frames) == 2*timbreWindow {
		t.frames = dropFirst(t.frames, timbreWindow)
	}
	t.frames = append(t.frames, timbreFrame{})
	f := &t.frames[len(t.frames)-1]
	f.power = t.bands.Sum(f.bands[:], power)
	f.treble = f32.Sum(power[trebleFrom:trebleTo]) * emphasis(melCount-1)
	t.measurePartials(f, power[:partialBins+vec.Pad])
	t.seen++
	if t.seen >= timbreWindow && (t.seen-timbreWindow)%timbreStep == 0 {
		t.emitLatest()
	}
}

// measurePartials says how far peaks stand out of a spectrum, and how well they stay
// in place. It overwrites the spectrum.
func (t *timbre) measurePartials(f *timbreFrame, spectrum []float32) {
	FourthRoot(spectrum)
	now := t.partialsAgo(0)
	for i := peakEdges[0]; i < partialBins; i++ {
		now[i] = spectrum[i] - (spectrum[i-2]+spectrum[i+2])/2
	}
	var squaredLength float32
	for r := range f.peakiness {
		from, to := peakEdges[r], peakEdges[r+1]
		peaks, total := f32.SumOfSquares(now[from:to]), f32.SumOfSquares(spectrum[from:to])
		f.peakiness[r] = float32(math.Sqrt(float64(peaks / (total + Tiny))))
		squaredLength += peaks
	}
	vec.Affine(now, now, float32(1/(math.Sqrt(float64(squaredLength))+Tiny)), 0)
	for i, lag := range steadyLags {
		f.steadiness[i] = f32.DotProduct(now, t.partialsAgo(lag))
	}
}

func (t *timbre) partialsAgo(frames int) []float32 {
	return t.partials[(t.seen+len(t.partials)-frames)%len(t.partials)][:]
}

func (t *timbre) Finish() {
	if t.covered == 0 || t.seen-t.covered >= timbreTail {
		t.emitLatest()
	}
}

func (t *timbre) emitLatest() {
	frames := t.frames[max(0, len(t.frames)-timbreWindow):]
	w := t.describe(frames)
	w.Start, w.End = float64(t.seen-len(frames))*timbreHop/timbreRate, float64(t.seen)*timbreHop/timbreRate
	t.covered = t.seen
	t.emit(w)
}
