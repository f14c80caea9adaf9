package copy1

import (
	"image/color"
	"math"
	"slices"

	"github.com/tphakala/simd/f32"

	"github.com/semblance/semblance/internal/feature"
	"github.com/semblance/semblance/internal/raster"
	"github.com/semblance/semblance/internal/spectral"
	"github.com/semblance/semblance/internal/vec"
)

const (
	sampleRate, frameSize, frameHop = 8000, 1024, 128
	semitones, lowestNoteHz         = 60, 98

	// A window has a sample for each slot of time: the time, and then the notes, with
	// the upper half subtracted from the lower.
	slots       = 16
	foldedNotes = semitones / 2
	noteDims    = 1 + foldedNotes

	// These count frames.
	noteWindow = 12 * slots
	// An onset is the rise over onsetLag. It gets a window if none within onsetReach is stronger.
	onsetLag, onsetReach = 5, 28
	// A sound of up to longestWhole is also described whole, over at least shortestWhole.
	shortestWhole, longestWhole = 2 * slots, 512

	// In grid steps: between slots, and from the middle to a sample's notes.
	slotSpacing, noteRadius = 17, 14
	// envelopeReach is how many notes each side make up the envelope under a note.
	envelopeReach = 3
	// usualShare is how much of the window's mean spectrum is taken from each slot, since
	// that is mostly the instrument and the room. The rest tells held notes apart.
	usualShare = 0.9
	// steadyShare is the length of the mean of a window's unit vectors above which it is steady.
	steadyShare = 0.8
)

// notes is a value for each semitone, padded with zeros.
type notes [4 * vec.Pad]float32

func (n *notes) sum() float32 { return f32.Sum(n[:]) }

type noteFrame struct {
	notes
	power, onset float32
}

// onsets centres a window on each strong onset. A copy has the same onsets wherever
// it was cut, so its windows line up with the original's, and time can be a dimension.
type onsets struct {
	emit   func(spectral.Window)
	bands  spectral.Bands
	frames []noteFrame
	// dropped counts the frames before the first kept, and waited those since a window.
	dropped, waited int
	samples         vec.Points
	rise            notes
}

// NewAudio returns a sampler of which recording a sound is, for samples at a rate.
func NewAudio(rate int, emit func(spectral.Window)) *spectral.Sampler {
	edge := func(i float64) float64 { return lowestNoteHz * math.Exp2((i-1)/12) * frameSize / sampleRate }
	return &spectral.Sampler{
		Spectrogram: spectral.NewSpectrogram(rate, sampleRate, frameSize, frameHop),
		Features:    &onsets{emit: emit, bands: spectral.NewBands(semitones, edge, func(int) float32 { return 1 })},
	}
}

func (o *onsets) Add(power []float32) {
	o.addFrame(power)
	start := len(o.frames) - noteWindow
	if start < 0 {
		return
	}
	o.waited++
	if o.waited == noteWindow || o.isStrongestOnset(start+noteWindow/2) {
		o.waited = 0
		w := o.describe(float64(start), noteWindow)
		w.Start, w.End = o.seconds(start), o.seconds(len(o.frames))
		o.emit(w)
	}
}

func (o *onsets) addFrame(power []float32) {
	if len(o.frames) == longestWhole {
		o.frames = slices.Delete(o.frames, 0, longestWhole-noteWindow)
		o.dropped += longestWhole - noteWindow
	}
	o.frames = append(o.frames, noteFrame{})
	f := &o.frames[len(o.frames)-1]
	f.power = o.bands.Sum(f.notes[:], power)
	spectral.FourthRoot(f.notes[:])
	if len(o.frames) > onsetLag {
		before := o.frames[len(o.frames)-1-onsetLag].notes[:]
		vec.Map(vec.Max, o.rise[:], f.notes[:], before)
		vec.Map(vec.Sub, o.rise[:], o.rise[:], before)
		f.onset = f32.SumOfSquares(o.rise[:])
	}
}

func (o *onsets) seconds(frame int) float64 { return float64(o.dropped+frame) * frameHop / sampleRate }

func (o *onsets) isStrongestOnset(at int) bool {
	for i := 1; i <= onsetReach; i++ {
		if o.frames[at-i].onset >= o.frames[at].onset || o.frames[at+i].onset > o.frames[at].onset {
			return false
		}
	}
	return true
}

// Finish describes a short sound whole, since it may have no room for a window. The
// slots are spread by the mean and deviation of its loudness in time, which silence at
// either end does not move.
func (o *onsets) Finish() {
	if o.dropped > 0 {
		return
	}
	mass, moment, squareMoment := spectral.Tiny, 0.0, 0.0
	for i := range o.frames {
		loudness := math.Sqrt(float64(o.frames[i].power))
		t := float64(i) + 0.5
		mass += loudness
		moment += loudness * t
		squareMoment += loudness * t * t
	}
	mean := moment / mass
	variance := max(0, squareMoment/mass-mean*mean)
	length := max(shortestWhole, math.Sqrt(12*variance)) // of an even sound with that variance
	w := o.describe(mean-length/2, length)
	w.End = o.seconds(len(o.frames))
	w.Steady = false
	o.emit(w)
}

