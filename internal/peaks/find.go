package peaks

import (
	"math"

	"github.com/tphakala/simd/f32"

	"github.com/semblance/semblance/internal/spectral"
	"github.com/semblance/semblance/internal/vec"
)

// The spectrogram has a frame of 128 ms at every 28 ms, and three bands to a semitone from 160 Hz to
// 3.4 kHz, which is what a telephone or a small loudspeaker passes.
const (
	sampleRate, frameSize, frameHop = 8000, 1024, 224
	frameSeconds                    = float64(frameHop) / sampleRate
	bandCount, bandsPerSemitone     = 160, 3
	lowestHz                        = 160
)

func newBands() spectral.Bands {
	octaves := func(band float64) float64 { return band / (12 * bandsPerSemitone) }
	edge := func(i float64) float64 { return lowestHz * math.Exp2(octaves(i-1)) * frameSize / sampleRate }
	// Higher bands are raised a little, since most sounds are weaker there.
	gain := func(i int) float32 { return float32(math.Exp2(octaves(float64(i)) / 2)) }
	return spectral.NewBands(bandCount, edge, gain)
}

// The filters that turn loudness into salience. Their reaches are in frames or in bands.
const (
	// A band counts in full for the least that it has over heldFrames, and by passingShare for the rest.
	// That favours notes over a voice, whose harmonics slide from band to band.
	heldFrames   = 3
	passingShare = 0.6
	smoothReach  = 2
	// Taking away echoShare of what was there echoLag before moves a peak towards its note's start.
	echoLag   = 3
	echoShare = 0.3
	// A band is measured against those contrastReach above and below it.
	contrastReach = 2
	// A peak is the most salient point within peakReach, in frames and in bands.
	peakReach = 2

	// A frame is searched once it has framesBefore and framesAfter around it.
	framesBefore = smoothReach + echoLag + peakReach
	framesAfter  = heldFrames - 1 + smoothReach + peakReach
	// The filters run over batchFrames at once, so that each is one long pass of a vector kernel.
	batchFrames = 96
	// edgeBands at each end of a frame have neighbours in another frame, so they hold no peak.
	edgeBands = contrastReach + peakReach
)

// What a peak needs, in units of salience. Loudness is the fourth root of power, so a tenth is −40 dB.
const (
	// faintest is that of a tone at about −95 dB of full scale. The dither of 16 bits is well below it.
	faintest = 0.3
	// maskedShare is against the frame's most salient band. An encoder leaves its noise below that.
	maskedShare = 0.05
	// flattest is how near its height a peak may still be both peakReach before and after.
	// The ripples of a steady tone are flatter.
	flattest = 0.98
)

// peak is a point of the spectrogram that stands out.
type peak struct {
	seconds float64
	// pitch is in semitones above lowestHz.
	pitch float32
	// strength is its salience or its steadiness.
	strength float32
	// rank is how many stronger peaks there are in each second around it.
	rank float32
}

// finder finds the peaks and the steady tones in a stream of frames. Its planes hold frames end to
// end, so that a step in time or in pitch is an offset.
type finder struct {
	// loudness has the frames that wait to be searched, and first is the number of the first of them.
	loudness []float32
	first    int
	// salience and nearby, which is the greatest salience around each point, are those of the batch.
	salience, nearby, scratch []float32
	taps                      [echoLag + 2*smoothReach + 1]float32

	// Each peak is ranked twice: by salience, and for a query by steadiness.
	salient, steady ranking
	tones           []tone
	lastTone        uint32
}

func newFinder() *finder {
	const plane = (framesBefore + batchFrames + framesAfter) * bandCount
	f := &finder{
		loudness: make([]float32, framesBefore*bandCount, plane),
		first:    -framesBefore,
		salience: make([]float32, plane),
		nearby:   make([]float32, plane),
		scratch:  make([]float32, plane),
		salient:  ranking{lowest: lowestSalientRank},
		steady:   ranking{lowest: lowestSteadyRank},
	}
	// One filter in time smooths with a triangle, and takes away the echo.
	for i := range 2*smoothReach + 1 {
		weight := float32(1 + min(i, 2*smoothReach-i))
		f.taps[i] -= float32(echoShare * weight)
		f.taps[i+echoLag] += weight
	}
	return f
}

// add takes the power in each band of the next frame.
func (f *finder) add(power []float32) {
	f.loudness = append(f.loudness, power...)
	spectral.FourthRoot(f.loudness[len(f.loudness)-bandCount:])
	if len(f.loudness) == len(f.salience) {
		f.search()
	}
}

// finish searches the last frames, as if silence followed them.
func (f *finder) finish() {
	silence := make([]float32, bandCount)
	for range framesAfter {
		f.add(silence)
	}
	if len(f.loudness) > (framesBefore+framesAfter)*bandCount {
		f.search()
	}
	f.salient.finish()
	f.steady.finish()
}

