package evidence

import (
	"math"
	"math/bits"
	"slices"

	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/internal/detect"
)

const (
	// frameAlike is the most unlikeness of two marks that agree in place, and frameSeed that of two that may
	// start an alignment. Where the query has no places, they agree within frameAlikeUnplaced.
	frameAlike, frameSeed, frameAlikeUnplaced = 15, 10, 10
	// frameSlack is wider than a picture's: things move between frames, and a filmed screen is in perspective.
	frameSlack = 0.035
	// mostAlike bounds the pairs of one stored mark, in a frame that repeats one detail.
	mostAlike = 6
)

// frameAligner aligns frames, reusing its memory.
type frameAligner struct {
	private bool
	// last is the transform that last gave an alignment. A video's changes slowly if at all, so it finds
	// the frames that have too few marks to start one.
	last transform
	// alike has the pairs whose words are alike, in order of mirroring, stored mark and unlikeness.
	alike, chosen []pair
	near          []uint16
}

// compare returns nil if too few marks agree.
func (f *frameAligner) compare(query, stored *frame) *framePair {
	a := f.align(query, stored)
	p := &framePair{query: query.number, stored: stored.number, variety: varietyOf(stored, a.pairs)}
	p.confidence = p.variety.confidence(f.private)
	if len(p.variety) < leastInRun && !f.private {
		if unmoved, ok := f.alignUnmoved(query, stored); ok {
			a = unmoved
			p.isPlain = true
			p.confidence = 1
		}
	}
	if p.confidence == 0 {
		return nil
	}

	aligned := newAlignedFrames(query, stored, a, !f.private)
	if !f.private {
		aligned.joinMoved(f.alike)
	}
	counts, overlapping := aligned.agreement()
	if !overlapping {
		return nil
	}
	p.agreement = counts
	p.score = aligned.score()
	// An empty scene agrees with every backdrop mark, and must not outdo the moment that has the same action.
	const leastMissed, penalty = 5, 0.5
	if counts.moving.dissents(counts.lasting, leastMissed) {
		p.score *= penalty
	}
	p.transform = a.transform
	f.last = a.transform
	return p
}

func (f *frameAligner) align(query, stored *frame) alignment {
	if f.private {
		f.alike = f.alike[:0]
		f.addAlike(query, stored, false, frameAlikeUnplaced)
		f.addAlike(query, stored, true, frameAlikeUnplaced)
		return f.alignUnplaced(query, stored)
	}
	carried := f.realign(query, stored, f.last)
	// No other alignment would do much better than a third of the marks.
	if len(carried.pairs) > max(len(stored.points)/3, 2*leastInFrame) {
		return carried
	}
	f.addAlike(query, stored, !f.last.mirrors(), frameAlike)
	seeds := f.choose(func(p pair) bool { return int(p.unlikeness) <= frameSeed })
	seed := bestSeed(&query.picture, &stored.picture, seeds)
	if len(seed.pairs) < leastSeed {
		return carried
	}
	fresh := f.settle(query, stored, fitWithoutOutliers(&query.picture, &stored.picture, seed))
	if len(fresh.pairs) > len(carried.pairs) {
		return fresh
	}
	return carried
}

// alignUnmoved is for plain frames, such as a shape on a flat ground. Their marks are too alike, and their
// angles too uncertain, to find an edit by. It reports whether most marks of each agree just where they are.
func (f *frameAligner) alignUnmoved(query, stored *frame) (a alignment, ok bool) {
	const leastShare = 0.4
	a.transform = transform{xx: stored.corner.x / query.corner.x, yy: stored.corner.y / query.corner.y}
	taken := make([]bool, len(query.points))
	for _, p := range f.alike {
		q, s := &query.points[p.query], &stored.points[p.stored]
		repeated := taken[p.query] || len(a.pairs) > 0 && a.pairs[len(a.pairs)-1].stored == p.stored
		sameSize := max(q.Size, s.Size)-min(q.Size, s.Size) <= sizeSlack
		if !repeated && !p.mirrored && sameSize && a.apply(q.at).minus(s.at).squared() <= frameSlack*frameSlack {
			a.pairs = append(a.pairs, p)
			taken[p.query] = true
		}
	}
	kept := 0
	for i := range query.points {
		kept += count(!query.points[i].Spare)
	}
	least := max(leastSeed, int(math.Ceil(leastShare*float64(max(kept, len(stored.points))))))
	return a, len(a.pairs) >= least
}

