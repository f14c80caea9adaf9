package peaks

import (
	"math"
	"slices"

	"github.com/semblance/semblance/core/fingerprint"
)

// Point is a peak that a mark tells of. A strong peak is in many marks, and gives a point for each.
type Point struct {
	// Seconds counts from the first mark.
	Seconds float64
	// Height is the pitch, from 0 at 160 Hz to 1 at 3.5 kHz.
	Height float64
}

const semitones = float64(bandCount) / bandsPerSemitone

// Recover returns the peaks that a fingerprint of any form gives away, up to a time. They show the notes
// and the rhythm of music, and the pitch and the syllables of a voice.
func Recover(f fingerprint.Fingerprint, longestSeconds float64) (points []Point) {
	var start uint32
	// ahead has the points that earlier marks placed, and that a later mark may begin at.
	var ahead []Point
	for i, m := range f.All() {
		if i == 0 {
			start = m.Time
		}
		first := Point{
			Seconds: float64(m.Time-start) / fingerprint.TicksPerSecond,
			Height:  float64(m.Pitch) / PitchSteps / semitones,
		}
		if first.Seconds > longestSeconds {
			break
		}
		switch shape := ShapeOf(m.Word); {
		case shape == Triplet || shape == Quad:
			word := m.Word
			coarse := pitchField.take(&word, semitones/2-1) / semitones
			if f.Form() == fingerprint.Private {
				ahead = slices.DeleteFunc(ahead, func(p Point) bool { return p.Seconds < first.Seconds-sameMoment })
				first.Height = refine(ahead, first.Seconds, coarse)
			}
			others := otherPeaks(first, m, word)
			points = append(append(points, first), others...)
			ahead = append(ahead[max(0, len(ahead)-mostAhead):], others[len(others)-1])
		case shape == Brief && f.Form() != fingerprint.Private:
			points = append(points, first)
		}
	}
	return points
}

const (
	sameMoment = 0.5 / fingerprint.TicksPerSecond
	// mostAhead is more marks than a sound has in the longest span.
	mostAhead = 1000
)

// refine places a peak of a private query, which holds its pitch only coarsely. Earlier marks that end
// at the same moment hold their interval to it closely, and their own errors tend to cancel.
func refine(ahead []Point, seconds, coarse float64) float64 {
	sum, count := coarse, 1.0
	for _, p := range ahead {
		if math.Abs(p.Seconds-seconds) < sameMoment && math.Abs(p.Height-coarse) < pitchField.step/semitones {
			sum += p.Height
			count++
		}
	}
	return sum / count
}

// otherPeaks returns the peaks of a triplet or a quad after its first, from the fields of its word after the pitch.
func otherPeaks(first Point, m fingerprint.Mark, word uint32) []Point {
	shape := ShapeOf(m.Word)
	others := make([]Point, 2, 3)
	if shape == Quad {
		others = others[:3]
	}
	spanField.take(&word, 0)
	for i := range others {
		// An interval wraps around. A small one is likelier, and so is one towards the middle.
		guess := (0.5 - first.Height) * semitones / 2
		others[i].Height = first.Height + intervalField.take(&word, guess)/semitones
	}
	span := float64(m.Span) / fingerprint.TicksPerSecond
	for i := range others {
		share := 1.0
		if i < len(others)-1 {
			share = timingField(shape, span).take(&word, float64(i+1)/float64(len(others)))
		}
		others[i].Seconds = first.Seconds + span*max(0, share)
	}
	return others
}