// search goes through the frames that have enough around them, and keeps the rest for the next batch.
func (f *finder) search() {
	f.measureSalience()
	f.measureNearby()
	searched := len(f.loudness)/bandCount - framesBefore - framesAfter
	for frame := framesBefore; frame < framesBefore+searched; frame++ {
		f.searchFrame(frame)
	}
	kept := copy(f.loudness, f.loudness[searched*bandCount:])
	f.loudness = f.loudness[:kept]
	f.first += searched
}

func (f *finder) measureSalience() {
	// The last frames have too few after them to say what is held.
	size := len(f.loudness) - (heldFrames-1)*bandCount
	held, rise, salience := f.scratch[:size], f.nearby[:size], f.salience[:size]

	vec.Map(vec.Min, held, f.loudness, f.loudness[bandCount:])
	for frame := 2; frame < heldFrames; frame++ {
		vec.Map(vec.Min, held, held, f.loudness[frame*bandCount:])
	}
	vec.AddScaled(held, f.loudness[bandCount:], passingShare)

	for at := 0; at+len(f.taps)*bandCount <= size; at += bandCount {
		vec.Combine(rise[at+(smoothReach+echoLag)*bandCount:][:bandCount], held[at:], f.taps[:], 0)
	}

	copy(salience, rise)
	vec.AddScaled(salience[contrastReach:], rise, -0.5)
	vec.AddScaled(salience[:size-contrastReach], rise[contrastReach:], -0.5)
	// Adding the magnitude doubles what is positive, and leaves the rest at zero.
	magnitude := held
	vec.Map(vec.Abs, magnitude, salience, salience)
	vec.Map(vec.Add, salience, salience, magnitude)
}

func (f *finder) measureNearby() {
	size := len(f.loudness) - (heldFrames-1)*bandCount
	inTime := f.scratch[:size]
	greatestOfFive(inTime, f.salience, bandCount)
	// That is for the five from each point on, and so is for the point peakReach later in time and in pitch.
	const toMiddle = peakReach*bandCount + peakReach
	greatestOfFive(f.nearby[toMiddle:size], inTime, 1)
}

// greatestOfFive sets each of dst, but for its last, to the greatest of the five of src that are steps from it on.
func greatestOfFive(dst, src []float32, step int) {
	length := len(dst) - step
	vec.Map(vec.Max, dst[:length], src, src[step:])
	for _, reach := range [...]int{1, 2} {
		length -= reach * step
		vec.Map(vec.Max, dst[:length], dst, dst[reach*step:])
	}
}

func (f *finder) searchFrame(frame int) {
	const width = bandCount - 2*edgeBands
	start := frame*bandCount + edgeBands
	salience, nearby := f.salience[start:][:width], f.nearby[start:][:width]
	greatest := f32.Max(salience)
	floor := max(faintest, maskedShare*greatest)
	for band, height := range salience {
		if height == nearby[band] && height > floor {
			f.addPeak(frame, edgeBands+band)
		}
	}
	if (f.first+frame)%toneFrames == 0 {
		f.addTone(f.secondsAt(float64(frame)), toneWord(salience, max(faintest, toneShare*greatest)))
	}
}

func (f *finder) addPeak(frame, band int) {
	at := frame*bandCount + band
	height := f.salience[at]
	before, after := f.salience[at-peakReach*bandCount], f.salience[at+peakReach*bandCount]
	if min(before, after) > flattest*height {
		return
	}
	later := vec.Summit(f.salience[at-bandCount], height, f.salience[at+bandCount])
	higher := vec.Summit(f.salience[at-1], height, f.salience[at+1])
	p := peak{
		seconds:  f.secondsAt(float64(frame) + float64(later)),
		pitch:    (float32(band) + higher) / bandsPerSemitone,
		strength: height,
	}
	f.salient.add(p)
	if p.seconds < longestQuerySeconds {
		p.strength = f.steadiness(at)
		f.steady.add(p)
	}
}

// steadiness is by how much a point's band stays above those beside it for a fifth of a second.
// A note's does, and a syllable's does not.
func (f *finder) steadiness(at int) float32 {
	const before, after, besideShare = 1, 5, 0.85
	least := float32(math.MaxFloat32)
	var beside float32
	for frame := -before; frame <= after; frame++ {
		i := at + frame*bandCount
		least = min(least, f.loudness[i])
		beside += f.loudness[i-contrastReach] + f.loudness[i+contrastReach]
	}
	return least - beside*(besideShare/(2*(before+1+after)))
}

// secondsAt is the time of the middle of the sound that a frame of the batch was measured from.
func (f *finder) secondsAt(frame float64) float64 {
	const halfFrame = frameSize / 2.0 / sampleRate
	return (float64(f.first)+frame+1+(heldFrames-1)/2.0)*frameSeconds - halfFrame
}
