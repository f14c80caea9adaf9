package evidence

import (
	"cmp"
	"math"
	"slices"

	"github.com/semblance/semblance/core/fingerprint"
)

// videoRules count stored frames, each of which weighs at most 1.
var videoRules = timeRules{
	tolerance: keySeconds / 2,
	slowest:   0.48, fastest: 2.1, rateDoubt: knob("VRATE", 0.7),
	leastVotes: float32(knob("VLV", 0.7)),
	leastCost:  knob("VCOST", 0.4), costShare: knob("VCS", 0.2),
	patience: knob("VPAT", 2), leastGain: knob("VGAIN", 1.5), repeatShare: knob("VREP", 0.3),
}

// stillSeconds is the most content of a video that is too brief for a line to be fitted to it.
const stillSeconds = 1.5

// videoRun is a run with the frames on it.
type videoRun struct {
	timeRun
	pairs []*framePair
	agreement
}

func (p *videoPairs) newRun(run timeRun, pairs []*framePair) videoRun {
	r := videoRun{timeRun: run, pairs: pairs}
	for _, found := range pairs {
		r.add(&found.agreement)
	}
	return r
}

func (r *videoRun) bestPair() *framePair {
	return slices.MaxFunc(r.pairs, func(a, b *framePair) int { return cmp.Compare(a.score, b.score) })
}

func (p *videoPairs) anyAlign() bool {
	for query := range p.shown.length {
		if len(p.shortlistOf(query).pairs) > 0 {
			return true
		}
	}
	return false
}

func (p *videoPairs) evidence(stored *timeline) fingerprint.Evidence {
	var runs []videoRun
	if min(p.query.timeline.content(), stored.content()) <= stillSeconds {
		runs = p.stillRuns(stored)
	} else {
		runs = p.movingRuns(stored)
	}
	runs = p.withoutEchoes(runs)
	if len(runs) == 0 {
		return unrelated()
	}

	inTime := make([]timeRun, len(runs))
	var marks float32
	for i, run := range runs {
		inTime[i] = run.timeRun
		marks += run.distinct()
	}
	e := evidenceInTime(inTime, p.query.timeline, stored, int(marks))
	if p.query.private {
		return e
	}
	best := runs[0].bestPair()
	query, frame := p.shown.frame(best.query), p.stored.frame(best.stored)
	still := judge(&query.picture, &frame.picture, p.aligner.realign(query, frame, best.transform))
	e.Region, e.QueryRegion = still.Region, still.QueryRegion
	if min(e.Coverage, e.QueryCoverage) >= sameCoverage && p.unchanged(&runs[0], stored) {
		e.Relation = fingerprint.Same
	}
	return e
}

// movingRuns returns the runs of two videos that both last a while, the heaviest first.
func (p *videoPairs) movingRuns(stored *timeline) (runs []videoRun) {
	// surroundings is how many seconds to either side of a run may show that it is only a lull.
	const surroundings = 60
	const mostPolished = 8
	allowance := p.budget
	found := alignInTime(videoRules, p, p.query.timeline, stored)
	p.budget = allowance
	for i := range found[:min(len(found), mostPolished)] {
		found[i] = p.polish(found[i])
	}
	slices.SortStableFunc(found, func(a, b timeRun) int { return cmp.Compare(b.weight, a.weight) })
	for _, inTime := range found {
		run := p.newRun(inTime, p.onLine(inTime.line, inTime.from-keySeconds/2, inTime.to+keySeconds/2))
		if len(run.pairs) == 0 || !p.beyondChance(run.pairs) {
			continue
		}
		// While nothing happens before a fixed camera, any of its days looks like any other.
		if !run.hasSameAction() {
			wider := p.newRun(inTime, p.onLine(inTime.line, inTime.from-surroundings, inTime.to+surroundings))
			if p.budget <= 0 || wider.isOtherAction() {
				continue
			}
		}
		runs = append(runs, run)
	}
	return runs
}

// polish moves a short run to the heaviest line near it. In a scene that changes slowly the votes
// lie on a broad ridge, and may favour a wrong speed.
func (p *videoPairs) polish(run timeRun) timeRun {
	// A better line may also hold the run for reach seconds longer at either end.
	const longest, step, reach = 30, keySeconds / 2, 2
	if run.to-run.from > longest {
		return run
	}
	best := run
	var pairs []timePair
	weigh := func(line timeLine) (weight float64) {
		pairs = p.along(pairs[:0], line, best.from-reach, best.to+reach)
		for _, one := range pairs {
			weight += float64(one.weight + one.bonus)
		}
		return weight
	}
	middle := (run.from + run.to) / 2
	best.weight = weigh(run.line)
	for _, rate := range [...]float64{1, run.line.rate} {
		start := timeLine{offset: run.line.at(middle) - rate*middle, rate: rate}
		for _, direction := range [...]float64{step, -step} {
			// Key frames make the weight uneven, so one worse step does not end a climb.
			const mostWorse = 3
			var highest float64
			for line, worse := start, 0; worse < mostWorse; line.offset += direction {
				weight := weigh(line)
				worse++
				if weight > highest {
					highest = weight
					worse = 0
				}
				if weight > polishMargin*best.weight {
					best = timeRun{line: line, from: pairs[0].query, to: pairs[len(pairs)-1].query, weight: weight}
				}
			}
		}
	}
	return best
}

var polishMargin = knob("VPOL", 1.02)

var leastInRun, leastInPrivateRun = int(knob("VRUN", 11)), int(knob("VPRUN", 13))

