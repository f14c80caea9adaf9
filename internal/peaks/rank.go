package peaks

import "github.com/semblance/semblance/internal/vec"

// rankReach is how many seconds before and after a peak it is compared with others. Ranks, unlike
// strengths, do not depend on the level, and give a quiet passage as many marks as a loud one.
const rankReach = 1.5

// ranking gives each of a stream of peaks its rank, and keeps those above the lowest.
type ranking struct {
	lowest float32
	recent []peak
	// strengths are those of recent, side by side for the sake of speed.
	strengths []float32
	// recent[next] is the first that has no rank yet, and recent[oldest] the first within its reach.
	oldest, next int
	// A peak no stronger than bar is too weak to keep, for as long as oldest is before barLasts.
	// That saves most of the counting.
	bar      float32
	barLasts int
	// ranked are in order of their frames.
	ranked []peak
}

func (r *ranking) add(p peak) {
	for r.next < len(r.recent) && p.seconds-r.recent[r.next].seconds > rankReach {
		r.rankNext()
	}
	if r.oldest > len(r.recent)/2 {
		r.recent = append(r.recent[:0], r.recent[r.oldest:]...)
		r.strengths = append(r.strengths[:0], r.strengths[r.oldest:]...)
		r.next -= r.oldest
		r.barLasts -= r.oldest
		r.oldest = 0
	}
	r.recent = append(r.recent, p)
	r.strengths = append(r.strengths, p.strength)
}

func (r *ranking) finish() {
	for r.next < len(r.recent) {
		r.rankNext()
	}
}

func (r *ranking) rankNext() {
	p := r.recent[r.next]
	r.next++
	for p.seconds-r.recent[r.oldest].seconds > rankReach {
		r.oldest++
	}
	if r.oldest < r.barLasts && p.strength <= r.bar {
		return
	}
	// A peak counts its equals, but not itself.
	stronger := vec.CountAtLeast(r.strengths[r.oldest:], p.strength) - 1
	surplus := stronger - int(r.lowest*2*rankReach)
	if surplus < 0 {
		p.rank = float32(stronger) / (2 * rankReach)
		r.ranked = append(r.ranked, p)
		return
	}
	// So many of the stronger peaks can pass out of reach, and still leave enough.
	r.bar = p.strength
	r.barLasts = r.oldest + surplus
}
