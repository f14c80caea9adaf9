package evidence

import (
	"cmp"
	"slices"

	"github.com/semblance/semblance/core/fingerprint"
)

// videoRules count stored frames, each of which weighs at most 1.
var videoRules = timeRules{
	tolerance: keySeconds / 2,
	slowest:   0.48, fastest: 2.1, rateDoubt: 0.7,
	leastVotes: 0.7,
	leastCost:  0.4, costShare: 0.2,
	patience: 2, leastGain: 1.5,
	repeatShare: 0.3,
}

// stillSeconds is the most content of a video that is too brief for a line to be fitted to it.
const stillSeconds = 1.5

// videoRun is a run with the frames on it, of which it has at least one.
type videoRun struct {
	timeRun
	pairs []*framePair
	agreement
}

func (r *videoRun) bestPair() *framePair {
	return slices.MaxFunc(r.pairs, func(a, b *framePair) int { return cmp.Compare(a.score, b.score) })
}

func (p *videoPairs) evidence() fingerprint.Evidence {
	p.storedTimeline = p.storedFrames.timeline()
	var runs []videoRun
	if min(p.query.timeline.content(), p.storedTimeline.content()) <= stillSeconds {
		runs = p.stillRuns()
	} else {
		runs = p.movingRuns()
	}
	runs = p.withoutEchoes(slices.DeleteFunc(runs, p.isOtherCard))
	if len(runs) == 0 {
		return unrelated()
	}

	inTime := make([]timeRun, len(runs))
	var marks float32
	for i, run := range runs {
		inTime[i] = run.timeRun
		marks += max(run.marks, float32(run.bestPair().agreed()))
	}
	e := evidenceInTime(inTime, p.query.timeline, p.storedTimeline, int(marks))
	if p.query.private {
		return e
	}
	best := p.asPictures(runs[0].bestPair())
	e.Region, e.QueryRegion = best.Region, best.QueryRegion
	if min(e.Coverage, e.QueryCoverage) >= sameCoverage && p.unchanged(&runs[0]) {
		e.Relation = fingerprint.Same
	}
	return e
}

// isOtherCard gives a card of text the test for documents too, whose cells are finer than zones.
func (p *videoPairs) isOtherCard(run videoRun) bool {
	return run.isCard() && !p.query.private && !p.asPictures(run.bestPair()).Relation.IsCopy()
}

func (p *videoPairs) asPictures(found *framePair) fingerprint.Evidence {
	aligned := p.realign(found)
	return judge(&aligned.query.picture, &aligned.stored.picture, aligned.alignment)
}

// realign gives back the alignment of a pair of frames, of which the pair keeps only a summary.
func (p *videoPairs) realign(found *framePair) *alignedFrames {
	query, stored := p.queryFrames.frame(found.query), p.storedFrames.frame(found.stored)
	return newAlignedFrames(query, stored, p.aligner.realign(query, stored, found.transform), true)
}

// movingRuns returns the runs of two videos that both last a while, the heaviest first.
func (p *videoPairs) movingRuns() (runs []videoRun) {
	const mostPolished = 8
	budget := p.budget
	found := alignInTime(videoRules, p, p.query.timeline, p.storedTimeline)
	p.budget = budget // the review has one of its own
	for i := range min(len(found), mostPolished) {
		found[i] = p.polish(found[i])
	}
	slices.SortStableFunc(found, func(a, b timeRun) int { return cmp.Compare(b.weight, a.weight) })
	for _, inTime := range found {
		pairs := p.onLine(inTime.line, inTime.from-keySeconds/2, inTime.to+keySeconds/2)
		run := videoRun{timeRun: inTime, pairs: pairs, agreement: agreementOf(pairs)}
		if beyondChance(pairs, p.query.private) && !p.isLull(&run) {
			runs = append(runs, run)
		}
	}
	return runs
}

// isLull reports whether a run is only a time when nothing happens before a fixed camera, so that any of its
// days looks like any other. What happens round the run tells. If that cannot be afforded, it is taken to be one.
func (p *videoPairs) isLull(run *videoRun) bool {
	const surroundings = 60 // seconds
	if run.hasSameAction() {
		return false
	}
	wider := agreementOf(p.onLine(run.line, run.from-surroundings, run.to+surroundings))
	return wider.isOtherAction() || p.budget <= 0
}

// polish moves a short run to the heaviest line near it. In a scene that changes slowly the votes
// lie on a broad ridge, and may favour a wrong speed.
func (p *videoPairs) polish(run timeRun) timeRun {
	const longest, step = 30, keySeconds / 2
	if run.to-run.from > longest {
		return run
	}
	best := run
	best.weight = p.movedTo(run.line, run).weight
	middle := (run.from + run.to) / 2
	for _, rate := range [...]float64{1, run.line.rate} {
		start := timeLine{offset: run.line.at(middle) - rate*middle, rate: rate}
		best = p.climb(best, start, step)
		best = p.climb(best, start, -step)
	}
	return best
}

// climb shifts a line by steps while that makes it heavier. It returns the run on it if that is clearly the best.
func (p *videoPairs) climb(best timeRun, line timeLine, step float64) timeRun {
	// Key frames make the weight uneven, so one worse step does not end a climb.
	const mostWorse, clearly = 3, 1.02
	var highest float64
	for worse := 0; worse < mostWorse; line.offset += step {
		moved := p.movedTo(line, best)
		worse++
		if moved.weight > highest {
			highest = moved.weight
			worse = 0
		}
		if moved.weight > clearly*best.weight {
			best = moved
		}
	}
	return best
}

// movedTo returns what a run would be on another line, which may hold it a little longer at either end.
func (p *videoPairs) movedTo(line timeLine, run timeRun) timeRun {
	const reach = 2 // seconds
	pairs := p.along(nil, line, run.from-reach, run.to+reach)
	if len(pairs) == 0 {
		return timeRun{}
	}
	moved := timeRun{line: line, from: pairs[0].query, to: pairs[len(pairs)-1].query}
	for _, one := range pairs {
		moved.weight += float64(one.weight + one.bonus)
	}
	return moved
}

// stillRuns returns a run for each pair of frames that is nearly as good as the best, the best first.
// Each is as long as the briefer side.
func (p *videoPairs) stillRuns() (runs []videoRun) {
	const leastShare = 0.6
	query, stored := p.query.timeline, p.storedTimeline
	for number := range p.queryFrames.length {
		for _, found := range p.shortlistOf(number).pairs {
			alone := []*framePair{found}
			if !beyondChance(alone, p.query.private) || found.isConfined() || !found.isWholePicture() {
				continue
			}
			offset := p.storedFrames.secondsAt(found.stored) - p.queryFrames.secondsAt(number)
			run := timeRun{
				line: timeLine{offset: offset, rate: 1}, weight: found.score,
				from: max(query.start(), stored.start()-offset), to: min(query.end(), stored.end()-offset),
			}
			runs = append(runs, videoRun{timeRun: run, pairs: alone, agreement: found.agreement})
		}
	}
	slices.SortStableFunc(runs, func(a, b videoRun) int { return cmp.Compare(b.weight, a.weight) })
	for len(runs) > 0 && runs[len(runs)-1].weight < leastShare*runs[0].weight {
		runs = runs[:len(runs)-1]
	}
	return runs
}