// realign aligns two frames, starting from a transform.
func (f *frameAligner) realign(query, stored *frame, t transform) alignment {
	f.alike = f.alike[:0]
	f.addAlike(query, stored, t.mirrors(), frameAlike)
	return f.settle(query, stored, t)
}

func (t transform) mirrors() bool { return t.determinant() < 0 }

// addAlike compares every word with every other. For so few, that is quicker than an index, and misses none.
func (f *frameAligner) addAlike(query, stored *frame, mirrored bool, limit int) {
	var flip uint32
	if mirrored {
		flip = detect.MirrorMask
	}
	for j, word := range stored.words {
		first := len(f.alike)
		f.near = appendNear(f.near[:0], query.words, word^flip, (limit+fingerprint.MaxWeakBits)/2)
		for _, i := range f.near {
			u := unlikeness(word^flip^query.words[i], query.points[i].Weak)
			if u > limit {
				continue
			}
			at := len(f.alike)
			for at > first && int(f.alike[at-1].unlikeness) > u {
				at--
			}
			found := pair{query: i, stored: uint16(j), mirrored: mirrored, unlikeness: uint8(u)}
			f.alike = slices.Insert(f.alike, at, found)
			f.alike = f.alike[:min(len(f.alike), first+mostAlike)]
		}
	}
}

// appendNear appends the places of the words that differ from one in at most some bits.
func appendNear(places []uint16, words []uint32, word uint32, mostBits int) []uint16 {
	for i, other := range words {
		if bits.OnesCount32(word^other) <= mostBits {
			places = append(places, uint16(i))
		}
	}
	return places
}

// choose returns some of the alike pairs, until its next call.
func (f *frameAligner) choose(wanted func(pair) bool) []pair {
	f.chosen = f.chosen[:0]
	for _, p := range f.alike {
		if wanted(p) {
			f.chosen = append(f.chosen, p)
		}
	}
	return f.chosen
}

// settle gathers the pairs that agree with a rough transform, and fits it to them.
func (f *frameAligner) settle(query, stored *frame, t transform) alignment {
	if !(t.stretch() <= mostStretch) {
		return alignment{}
	}
	mirrored, growth := t.mirrors(), sizeSteps(t.zoom())
	candidates := f.choose(func(p pair) bool {
		difference := int(stored.points[p.stored].Size) - int(query.points[p.query].Size) - growth
		return p.mirrored == mirrored && max(difference, -difference) <= sizeSlack+1
	})
	a := alignment{transform: t}
	for _, slacks := range [...]float64{2, 1.3, 1} {
		a.pairs = agreeingPairs(&query.picture, &stored.picture, candidates, a.transform, slacks*frameSlack)
		if len(a.pairs) < leastSeed {
			return alignment{}
		}
		a.transform = fitTransform(&query.picture, &stored.picture, a.pairs, a.transform)
		if !(a.stretch() <= mostStretch) || mirrored != a.mirrors() {
			return alignment{}
		}
	}
	return a
}

// alignUnplaced returns the most pairs that agree on a change of size and angle.
func (f *frameAligner) alignUnplaced(query, stored *frame) (best alignment) {
	const sizes, angles = 3, 6
	poses := make([]pose, len(f.alike))
	for i, p := range f.alike {
		poses[i] = poseOf(query.points[p.query].Mark, stored.points[p.stored].Mark, p.mirrored)
	}
	taken := make([]bool, len(query.points))
	for i := 0; i < len(poses); i += 1 + len(poses)/mostSeeds {
		clear(taken)
		f.chosen = f.chosen[:0]
		for j, p := range f.alike {
			repeated := taken[p.query] || len(f.chosen) > 0 && f.chosen[len(f.chosen)-1].stored == p.stored
			if !repeated && poses[i].near(poses[j], sizes, angles) {
				f.chosen = append(f.chosen, p)
				taken[p.query] = true
			}
		}
		if len(f.chosen) > len(best.pairs) {
			best.pairs = append(best.pairs[:0], f.chosen...)
		}
	}
	return best
}
