package spectral

import (
	"math"

	"github.com/tphakala/simd/f32"

	"github.com/semblance/semblance/internal/vec"
)

const (
	printRate, printSize, printHop = 8000, 1024, 128
	semitones, lowestNoteHz        = 60, 98

	// A window has a sample for each slot of time: the time, and then the notes, with
	// the upper half subtracted from the lower.
	slots     = 16
	folds     = semitones / 2
	printDims = 1 + folds

	// These count frames.
	printWindow = 12 * slots
	// An onset is the rise over onsetLag. It gets a window if none within onsetReach is stronger.
	onsetLag, onsetReach = 5, 28
	// A sound of up to longestWhole is also described whole, over at least shortestWhole.
	shortestWhole, longestWhole = 2 * slots, 512

	// In grid steps: between slots, and from the middle to a sample's notes.
	slotSpacing, printRadius = 17, 14
	// envelopeReach is how many notes each side make up the envelope under a note.
	envelopeReach = 3
	// usualShare is how much of the window's mean spectrum is taken from each slot, since
	// that is mostly the instrument and the room. The rest tells held notes apart.
	usualShare = 0.9
	// steadyShare is the length of the mean of a window's unit vectors above which it is steady.
	steadyShare = 0.8
)

// notes is a value for each semitone, padded with zeros.
type notes [4 * group]float32

func (n *notes) sum() float32 { return f32.Sum(n[:]) }

type printFrame struct {
	notes
	power, onset float32
}

// fingerprint centres a window on each strong onset. A copy has the same onsets wherever
// it was cut, so its windows line up with the original's, and time can be a dimension.
type fingerprint struct {
	emit   func(Window)
	bands  bands
	frames []printFrame
	// dropped counts the frames before the first kept, and waited those since a window.
	dropped, waited int
	samples         vec.Points
	rise            notes
}

// NewFingerprint returns a sampler of which recording a sound is, for samples at a rate.
func NewFingerprint(rate int, emit func(Window)) *Sampler {
	edge := func(i float64) float64 { return lowestNoteHz * math.Exp2((i-1)/12) * printSize / printRate }
	bands := newBands(semitones, edge, func(int) float32 { return 1 })
	return &Sampler{newSpectrogram(rate, printRate, printSize, printHop), &fingerprint{emit: emit, bands: bands}}
}

func (p *fingerprint) add(power []float32) {
	if len(p.frames) == longestWhole {
		p.frames, p.dropped = dropFirst(p.frames, longestWhole-printWindow), p.dropped+longestWhole-printWindow
	}
	p.frames = append(p.frames, printFrame{})
	f := &p.frames[len(p.frames)-1]
	f.power = p.bands.sum(f.notes[:], power)
	vec.Map(vec.Sqrt, f.notes[:], f.notes[:], f.notes[:])
	vec.Map(vec.Sqrt, f.notes[:], f.notes[:], f.notes[:])
	if len(p.frames) > onsetLag {
		before, rise := p.frames[len(p.frames)-1-onsetLag].notes[:], p.rise[:]
		vec.Map(vec.Max, rise, f.notes[:], before)
		vec.Map(vec.Sub, rise, rise, before)
		f.onset = f32.SumOfSquares(rise)
	}
	if start := len(p.frames) - printWindow; start >= 0 {
		if p.waited++; p.waited == printWindow || p.strongest(start+printWindow/2) {
			p.waited = 0
			w := p.describe(float64(start), printWindow)
			w.Start, w.End = p.seconds(start), p.seconds(len(p.frames))
			p.emit(w)
		}
	}
}

func (p *fingerprint) seconds(frame int) float64 {
	return float64(p.dropped+frame) * printHop / printRate
}

func (p *fingerprint) strongest(at int) bool {
	for i := 1; i <= onsetReach; i++ {
		if p.frames[at-i].onset >= p.frames[at].onset || p.frames[at+i].onset > p.frames[at].onset {
			return false
		}
	}
	return true
}

// finish describes a short sound whole, since it may have no room for a window. The
// slots are spread by the mean and deviation of its loudness in time, which silence at
// either end does not move.
func (p *fingerprint) finish() {
	if p.dropped > 0 {
		return
	}
	mass, moment, square := tiny, 0.0, 0.0
	for i := range p.frames {
		loudness, t := math.Sqrt(float64(p.frames[i].power)), float64(i)+0.5
		mass, moment, square = mass+loudness, moment+loudness*t, square+loudness*t*t
	}
	mean := moment / mass
	length := max(shortestWhole, math.Sqrt(12*max(0, square/mass-mean*mean)))
	w := p.describe(mean-length/2, length)
	w.End, w.Steady = p.seconds(len(p.frames)), false
	p.emit(w)
}

// gather averages frames into overlapping slots, and also returns their mean power.
func (p *fingerprint) gather(start, length float64) (all [slots]notes, power float64) {
	width := length / slots
	for s := range all {
		centre := start + (float64(s)+0.5)*width - 0.5
		for i := max(0, int(math.Ceil(max(start, centre-width)))); i < len(p.frames) && float64(i) < centre+width; i++ {
			share := (1 - math.Abs(float64(i)-centre)/width) / width
			vec.AddScaled(all[s][:], p.frames[i].notes[:], float32(share))
			power += share * float64(p.frames[i].power) / slots
		}
	}
	return all, power
}

func (p *fingerprint) describe(start, length float64) Window {
	all, power := p.gather(start, length)
	var usual notes
	for s := range all {
		vec.AddScaled(usual[:], all[s][:], 1)
	}
	out := &p.samples
	out.Reset(slots, printDims)
	var sizes [slots]float64
	var directions [folds]float32
	largest := tiny
	for s := range all {
		vec.AddScaled(all[s][:], usual[:], -usualShare*all[s].sum()/(usual.sum()+tiny))
		folded := all[s].fold()
		sizes[s] = norm(folded[:])
		largest = max(largest, sizes[s])
		vec.Affine(folded[:], folded[:], float32(1/(sizes[s]+tiny)), 0)
		vec.AddScaled(directions[:], folded[:], 1.0/slots)
		out.Row(0)[s] = float32(s * slotSpacing)
		for d, x := range folded {
			out.Row(1 + d)[s] = gridMiddle + x*printRadius
		}
	}
	for s, size := range sizes {
		out.Weights[s] = wholeWeight(math.Sqrt(size / largest))
	}
	return Window{Samples: out, Power: power, Steady: norm(directions[:]) > steadyShare}
}

// fold takes the envelope from each note, and subtracts the upper half from the lower.
func (n *notes) fold() (folded [folds]float32) {
	for b, x := range n[:semitones] {
		around := n[max(0, b-envelopeReach):min(semitones, b+envelopeReach+1)]
		var envelope float32
		for _, y := range around {
			envelope += y
		}
		folded[b%folds] += (x - envelope/float32(len(around))) * float32(1-2*(b/folds))
	}
	return folded
}

func norm(v []float32) float64 {
	var sum float64
	for _, x := range v {
		sum += float64(x) * float64(x)
	}
	return math.Sqrt(sum)
}
