package evidence

import "math"

// withoutEchoes drops each run that only finds a heavier one's stretch again, elsewhere in the same unbroken
// scene. It keeps true repeats: an advert that comes back after something else, or the rounds of a loop.
func (p *videoPairs) withoutEchoes(runs []videoRun) (kept []videoRun) {
	for _, run := range runs {
		if rival := run.nearestRival(kept); rival == nil || p.isAnotherShowing(&run, rival) {
			kept = append(kept, run)
		}
	}
	return kept
}

// nearestRival returns the nearest of some runs that has most of r's stretch on either side, or nil.
func (r *videoRun) nearestRival(runs []videoRun) (rival *videoRun) {
	distanceTo := func(other *videoRun) float64 {
		return math.Abs(r.from-other.from) + math.Abs(r.line.at(r.from)-other.line.at(other.from))
	}
	for i := range runs {
		other := &runs[i]
		repeats := r.repeatsQuery(other) || r.repeatsStored(other)
		if repeats && (rival == nil || distanceTo(other) < distanceTo(rival)) {
			rival = other
		}
	}
	return rival
}

// isMostlyWithin reports whether at least half of a stretch lies within another.
func isMostlyWithin(from, to, otherFrom, otherTo float64) bool {
	return min(to, otherTo)-max(from, otherFrom) >= (to-from)/2
}

func (r *videoRun) repeatsQuery(other *videoRun) bool {
	return isMostlyWithin(r.from, r.to, other.from, other.to)
}

func (r *videoRun) repeatsStored(other *videoRun) bool {
	return isMostlyWithin(r.line.at(r.from), r.line.at(r.to), other.line.at(other.from), other.line.at(other.to))
}

func (p *videoPairs) isAnotherShowing(run, rival *videoRun) bool {
	if run.repeatsQuery(rival) && run.repeatsStored(rival) {
		return false
	}
	return run.isLoopOf(rival) || p.sceneBreaks(run, rival)
}

// isLoopOf reports whether a run shows the same action as another, and about as well frame for frame.
func (r *videoRun) isLoopOf(other *videoRun) bool {
	const leastShare = 0.8
	asWell := r.weight/float64(r.frames) >= leastShare*other.weight/float64(other.frames)
	return r.frames > 1 && r.hasSameAction() && asWell
}

// sceneBreaks reports whether something else is shown between two runs that repeat one stretch.
func (p *videoPairs) sceneBreaks(run, other *videoRun) bool {
	own, others := run.bestPair(), other.bestPair()
	// These shares of the way miss the showings in between, if those are evenly spaced.
	for _, share := range [...]float64{0.29, 0.58} {
		query, stored := own.query, own.stored
		if run.repeatsQuery(other) {
			stored += int(share * float64(others.stored-own.stored))
		} else {
			query += int(share * float64(others.query-own.query))
		}
		if found := p.compare(query, stored); found == nil || found.isConfined() {
			return true
		}
	}
	return false
}
