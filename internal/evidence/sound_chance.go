package evidence

import (
	"math"
	"math/bits"
	"slices"

	"github.com/semblance/semblance/internal/peaks"
)

// A held chord has peaks at the same few pitches, at times that are all but random. Among hours of music
// in one key, some line then agrees with many of them by chance. So a run's gain is cut where few pitches
// agree, and where lines beside it agree too.
const (
	// Chance gives a run about 6 marks a second at most, and a clean copy about 40. So one with sureMarksPerSecond,
	// over sureSeconds or more, is not cut.
	sureMarksPerSecond, sureSeconds = 15, 5
	// A run loses pitchCost for each pitch that it has under enoughPitches.
	enoughPitches, pitchCost = 6, 2
	// It loses besideCost for each peak that agrees on a line beside it, which is measured over besideSeconds at most.
	besideCost, besideSeconds = 1.25, 30
	// Where more than usualBeside do, the best of many lines can beat the mean by this many standard deviations.
	usualBeside, deviations = 3, 7
)

// beyondChance keeps the runs that still count after that cut. Any that it has no budget to check are dropped.
func (p *soundPairs) beyondChance(runs []timeRun, rules *timeRules) []timeRun {
	p.read = 0
	return slices.DeleteFunc(runs, func(run timeRun) bool {
		if run.weight/2 >= sureMarksPerSecond*max(run.to-run.from, sureSeconds) {
			return false
		}
		run.gain -= p.chanceIn(run)
		return p.read > p.budget || !rules.counts(run)
	})
}

// chanceIn is how much of a run's gain chance could explain.
func (p *soundPairs) chanceIn(run timeRun) float64 {
	length := max(run.to-run.from, 1)
	measured := min(length, besideSeconds)
	from := run.from + (length-measured)/2
	beside := p.peaksBeside(run.line, from, from+measured) * length / measured
	return besideCost*beside + deviations*math.Sqrt(max(0, beside-usualBeside)) +
		float64(pitchCost*p.missingPitches(run))
}

// missingPitches is how far the semitones at which a run's marks begin fall short of enough.
// A steady tone is exempt, since its word is exact.
func (p *soundPairs) missingPitches(run timeRun) int {
	var semitones uint64
	for _, match := range p.between(run.from, run.to) {
		place, ok := p.placeOnLine(match, run.line)
		if !ok {
			continue
		}
		semitones |= 1 << ((place.pitch + peaks.PitchSteps/2) / peaks.PitchSteps)
		if bits.OnesCount64(semitones) == enoughPitches || peaks.ShapeOf(p.query.words[match.word]) == peaks.Tone {
			return 0
		}
	}
	return enoughPitches - bits.OnesCount64(semitones)
}

// peaksBeside is how many stored peaks agree, on average, along lines a little earlier or later than one.
func (p *soundPairs) peaksBeside(line timeLine, from, to float64) float64 {
	// No two of the delays are in a simple ratio, so a beat can meet few of them.
	delays := [...]float64{-0.83, -0.53, -0.19, 0.17, 0.41, 0.71}
	var pairs []timePair
	total := 0
	for _, delay := range delays {
		beside := line
		beside.offset += delay
		pairs = p.along(pairs[:0], beside, from, to)
		moments := map[float64]bool{}
		for _, pair := range pairs {
			if pair.weight != toneWeight {
				moments[pair.stored] = true
			}
		}
		total += len(moments)
	}
	return float64(total) / float64(len(delays))
}