// gather averages frames into overlapping slots, and also returns their mean power.
func (o *onsets) gather(start, length float64) (bySlot [slots]notes, power float64) {
	width := length / slots
	for s := range bySlot {
		centre := start + (float64(s)+0.5)*width - 0.5
		first := max(0, int(math.Ceil(max(start, centre-width))))
		for i := first; i < len(o.frames) && float64(i) < centre+width; i++ {
			share := (1 - math.Abs(float64(i)-centre)/width) / width
			vec.AddScaled(bySlot[s][:], o.frames[i].notes[:], float32(share))
			power += share * float64(o.frames[i].power) / slots
		}
	}
	return bySlot, power
}

func (o *onsets) describe(start, length float64) spectral.Window {
	bySlot, power := o.gather(start, length)
	var usual notes
	for s := range bySlot {
		vec.AddScaled(usual[:], bySlot[s][:], 1)
	}
	out := &o.samples
	out.Reset(slots, noteDims)
	var sizes [slots]float64
	var meanDirection [foldedNotes]float32
	for s := range bySlot {
		slot := &bySlot[s]
		vec.AddScaled(slot[:], usual[:], -usualShare*slot.sum()/(usual.sum()+spectral.Tiny))
		direction := slot.fold()
		sizes[s] = norm(direction[:])
		vec.Affine(direction[:], direction[:], float32(1/(sizes[s]+spectral.Tiny)), 0)
		vec.AddScaled(meanDirection[:], direction[:], 1.0/slots)
		out.Row(0)[s] = float32(s * slotSpacing)
		for d, x := range direction {
			out.Row(1 + d)[s] = spectral.GridMiddle + x*noteRadius
		}
	}
	largest := max(slices.Max(sizes[:]), spectral.Tiny)
	for s, size := range sizes {
		out.Weights[s] = spectral.WholeWeight(math.Sqrt(size / largest))
	}
	return spectral.Window{Samples: out, Power: power, Steady: norm(meanDirection[:]) > steadyShare}
}

// fold takes the envelope from each note, and subtracts the upper half from the lower.
func (n *notes) fold() (folded [foldedNotes]float32) {
	for note, x := range n[:semitones] {
		around := n[max(0, note-envelopeReach):min(semitones, note+envelopeReach+1)]
		var envelope float32
		for _, y := range around {
			envelope += y
		}
		folded[note%foldedNotes] += (x - envelope/float32(len(around))) * foldSign(note)
	}
	return folded
}

// foldSign is 1 for the lower notes and −1 for the upper.
func foldSign(note int) float32 { return float32(1 - 2*(note/foldedNotes)) }

func norm(v []float32) float64 {
	var sum float64
	for _, x := range v {
		sum += float64(x) * float64(x)
	}
	return math.Sqrt(sum)
}

// noteStrength is how far a note stands out in a point, in grid steps.
func noteStrength(point []float32, note int) float32 {
	return (point[1+note%foldedNotes] - spectral.GridMiddle) * foldSign(note)
}

// PlaceNotes puts time from left to right, and the note that stands out most from
// bottom to top. The hue is that note's place in its octave.
func PlaceNotes(point []float32) feature.Place {
	strongest := 0
	for note := range semitones {
		if noteStrength(point, note) > noteStrength(point, strongest) {
			strongest = note
		}
	}
	channel := func(thirds float64) uint8 {
		return uint8(140 + 100*math.Cos(2*math.Pi*(float64(strongest)/12-thirds/3)))
	}
	return feature.Place{
		X:      raster.Unit((float64(point[0])/slotSpacing + 0.5) / slots),
		Y:      1 - (float64(strongest)+0.5)/semitones,
		Colour: color.NRGBA{channel(0), channel(1), channel(2), 255},
	}
}

// RevealNotes gives the notes that stand out at a share t of the way through a window. Pitch
// rises with the index, and loudness is mostly from 0 to 1.
func RevealNotes(points [][]float32, t float64) []float64 {
	const strongNote = noteRadius / 2
	slot := min(math.Floor(t*slots), slots-1)
	spectrum := make([]float64, semitones)
	for _, point := range points {
		if math.Round(float64(point[0])/slotSpacing) != slot {
			continue
		}
		for note := range spectrum {
			spectrum[note] = float64(noteStrength(point, note)) / strongNote
		}
	}
	return spectrum
}
