package peaks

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
	// A peak counts itself, and its equals.
	count := 0
	for _, strength := range r.strengths[r.oldest:] {
		if strength >= p.strength {
			count++
		}
	}
	p.rank = float32(count-1) / (2 * rankReach)
	if p.rank < r.lowest {
		r.ranked = append(r.ranked, p)
	}
}
