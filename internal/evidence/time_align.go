package evidence

import (
	"cmp"
	"math"
	"slices"
)

// Alignment in time, for sound and video alike. Where two recordings share a stretch, the pairs of
// moments at which they look alike lie on a line: stored = offset + rate × query.
//
//  1. Each block of the query votes for lines, which are seeds (time_vote.go).
//  2. The best seeds are followed both ways, and cut where the pairs thin out (time_follow.go).
//  3. The best of those runs are kept, if they explain something new (this file).
//
// Following a line costs the same however often either side repeats itself, and all the following has
// a budget in proportion to the two lengths.

// timePair is a moment of the query and a moment of the stored recording that look alike, in seconds.
type timePair struct {
	query, stored float64
	// weight is how much the pair says. A moment of the stored recording counts for its heaviest pair.
	weight float32
	// bonus adds to the weight of a run, which chooses among runs, but not to its gain, which says where it ends.
	bonus float32
	// shift is any other difference that must stay the same along a line, as that of pitch must. It may be 0.
	shift float32
}

// timeLine is one placing of the query in the stored recording.
type timeLine struct {
	offset, rate float64
	// shift is that of the line's pairs, or NaN while it is not known.
	shift float64
}

// at is the stored time that answers to a time of the query.
func (l timeLine) at(query float64) float64 { return l.offset + l.rate*query }

// timePairs gives the pairs of two recordings, for a range of the query's time. A pair may lie a little
// past the range's end, but is given for only one of two ranges that meet.
type timePairs interface {
	// sample appends pairs to vote with. Where the recordings repeat themselves it should leave out
	// the later repeats, so that there are at most a few for each mark of the two.
	sample(dst []timePair, from, to float64) []timePair
	// along appends every pair that [timeRules.fits] a line.
	along(dst []timePair, line timeLine, from, to float64) []timePair
}

// timeRules is what a medium asks of an alignment. Weights are those of distinct moments of the stored side.
type timeRules struct {
	// tolerance is how many seconds a pair may be from its line, and shiftTolerance how far its shift may be.
	tolerance, shiftTolerance float64
	// slowest and fastest bound the rate.
	slowest, fastest float64
	// rateDoubt says how much less likely a line is for each halving or doubling of the speed.
	rateDoubt float64
	// leastVotes is the weight of pairs that a seed needs in one block.
	leastVotes float32
	// A run gains the weight of its moments, and loses some for each second of content that it spans:
	// leastCost, or costShare of what a second of its seed gained, if that is more.
	leastCost, costShare float64
	// patience is how much a run may lose before it ends, and leastGain what it needs to count.
	patience, leastGain float64
	// changeCost is how much more a run needs if it changes the rate or the shift. Chance has many such
	// lines to choose from, and only one that changes nothing.
	changeCost float64
	// repeatShare is how much of a run's weight another must have to be a second showing of the same stretch.
	// A chorus that only resembles the first has less.
	repeatShare float64
}

// unchanged reports whether a run has no shift, and a rate of 1 as nearly as its length can tell.
func (r *timeRules) unchanged(run timeRun) bool {
	const clockError = 0.0005
	change := math.Abs(run.line.rate - 1)
	return run.line.shift == 0 && (change <= clockError || change*(run.to-run.from) <= r.tolerance)
}

// likelihood is 1 for a line that keeps the speed, as most copies do.
func (r *timeRules) likelihood(rate float64) float64 {
	return 1 / (1 + r.rateDoubt*(max(rate, 1/rate)-1))
}

// counts reports whether a run has more than chance would give it.
func (r *timeRules) counts(run timeRun) bool {
	if r.unchanged(run) {
		return run.gain >= r.leastGain
	}
	return run.gain >= r.leastGain+r.changeCost
}

func (r *timeRules) fits(p timePair, line timeLine) bool {
	otherShift := math.Abs(float64(p.shift)-line.shift) > r.shiftTolerance // false for NaN
	return math.Abs(p.stored-line.at(p.query)) <= r.tolerance && !otherShift
}