// beyondChance reports whether enough different words agree. What agrees by chance in one frame of a still
// scene does so in all of them.
func (p *videoPairs) beyondChance(pairs []*framePair) bool {
	var all variety
	var most int32
	for _, found := range pairs {
		most = max(most, found.agreed())
		for _, one := range found.variety {
			all = all.with(one)
		}
	}
	Variety = max(Variety, len(all))
	if p.query.private {
		return len(all) >= leastInPrivateRun
	}
	// Marks that are alike still say a little, if each is in its own place.
	const alikeForOne = 6
	return len(all)+int(most)/alikeForOne >= leastInRun
}

var Variety int

// distinct is about how many different marks agree.
func (r *videoRun) distinct() float32 { return max(r.marks, float32(r.bestPair().agreed())) }

// stillRuns returns a run for each pair of frames that is nearly as good as the best, the best first.
// Each is as long as the briefer side.
func (p *videoPairs) stillRuns(stored *timeline) (runs []videoRun) {
	const leastShare = 0.6
	query := p.query.timeline
	for number := range p.shown.length {
		for _, found := range p.shortlistOf(number).pairs {
			if !p.beyondChance([]*framePair{found}) || found.isConfined() || !found.isWholePicture() {
				continue
			}
			line := timeLine{offset: p.stored.secondsAt(found.stored) - p.shown.secondsAt(number), rate: 1}
			run := timeRun{
				line: line, weight: found.score,
				from: max(query.start(), stored.start()-line.offset), to: min(query.end(), stored.end()-line.offset),
			}
			runs = append(runs, p.newRun(run, []*framePair{found}))
		}
	}
	slices.SortStableFunc(runs, func(a, b videoRun) int { return cmp.Compare(b.weight, a.weight) })
	if end := slices.IndexFunc(runs, func(r videoRun) bool { return r.weight < leastShare*runs[0].weight }); end >= 0 {
		return runs[:end]
	}
	return runs
}

// withoutEchoes drops each run that only finds a heavier one's stretch again, elsewhere in the same unbroken scene.
func (p *videoPairs) withoutEchoes(runs []videoRun) (kept []videoRun) {
	for _, run := range runs {
		var rival *videoRun
		for i := range kept {
			if run.repeats(&kept[i]) && (rival == nil || run.distanceTo(&kept[i]) < run.distanceTo(rival)) {
				rival = &kept[i]
			}
		}
		if rival != nil && run.repeatsQuery(rival) && run.repeatsStored(rival) {
			continue
		}
		if rival == nil || run.isLoopOf(rival) || p.sceneBreaks(&run, rival) {
			kept = append(kept, run)
		}
	}
	return kept
}

// overlap is the share of a stretch that lies within another.
func overlap(from, to, otherFrom, otherTo float64) float64 {
	return (min(to, otherTo) - max(from, otherFrom)) / max(to-from, 1.0/fingerprint.TicksPerSecond)
}

func (r *videoRun) repeatsQuery(other *videoRun) bool {
	return overlap(r.from, r.to, other.from, other.to) > 0.5
}

func (r *videoRun) repeats(other *videoRun) bool {
	return r.repeatsQuery(other) || r.repeatsStored(other)
}

func (r *videoRun) repeatsStored(other *videoRun) bool {
	return overlap(r.line.at(r.from), r.line.at(r.to), other.line.at(other.from), other.line.at(other.to)) > 0.5
}

func (r *videoRun) distanceTo(other *videoRun) float64 {
	return math.Abs(r.from-other.from) + math.Abs(r.line.at(r.from)-other.line.at(other.from))
}

// isLoopOf reports whether a run shows the same action as another, frame for frame as well.
func (r *videoRun) isLoopOf(other *videoRun) bool {
	const leastShare = 0.8
	return len(r.pairs) > 1 && r.hasSameAction() && r.weight/float64(r.frames) >= leastShare*other.weight/float64(other.frames)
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

var sameZone = knob("VSAME", 0.4)

// unchanged reports whether a run holds both videos whole, at their own speed and framing, with nothing over them.
func (p *videoPairs) unchanged(run *videoRun, stored *timeline) bool {
	const mostSamples, mostShift = 24, 0.02
	if !videoRules.unchanged(run.timeRun) || math.Abs(stored.seconds-p.query.timeline.seconds) > sameSlack {
		return false
	}
	var inQuery, inStored zones
	var framed quorum
	for i := 0; i < len(run.pairs); i += 1 + len(run.pairs)/mostSamples {
		found := run.pairs[i]
		query, frame := p.shown.frame(found.query), p.stored.frame(found.stored)
		a := newAlignedFrames(query, frame, p.aligner.realign(query, frame, found.transform), true)
		start, end := a.apply(vector{}), a.apply(query.corner).minus(frame.corner)
		framed.note(max(start.squared(), end.squared(), query.corner.minus(frame.corner).squared()) <= mostShift*mostShift)
		for j, m := range query.points {
			if !m.Spare {
				inQuery.note(m.Mark, a.inQuery[j])
			}
		}
		for j, m := range frame.points {
			inStored.note(m.Mark, a.inStored[j])
		}
	}
	return framed.share() > 0.5 && inQuery.agreeEvenly(sameZone/2) && inStored.agreeEvenly(sameZone)
}

// agreeEvenly reports whether many marks agree, and no zone stands out as one under a caption or a logo does.
func (z *zones) agreeEvenly(least float64) bool {
	const leastInZone = 12
	overall := z.total().share()
	isCovered := func(zone quorum) bool { return zone.of >= leastInZone && zone.share() < least*overall }
	return overall >= least && !slices.ContainsFunc(z[:], isCovered)
}
