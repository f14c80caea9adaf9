package peaks

import (
	"math"

	"github.com/semblance/semblance/core/fingerprint"
)

const (
	// A mark lasts from shortestSpan to longestSpan seconds.
	shortestSpan, longestSpan = 0.25, 1.2
	// Its peaks are at least leastGap seconds and leastInterval semitones apart.
	leastGap, leastInterval = 0.06, 0.7
	// mostPartners is how many of the peaks that follow a mark's first are considered.
	mostPartners = 12
	// mostStoredPerSecond keeps any hour within 2 MB. Only contrived sounds reach it.
	mostStoredPerSecond = 60
)

// allowance is how many marks begin at a peak: most at the best, and none from the given rank on.
type allowance struct{ rank, most float64 }

func (a allowance) at(rank float32) int {
	if float64(rank) >= a.rank {
		return 0
	}
	return int(math.Ceil(a.most * (1 - float64(rank)/a.rank)))
}

// quota is how many marks of one shape are stored, and how many a short query has in all. A query needs more,
// since what was done to it has changed the ranks of its peaks.
type quota struct {
	shape           Shape
	stored, queried allowance
}

// wanted is the allowance of a query that has the given share of the spare marks.
func (q quota) wanted(spareShare float64) allowance {
	return allowance{
		rank: q.stored.rank + spareShare*(q.queried.rank-q.stored.rank),
		most: q.stored.most + spareShare*(q.queried.most-q.stored.most),
	}
}

// The lowest ranks that are used, by salience and by steadiness.
const lowestSalientRank, lowestSteadyRank = 22, 12

// salientQuotas come to about 50 stored marks a second.
var salientQuotas = [...]quota{
	{shape: Quad, stored: allowance{7, 7}, queried: allowance{16, 16}},
	{shape: Triplet, stored: allowance{8, 5}, queried: allowance{lowestSalientRank, 18}},
}

// steadyQuotas give a query the marks of quiet music whose peaks a voice outranks.
var steadyQuotas = [...]quota{
	{shape: Quad, queried: allowance{lowestSteadyRank, 12}},
	{shape: Triplet, queried: allowance{lowestSteadyRank, 12}},
}

// The fields of a triplet or a quad, from the lowest bit up: the first peak's pitch in semitones, the
// logarithm of the span, the interval to each other peak, and how far through the span each middle one is.
// The first two doubts are those of a change of 7% in pitch, and of 15% in tempo.
var (
	pitchField    = field{step: 3.4, bits: 4, doubt: 1.15}
	spanField     = field{step: 0.4, bits: 2, doubt: 0.14}
	intervalField = field{step: 0.5, bits: 6, doubt: 0.1}
)

func timingField(shape Shape, span float64) field {
	const doubt = 0.025 // seconds
	if shape == Quad {
		return field{step: 1.0 / 10, bits: 3, doubt: doubt / span}
	}
	return field{step: 1.0 / 12, bits: 4, doubt: doubt / span}
}

// joiner makes the marks that begin at one peak after another.
type joiner struct {
	marks  []fingerprint.Mark
	stored int

	first *peak
	// partners are the strongest peaks that may follow first, best first.
	partners []*peak
	// made counts the marks of this peak and shape. The first toStore are stored, and the rest of wanted are spare.
	made, toStore, wanted int
}

// appendJoined appends the triplets and quads of some ranked peaks, with the given share of the spare ones.
func appendJoined(marks []fingerprint.Mark, peaks []peak, quotas []quota, spareShare float64) []fingerprint.Mark {
	j := joiner{marks: marks}
	for i := range peaks {
		j.first = &peaks[i]
		j.partners = j.partners[:0]
		for _, q := range quotas {
			j.wanted = q.wanted(spareShare).at(j.first.rank)
			if j.wanted == 0 {
				continue
			}
			if len(j.partners) == 0 {
				j.choosePartners(peaks[i+1:])
			}
			const headStart = 10 // seconds
			room := int(mostStoredPerSecond*(j.first.seconds+headStart)) - j.stored
			j.toStore = min(q.stored.at(j.first.rank), room)
			if spareShare == 0 {
				j.wanted = j.toStore
			}
			j.made = 0
			j.join(q.shape)
		}
	}
	return j.marks
}

// apart reports whether two peaks may be in one mark. Repeats of a note and the harmonics of one
// onset are left out, since all music has them.
func apart(a, b *peak) bool {
	interval := max(a.pitch-b.pitch, b.pitch-a.pitch)
	return interval >= leastInterval && math.Abs(a.seconds-b.seconds) >= leastGap
}

func (j *joiner) choosePartners(later []peak) {
	for i := range later {
		p := &later[i]
		if p.seconds-j.first.seconds > longestSpan {
			break
		}
		full := len(j.partners) == mostPartners
		if full && p.strength <= j.partners[mostPartners-1].strength || !apart(j.first, p) {
			continue
		}
		if !full {
			j.partners = append(j.partners, nil)
		}
		at := len(j.partners) - 1
		for ; at > 0 && j.partners[at-1].strength < p.strength; at-- {
			j.partners[at] = j.partners[at-1]
		}
		j.partners[at] = p
	}
}

// join uses up the best partners before it takes in the next, so the first marks are the likeliest to last.
func (j *joiner) join(shape Shape) {
	for i, weakest := range j.partners {
		for k, second := range j.partners[:i] {
			if j.made >= j.wanted {
				return
			}
			if !apart(weakest, second) {
				continue
			}
			if shape == Triplet {
				j.add(Triplet, []*peak{weakest, second})
				continue
			}
			for _, third := range j.partners[:k] {
				if j.made < j.wanted && apart(third, weakest) && apart(third, second) {
					j.add(Quad, []*peak{weakest, second, third})
				}
			}
		}
	}
}

// add makes the mark of the first peak and some others, which it sorts by time.
func (j *joiner) add(shape Shape, others []*peak) {
	sortPeaks(others, func(p *peak) float64 { return p.seconds })
	last := others[len(others)-1]
	span := last.seconds - j.first.seconds
	if span < shortestSpan {
		return
	}

	w := newWord(shape)
	w.add(pitchField, float64(j.first.pitch))
	w.add(spanField, math.Log(span/longestSpan)+spanField.step/2)
	for _, p := range others {
		w.add(intervalField, float64(p.pitch-j.first.pitch))
	}
	timing := timingField(shape, span)
	for _, p := range others[:len(others)-1] {
		w.add(timing, (p.seconds-j.first.seconds)/span)
	}

	mark := w.mark(j.first, last)
	mark.Spare = j.made >= j.toStore
	if !mark.Spare {
		j.stored++
	}
	j.made++
	j.marks = append(j.marks, mark)
}

// sortPeaks sorts a few peaks by a key.
func sortPeaks(peaks []*peak, key func(*peak) float64) {
	for i := range peaks {
		for at := i; at > 0 && key(peaks[at]) < key(peaks[at-1]); at-- {
			peaks[at], peaks[at-1] = peaks[at-1], peaks[at]
		}
	}
}
