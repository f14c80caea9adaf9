package peaks

import (
	"math"

	"github.com/semblance/semblance/core/fingerprint"
)

const (
	// briefSeconds is the longest sound, without the quiet around it, that gets [Brief] marks.
	briefSeconds = 5.5
	// quietShare is the salience, against the greatest, under which a peak is part of that quiet (−30 dB).
	quietShare = 0.18
	// The marks are made of briefPeaks peaks. Two sayings of a word can share their ten strongest, which are
	// its harmonics, but not the weaker ones. Each peak is joined with every two of the briefReach below it.
	briefPeaks, briefReach = 36, 4
)

// briefMarks returns the marks of a sound that may be too short for enough triplets, such as a word or a
// bark, and none for a longer one. They outlast another format or level, but no change of speed.
func briefMarks(peaks []peak, held []fingerprint.Mark) (marks []fingerprint.Mark) {
	loud := loudPeaks(peaks)
	if len(loud) == 0 {
		return nil
	}
	start, end := ticks(loud[0].seconds), ticks(loud[len(loud)-1].seconds)
	if len(held) > 0 {
		start = min(start, held[0].Time)
		end = max(end, held[len(held)-1].Time)
	}
	if end > start+briefSeconds*fingerprint.TicksPerSecond {
		return nil
	}

	sortPeaks(loud, func(p *peak) float64 { return -float64(p.strength) })
	loud = loud[:min(len(loud), briefPeaks)]
	sortPeaks(loud, func(p *peak) float64 { return float64(p.pitch) })
	for i, high := range loud {
		below := loud[max(0, i-briefReach):i]
		for k, middle := range below {
			for _, low := range below[:k] {
				marks = append(marks, briefMark(low, middle, high))
			}
		}
	}
	return marks
}

// loudPeaks returns the peaks that are not quiet. It gives up as soon as they last too long.
func loudPeaks(peaks []peak) (loud []*peak) {
	var greatest float32
	for _, p := range peaks {
		greatest = max(greatest, p.strength)
	}
	for i := range peaks {
		if peaks[i].strength < quietShare*greatest {
			continue
		}
		loud = append(loud, &peaks[i])
		if peaks[i].seconds-loud[0].seconds > briefSeconds {
			return nil
		}
	}
	return loud
}

func briefMark(low, middle, high *peak) fingerprint.Mark {
	pitch := field{step: 0.4, bits: 6, doubt: 0.05}
	delay := field{step: 0.03, bits: 3, doubt: 0.006}
	// Two voices can have the same harmonics, but not at the same levels. A step is 4 dB.
	level := field{step: 0.23, bits: 3, doubt: 0.04}
	three := []*peak{low, middle, high}
	w := newWord(Brief)
	for _, p := range three {
		w.add(pitch, float64(p.pitch))
	}
	for _, p := range three[1:] {
		w.add(delay, p.seconds-low.seconds)
		w.add(level, math.Log(float64(p.strength/low.strength)))
	}
	sortPeaks(three, func(p *peak) float64 { return p.seconds })
	return w.mark(three[0], three[2])
}
