package evidence

import (
	"cmp"
	"slices"
)

// follow returns the runs on a seed's line, or none if they could add nothing to those found, which may be nil.
func (a *aligner) follow(seed timeSeed, found *timeCover) []timeRun {
	if found != nil && found.holds(seed.line, seed.from, seed.to) {
		return nil
	}
	line, moments := a.settle(seed)
	if len(moments) < 2 {
		return nil
	}
	first, last := moments[0].query, moments[len(moments)-1].query
	weight := totalWeight(moments)
	if weight < a.rules.leastGain/2 || found != nil && found.holds(line, first, last) {
		return nil
	}
	// A run of many pairs ends where few are left, but one that had few from the start can go on with few.
	cost := max(a.rules.leastCost, a.rules.costShare*weight/max(a.query.contentBetween(first, last), 1))

	f := follower{aligner: a, line: line, cost: cost}
	f.fit.add(moments)
	to := f.extend(seed.to, seed.to-seed.from, 1)
	from := f.extend(seed.from, to-seed.from, -1)
	return f.cut(a.momentsAlong(f.line, from, to))
}

// settle fits a seed's line, which is only as exact as a vote, to the pairs of its block.
func (a *aligner) settle(seed timeSeed) (timeLine, []timeMoment) {
	line := seed.line
	near := a.momentsAlong(line, seed.from, seed.to)
	for range 2 {
		if totalWeight(near) < a.rules.leastGain/3 {
			return line, nil
		}
		var fit lineFit
		fit.add(near)
		line = fit.line(line, &a.rules)
		line.shift = medianShift(near)
		near = a.momentsAlong(line, seed.from, seed.to)
	}
	return line, near
}

// timeMoment is the heaviest pair at one moment of the stored recording.
type timeMoment struct {
	timePair
	// total is the weight of all the pairs at that moment.
	total float32
}

// momentsAlong returns the moments on a line, in order.
func (a *aligner) momentsAlong(line timeLine, from, to float64) (moments []timeMoment) {
	a.budget -= to - from
	a.scratch = a.pairs.along(a.scratch[:0], line, from, to)
	slices.SortFunc(a.scratch, func(x, y timePair) int {
		if x.stored != y.stored {
			return cmp.Compare(x.stored, y.stored)
		}
		return cmp.Compare(x.query, y.query)
	})
	for _, p := range a.scratch {
		if len(moments) == 0 || moments[len(moments)-1].stored != p.stored {
			moments = append(moments, timeMoment{timePair: p})
		}
		m := &moments[len(moments)-1]
		m.total += p.weight + p.bonus
		if p.weight > m.weight {
			m.timePair = p
		}
	}
	return moments
}

func totalWeight(moments []timeMoment) (total float64) {
	for _, m := range moments {
		total += float64(m.weight)
	}
	return total
}

func medianShift(moments []timeMoment) float64 {
	shifts := make([]float64, len(moments))
	for i, m := range moments {
		shifts[i] = float64(m.shift)
	}
	slices.Sort(shifts)
	return shifts[len(shifts)/2]
}

// lineFit is the sums of a least-squares fit.
type lineFit struct{ count, query, stored, querySquared, product float64 }

func (f *lineFit) add(moments []timeMoment) {
	for _, m := range moments {
		f.count++
		f.query += m.query
		f.stored += m.stored
		f.querySquared += m.query * m.query
		f.product += m.query * m.stored
	}
}

// line is the best fit. Moments that are too close together to give a rate leave it near the old line's.
func (f *lineFit) line(old timeLine, rules *timeRules) timeLine {
	const inertia = 1.0 // seconds²
	spread := f.querySquared - f.query*f.query/f.count
	together := f.product - f.query*f.stored/f.count
	rate := min(max((together+inertia*old.rate)/(spread+inertia), rules.slowest), rules.fastest)
	return timeLine{offset: (f.stored - rate*f.query) / f.count, rate: rate, shift: old.shift}
}

// follower follows one line, and corrects it on the way.
type follower struct {
	*aligner
	line timeLine
	fit  lineFit
	// cost is what a second of content takes from a run.
	cost float64
}

// extend goes on from a time of the query in a direction, 1 or -1, and returns the time at which it gave up.
// It has come a given number of seconds, and the farther it has come, the farther it can trust the line.
func (f *follower) extend(at, known, direction float64) float64 {
	const shortestStep, longestStep = 3, 30
	var loss float64
	for loss < f.rules.patience && f.inBoth(at, direction) {
		step := min(max(known/4, shortestStep), longestStep)
		from, to := min(at, at+direction*step), max(at, at+direction*step)
		moments := f.momentsAlong(f.line, from, to)
		gain := totalWeight(moments) - f.cost*f.contentBetween(from, to)
		if gain > 0 {
			f.fit.add(moments)
			f.line = f.fit.line(f.line, &f.rules)
		}
		loss = max(0, loss-gain)
		known += step
		at += direction * step
	}
	return at
}

// inBoth reports whether both recordings go on from a time of the query in a direction.
func (f *follower) inBoth(at, direction float64) bool {
	if direction > 0 {
		return at < f.query.end() && f.line.at(at) < f.stored.end()
	}
	return at > f.query.start() && f.line.at(at) > f.stored.start()
}

// contentBetween is the seconds of a stretch of the line that are not blank on both sides.
func (f *follower) contentBetween(from, to float64) float64 {
	return max(f.query.contentBetween(from, to), f.stored.contentBetween(f.line.at(from), f.line.at(to)))
}

// cut divides the moments of the line into runs. Each ends where its gain was greatest.
func (f *follower) cut(moments []timeMoment) (runs []timeRun) {
	for len(moments) > 0 {
		best, length := f.firstRun(moments)
		if f.rules.counts(best) {
			runs = append(runs, best)
		}
		moments = moments[length:]
	}
	return runs
}

// firstRun returns the run that begins at the first moment, and how many moments it has.
func (f *follower) firstRun(moments []timeMoment) (best timeRun, length int) {
	run := timeRun{line: f.line, from: moments[0].query, to: moments[0].query}
	for i, m := range moments {
		to := max(run.to, m.query)
		run.gain -= f.cost * f.contentBetween(run.to, to)
		if i > 0 && (run.gain < 0 || run.gain < best.gain-f.rules.patience) {
			break
		}
		run.to = to
		run.gain += float64(m.weight)
		run.weight += float64(m.total)
		if run.gain >= best.gain {
			best = run
			length = i + 1
		}
	}
	return best, length
}
