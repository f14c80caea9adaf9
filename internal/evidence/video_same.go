package evidence

import (
	"math"
	"slices"
)

// unchanged reports whether a run holds both videos whole, at their own speed and framing, with nothing over them.
func (p *videoPairs) unchanged(run *videoRun) bool {
	// Fewer of the query's marks agree in an exact copy, since they are sought among the few that were stored.
	const mostSamples, leastOfQuery, leastOfStored = 24, 0.2, 0.4
	if !videoRules.unchanged(run.timeRun) || math.Abs(p.storedTimeline.seconds-p.query.timeline.seconds) > sameSlack {
		return false
	}
	var query, stored zones
	var framed quorum
	for i := 0; i < len(run.pairs); i += 1 + len(run.pairs)/mostSamples {
		aligned := p.realign(run.pairs[i])
		framed.note(aligned.haveOneFraming())
		for j, m := range aligned.query.points {
			if !m.Spare {
				query.note(m.Mark, aligned.inQuery[j])
			}
		}
		for j, m := range aligned.stored.points {
			stored.note(m.Mark, aligned.inStored[j])
		}
	}
	return framed.share() > 0.5 && query.agreeEvenly(leastOfQuery) && stored.agreeEvenly(leastOfStored)
}

// haveOneFraming reports whether two frames have the same proportions, and their corners meet.
func (f *alignedFrames) haveOneFraming() bool {
	const mostShift = 0.02
	proportions := f.query.corner.minus(f.stored.corner)
	topLeft, bottomRight := f.apply(vector{}), f.apply(f.query.corner).minus(f.stored.corner)
	return max(proportions.squared(), topLeft.squared(), bottomRight.squared()) <= mostShift*mostShift
}

// agreeEvenly reports whether some share of the marks agree, and no zone falls below that share of the
// average, as one under a caption or a logo does.
func (z *zones) agreeEvenly(least float64) bool {
	const leastInZone = 12
	overall := z.total().share()
	isCovered := func(zone quorum) bool { return zone.of >= leastInZone && zone.share() < least*overall }
	return overall >= least && !slices.ContainsFunc(z[:], isCovered)
}
