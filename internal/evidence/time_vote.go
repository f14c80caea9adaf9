package evidence

import (
	"cmp"
	"math"
	"slices"
)

const (
	// blockSeconds is about how much of the query votes together.
	blockSeconds = 10
	// A seed has the most votes within seedReach bins.
	seedReach = 3
)

// timeSeed is a line that the pairs of one block of the query voted for.
type timeSeed struct {
	line     timeLine
	from, to float64
	votes    float32
}

// ballot counts the votes of one block. A bin is a stored time for the block's middle.
type ballot struct {
	// origin is the time at which the first bin begins.
	origin, binSeconds float64
	// votes is for one rate, and best for all so far.
	votes []float32
	best  []rateVotes
	// bins has each pair's bin at that rate, and leading has the bins that are set in best.
	bins, leading []int32
}

type rateVotes struct{ votes, rate float32 }

// seeds returns the seeds of every block, those with most votes first.
func (a *aligner) seeds() (seeds []timeSeed) {
	length := a.query.end() - a.query.start()
	blocks := max(1, math.Round(length/blockSeconds))
	blockLength := length / blocks

	// A pair can be some way from its block's middle, which may then be outside the stored recording.
	const margin = 4 * blockSeconds
	// A pair is up to a bin from the line that it votes for. A bin is under the tolerance, so that no rounding
	// can put every pair of an exact copy just outside it.
	b := ballot{origin: -margin, binSeconds: 0.9 * a.rules.tolerance}
	b.votes = make([]float32, int((a.stored.seconds+2*margin)/b.binSeconds))
	b.best = make([]rateVotes, len(b.votes))

	rates := a.rates(blockLength)
	for block := range int(blocks) {
		from := a.query.start() + float64(block)*blockLength
		to := a.query.start() + float64(block+1)*blockLength
		a.scratch = a.pairs.sample(a.scratch[:0], from, to)
		for _, rate := range rates {
			b.count(a.scratch, (from+to)/2, rate, &a.rules)
		}
		seeds = b.appendSeeds(seeds, from, to)
	}
	slices.SortStableFunc(seeds, func(x, y timeSeed) int { return cmp.Compare(float64(y.votes), float64(x.votes)) })
	return seeds
}

// rates returns the rates to try, from 1 outwards. The nearest to any true rate is within the tolerance over a block.
func (a *aligner) rates(blockLength float64) []float64 {
	step := 3 * a.rules.tolerance / max(blockLength, 1)
	rates := []float64{1}
	for change := step; change < max(a.rules.fastest-1, 1-a.rules.slowest); change += step {
		if 1+change < a.rules.fastest {
			rates = append(rates, 1+change)
		}
		if 1-change > a.rules.slowest {
			rates = append(rates, 1-change)
		}
	}
	return rates
}

// count has the pairs vote at one rate. A pair votes for the two bins nearest to it.
func (b *ballot) count(pairs []timePair, middle, rate float64, rules *timeRules) {
	likelihood := float32(rules.likelihood(rate))
	b.bins = b.bins[:0]
	perSecond := 1 / b.binSeconds
	for _, p := range pairs {
		bin := int32((p.stored - rate*(p.query-middle) - b.origin) * perSecond)
		b.votes[bin] += p.weight
		b.votes[bin+1] += p.weight
		b.bins = append(b.bins, bin)
	}
	for _, first := range b.bins {
		for bin := first; bin <= first+1; bin++ {
			if votes := likelihood * b.votes[bin]; votes >= rules.leastVotes && votes > b.best[bin].votes {
				if b.best[bin].votes == 0 {
					b.leading = append(b.leading, bin)
				}
				b.best[bin] = rateVotes{votes: votes, rate: float32(rate)}
			}
			b.votes[bin] = 0
		}
	}
}

// appendSeeds appends the block's seeds, and clears the ballot for the next.
func (b *ballot) appendSeeds(seeds []timeSeed, from, to float64) []timeSeed {
	for _, bin := range b.leading {
		if !b.leads(int(bin)) {
			continue
		}
		rate := float64(b.best[bin].rate)
		stored := b.origin + float64(bin)*b.binSeconds
		line := timeLine{offset: stored - rate*(from+to)/2, rate: rate, shift: math.NaN()}
		seeds = append(seeds, timeSeed{line: line, from: from, to: to, votes: b.best[bin].votes})
	}
	for _, bin := range b.leading {
		b.best[bin] = rateVotes{}
	}
	b.leading = b.leading[:0]
	return seeds
}

// leads reports whether a bin has more votes than those just before it, and no fewer than those just after.
func (b *ballot) leads(bin int) bool {
	for i := 1; i <= seedReach; i++ {
		if b.best[bin-i].votes >= b.best[bin].votes || b.best[bin+i].votes > b.best[bin].votes {
			return false
		}
	}
	return true
}
