package evidence

import (
	"math/bits"
	"slices"

	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/internal/detect"
)

var (
	// frameAlike is the most unlikeness of two marks that agree in place, and frameSeed that of two that may
	// start an alignment. Where the query has no places, they agree within frameAlikeUnplaced.
	frameAlike, frameSeed, frameAlikeUnplaced = int(knob("VALIKE", 15)), int(knob("VSEED", 10)), int(knob("VPALIKE", 10))
	// frameSlack is wider than a picture's: things move between frames, and a filmed screen is in perspective.
	frameSlack = knob("VSLACK", 0.035)
	// leastInFrame marks must agree in two frames, or leastUnplaced if the query has no places.
	leastInFrame, leastUnplaced = int(knob("VLEAST", 5)), int(knob("VPLEAST", 6))
)

// variety is some details that are all unlike each other. A horizon or a striped sea gives many marks that
// face one way and have nearly one word. That they agree with another sea's is one coincidence, not many.
type variety []detail

type detail struct {
	word uint32
	// direction is the nearest of eight lines through the middle of a compass.
	direction uint8
}

func detailOf(m fingerprint.Mark) detail {
	const directions = 8
	const step = fingerprint.AngleSteps / 2 / directions
	return detail{m.Word, (m.Angle + step/2) / step % directions}
}

var varietyBits, mostInDirection = int(knob("VVAR", 7)), int(knob("VDIR", 4))

// with adds a detail if it is new.
func (v variety) with(d detail) variety {
	parallel := 0
	for _, other := range v {
		if other.direction == d.direction {
			parallel++
		}
		if parallel == mostInDirection || bits.OnesCount32(d.word^other.word) <= varietyBits {
			return v
		}
	}
	return append(v, d)
}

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
	a, least := f.align(query, stored), leastInFrame
	if f.private {
		least = leastUnplaced
	}
	var words variety
	for _, one := range a.pairs {
		words = words.with(detailOf(stored.points[one.stored].Mark))
	}
	if len(words) < least {
		return nil
	}
	aligned := newAlignedFrames(query, stored, a, !f.private)
	if !f.private {
		aligned.joinMoved(f.alike)
	}
	p := &framePair{
		query: query.number, stored: stored.number, transform: a.transform,
		variety: words, score: aligned.score(), confidence: min(1, float64(len(words)-least+2)/float64(least+2)),
	}
	var overlapping bool
	p.agreement, overlapping = aligned.agreement()
	if !overlapping {
		return nil
	}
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
	if 3*len(carried.pairs) > max(len(stored.points), 6*leastInFrame) {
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
			f.alike = slices.Insert(f.alike, at, pair{query: i, stored: uint16(j), mirrored: mirrored, unlikeness: uint8(u)})
			f.alike = f.alike[:min(len(f.alike), first+mostAlike)]
		}
	}
}

// mostAlike bounds the pairs of one stored mark, in a frame that repeats one detail.
const mostAlike = 6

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
