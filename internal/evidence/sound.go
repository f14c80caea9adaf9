package evidence

import (
	"math"
	"slices"

	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/internal/peaks"
)

// soundRules count peaks: each mark that agrees vouches for its first and its last.
var soundRules = timeRules{
	tolerance: 0.06, shiftTolerance: 1,
	slowest: 0.78, fastest: 1.28,
	leastVotes: 10,
	leastCost:  0.5, costShare: 0.2, patience: 5,
	leastGain: 11, changeCost: 7, repeatShare: 0.5,
}

const (
	// privateCost is how much more a run of a private query needs. With no pitches to agree, chance does better.
	privateCost = 3

	// Two sounds are the same if sameCoverage of each lies on one line that changes nothing, their lengths
	// are within sameSlack seconds, and sameShare of the marks agree in every stretch of sameMarks.
	// Another format keeps more of them than that, and a room or a voice fewer.
	sameCoverage, sameSlack = 0.9, 1
	sameShare, sameMarks    = 0.3, 400

	// Two brief sounds are copies if briefShare of their marks agree, and no fewer than leastBriefMarks.
	briefShare, leastBriefMarks = 0.12, 10
)

// soundQuery is the matcher of a sound.
type soundQuery struct {
	marks      []fingerprint.Mark
	timeline   *timeline
	private    bool
	briefMarks int
	// The table has the marks' words with any of their weak bits flipped.
	wordTable
	// probeWords are those of words that a search looks up, and probePlaces their places among words.
	probeWords  []uint32
	probePlaces []int32
}

func newSoundQuery(f fingerprint.Fingerprint) *soundQuery {
	q := &soundQuery{marks: f.Marks(), timeline: soundTimeline(f), private: f.Form() == fingerprint.Private}
	q.briefMarks = countBrief(f)
	variants := make([]uint64, 0, len(q.marks))
	for i, m := range q.marks {
		variants = append(variants, uint64(m.Word)<<32|uint64(i))
		for flips := m.Weak; flips != 0; flips = (flips - 1) & m.Weak {
			variants = append(variants, uint64(m.Word^flips)<<32|uint64(i))
		}
	}
	q.wordTable = newWordTable(variants)
	q.chooseProbes()
	return q
}

func secondsOf(ticks uint32) float64 { return float64(ticks) * (1.0 / fingerprint.TicksPerSecond) }

func soundTimeline(f fingerprint.Fingerprint) *timeline {
	t := &timeline{seconds: f.Seconds()}
	limit := f.Seconds()
	if f.Form() == fingerprint.Private {
		// Its length is hidden, and ends where its last mark begins.
		limit = math.Inf(1)
	}
	marks, count := f.Reader(), f.Len()
	var reached uint32
	for i := 0; i < count; {
		m := marks.Mark(i)
		reached = max(reached, m.Time+uint32(m.Span))
		t.add(secondsOf(m.Time), min(secondsOf(reached), limit))
		// Most marks begin well within the content so far, and need no reading.
		const leap = 16
		if i+leap < count && marks.Time(i+leap) <= reached {
			i += leap
		} else {
			i++
		}
	}
	return t
}

func (q *soundQuery) compare(stored fingerprint.Fingerprint) fingerprint.Evidence {
	if stored.Kind() != fingerprint.Sound || stored.Form() == fingerprint.Private {
		return unrelated()
	}
	pairs := newSoundPairs(q, stored)
	if len(pairs.matches) == 0 {
		return unrelated()
	}
	storedTimeline := soundTimeline(stored)
	runs := pairs.briefRun(stored, storedTimeline)
	if runs == nil {
		rules := soundRules
		if q.private {
			rules.leastGain += privateCost
		}
		runs = pairs.beyondChance(alignInTime(rules, pairs, q.timeline, storedTimeline), &rules)
	}
	marks := 0
	for _, run := range runs {
		marks += int(run.weight / 2)
	}
	e := evidenceInTime(runs, q.timeline, storedTimeline, marks)
	if !q.private && min(e.Coverage, e.QueryCoverage) >= sameCoverage && pairs.unchanged(runs[0], stored) {
		e.Relation = fingerprint.Same
	}
	return e
}

// briefRun returns one run over all of two brief sounds if they are copies, and otherwise nil.
func (p *soundPairs) briefRun(stored fingerprint.Fingerprint, storedTimeline *timeline) []timeRun {
	var offsets []float64
	for _, match := range p.matches {
		if m := &p.query.marks[match.mark]; peaks.ShapeOf(m.Word) == peaks.Brief {
			offsets = append(offsets, secondsOf(p.places[match.from].time)-secondsOf(m.Time))
		}
	}
	if len(offsets) < leastBriefMarks {
		return nil
	}
	if float64(len(offsets)) < briefShare*float64(max(p.query.briefMarks, countBrief(stored))) {
		return nil
	}
	slices.Sort(offsets)
	line := timeLine{offset: offsets[len(offsets)/2], rate: 1}
	from := max(p.query.timeline.start(), storedTimeline.start()-line.offset)
	to := min(p.query.timeline.end(), storedTimeline.end()-line.offset)
	return []timeRun{{line: line, from: from, to: max(from, to), weight: 2 * float64(len(offsets))}}
}

func countBrief(f fingerprint.Fingerprint) (count int) {
	for i := range f.Len() {
		if peaks.ShapeOf(f.Word(i)) == peaks.Brief {
			count++
		}
	}
	return count
}

// unchanged reports whether a run's line holds both sounds whole, at their own speed and pitch, with nothing over them.
func (p *soundPairs) unchanged(run timeRun, stored fingerprint.Fingerprint) bool {
	if !soundRules.unchanged(run) || math.Abs(stored.Seconds()-p.query.timeline.seconds) > sameSlack {
		return false
	}

	// Only marks that would be stored, with their own words, count. So the answer is that of any form.
	agrees := make([]bool, len(p.query.marks))
	for _, match := range p.matches {
		m := &p.query.marks[match.mark]
		if m.Word == p.query.words[match.word] {
			_, found := p.placeOnLine(match, run.line)
			agrees[match.mark] = found
		}
	}
	var kept []bool
	for i, m := range p.query.marks {
		if !m.Spare {
			kept = append(kept, agrees[i])
		}
	}
	stretches := max(1, len(kept)/sameMarks)
	for i := range stretches {
		stretch := kept[i*len(kept)/stretches : (i+1)*len(kept)/stretches]
		count := 0
		for _, agreed := range stretch {
			if agreed {
				count++
			}
		}
		if float64(count) < sameShare*float64(len(stretch)) {
			return false
		}
	}
	return true
}