// timeRun is a stretch of the query that is in the stored recording.
type timeRun struct {
	line timeLine
	// from and to are times of the query.
	from, to float64
	// weight is that of all its pairs, and gain is as in [timeRules].
	weight, gain float64
}

// aligner aligns one query with one stored recording.
type aligner struct {
	rules         timeRules
	pairs         timePairs
	query, stored *timeline
	// budget is how many more seconds of the query may be read along lines.
	budget  float64
	scratch []timePair
}

const (
	// The budget, in seconds, for each second of the two recordings, and for the shortest.
	budgetPerSecond, leastBudget = 20, 600
)

// alignInTime returns the runs that two recordings share, the heaviest first.
func alignInTime(rules timeRules, pairs timePairs, query, stored *timeline) []timeRun {
	a := aligner{
		rules: rules, pairs: pairs, query: query, stored: stored,
		budget: leastBudget + budgetPerSecond*(query.seconds+stored.seconds),
	}
	// Whole copies are the commonest, and in a loop no vote could tell their line from its neighbours.
	runs := a.follow(timeSeed{line: timeLine{rate: 1, shift: math.NaN()}, to: query.start() + blockSeconds}, nil)
	found := newTimeCover(query, stored)
	found.add(runs...)
	for _, seed := range a.seeds() {
		if a.budget < 0 {
			break
		}
		more := a.follow(seed, found)
		found.add(more...)
		runs = append(runs, more...)
	}
	return a.choose(runs)
}

// choose keeps each run that is mostly new on both sides, or on one side and about as heavy as the
// run that it repeats on the other.
func (a *aligner) choose(runs []timeRun) (chosen []timeRun) {
	slices.SortStableFunc(runs, func(x, y timeRun) int { return cmp.Compare(y.weight, x.weight) })
	taken := newTimeCover(a.query, a.stored)
	for _, run := range runs {
		queryRival := taken.query.rival(run.from, run.to)
		storedRival := taken.stored.rival(run.line.at(run.from), run.line.at(run.to))
		if min(queryRival, storedRival) == 0 && run.weight >= a.rules.repeatShare*max(queryRival, storedRival) {
			taken.add(run)
			chosen = append(chosen, run)
		}
	}
	return chosen
}

// timeCover says which times of the two sides are in some run.
type timeCover struct{ query, stored coverCells }

func newTimeCover(query, stored *timeline) *timeCover {
	return &timeCover{
		query:  make(coverCells, int(query.seconds*cellsPerSecond)+1),
		stored: make(coverCells, int(stored.seconds*cellsPerSecond)+1),
	}
}

func (c *timeCover) add(runs ...timeRun) {
	for _, run := range runs {
		c.query.raise(run.from, run.to, run.weight)
		c.stored.raise(run.line.at(run.from), run.line.at(run.to), run.weight)
	}
}

// holds reports whether a stretch of a line has nothing new on either side.
func (c *timeCover) holds(line timeLine, from, to float64) bool {
	return !slices.Contains(c.query.between(from, to), 0) &&
		!slices.Contains(c.stored.between(line.at(from), line.at(to)), 0)
}

// coverCells has, for each cell of time, the weight of the heaviest run over it, or 0.
type coverCells []float32

const cellsPerSecond = 4

func (c coverCells) between(from, to float64) coverCells {
	cell := func(seconds float64) int { return min(max(int(seconds*cellsPerSecond), 0), len(c)-1) }
	return c[cell(from) : cell(to)+1]
}

func (c coverCells) raise(from, to, weight float64) {
	cells := c.between(from, to)
	for i := range cells {
		cells[i] = max(cells[i], float32(weight))
	}
}

// rival is the weight of the heaviest run over a stretch, or 0 if most of the stretch is in none.
func (c coverCells) rival(from, to float64) float64 {
	cells := c.between(from, to)
	free := 0
	for _, weight := range cells {
		if weight == 0 {
			free++
		}
	}
	if 2*free > len(cells) {
		return 0
	}
	return float64(slices.Max(cells))
}
