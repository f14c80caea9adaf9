package evidence

import (
	"math"
	"math/bits"
	"slices"

	"github.com/semblance/semblance/internal/detect"
)

var (
	// frameAlike is the most unlikeness of two marks that agree in place, and frameSeed that of two that may
	// start an alignment. Where the query has no places, they agree within frameAlikeUnplaced.
	frameAlike, frameSeed, frameAlikeUnplaced = int(knob("VALIKE", 17)), int(knob("VSEED", 10)), int(knob("VPALIKE", 10))
	// frameSlack is wider than a picture's: things move between frames, and a filmed screen is in perspective.
	frameSlack = knob("VSLACK", 0.035)
	// leastInFrame marks must agree in two frames, or leastUnplaced if the query has no places.
	leastInFrame, leastUnplaced = int(knob("VLEAST", 5)), int(knob("VPLEAST", 6))
)

// framePair is a frame of the query and a stored one, in which some marks agree.
type framePair struct {
	query, stored int // the frames' numbers
	// transform is not set for a private query.
	transform transform
	agreement
	variety variety
	// score compares this pair with others of the same query frame.
	score float64
	// confidence runs from near 0, where the marks that agree are barely too many for chance, to 1.
	confidence float64
}

// variety is some words that are all unlike each other. A horizon or a row of windows gives many marks of
// nearly one word, and that they agree with another horizon is one coincidence, not many.
type variety []uint32

var varietyBits = int(knob("VVAR", 7))

// with adds a word if it is new. More than mostWords would decide nothing.
func (v variety) with(word uint32) variety {
	const mostWords = 32
	isLike := func(other uint32) bool { return bits.OnesCount32(word^other) <= varietyBits }
	if len(v) == mostWords || slices.ContainsFunc(v, isLike) {
		return v
	}
	return append(v, word)
}

// frameAligner aligns frames, reusing its memory.
type frameAligner struct {
	private bool
	// last is the transform that last gave an alignment. A video's changes slowly if at all, so it finds
	// the frames that have too few marks to start one.
	last transform
	// alike has the pairs whose words are alike, in order of stored mark and then of unlikeness.
	alike, chosen []pair
	words         []uint32
}

// compare returns nil if too few marks agree.
func (f *frameAligner) compare(query, stored *frame) *framePair {
	a, least := f.align(query, stored), leastInFrame
	if f.private {
		least = leastUnplaced
	}
	var words variety
	for _, one := range a.pairs {
		words = words.with(stored.points[one.stored].Word)
	}
	if len(words) < least {
		return nil
	}
	p := &framePair{query: query.number, stored: stored.number, transform: a.transform, variety: words}
	if !p.count(query, stored, a, f) {
		return nil
	}
	f.last = a.transform
	p.confidence = min(1, float64(len(words)-least+2)/float64(least+2))
	for _, one := range a.pairs {
		likeness := 1 - float64(one.unlikeness)/float64(frameAlike+3)
		worth := likeness * likeness
		if !f.private {
			miss := a.apply(query.points[one.query].at).minus(stored.points[one.stored].at).squared()
			worth /= 1 + miss/(scoreMiss*scoreMiss)
		}
		p.score += worth
	}
	p.score /= math.Pow(float64(len(stored.points)), scorePower)
	if !f.private {
		// Most edits keep the middle in the middle. As a camera pans, that is true only at the right moment.
		offCentre := a.apply(query.middle()).minus(stored.middle()).squared()
		p.score *= 1 + centreBonus/(1+offCentre/(centreMiss*centreMiss))
	}
	return p
}

var centreBonus, centreMiss = knob("VCB", 0.3), knob("VCM", 0.02)

func (f *frame) middle() vector { return vector{f.corner.x / 2, f.corner.y / 2} }

var scoreMiss, scorePower = knob("VMISS", 0.015), knob("VNORM", 0.5)

func (f *frameAligner) align(query, stored *frame) alignment {
	if f.private {
		f.findAlike(query, stored, frameAlikeUnplaced)
		return f.alignUnplaced(query, stored)
	}
	f.findAlike(query, stored, frameAlike)
	var carried alignment
	if f.last != (transform{}) {
		carried = f.settle(query, stored, f.last)
	}
	if 3*len(carried.pairs) > max(len(stored.points), 6*leastInFrame) {
		return carried
	}
	seed := bestSeed(&query.picture, &stored.picture, f.choose(func(p pair) bool { return int(p.unlikeness) <= frameSeed }))
	if len(seed.pairs) < leastSeed {
		return carried
	}
	fresh := f.settle(query, stored, fitWithoutOutliers(&query.picture, &stored.picture, seed))
	if len(fresh.pairs) > len(carried.pairs) {
		return fresh
	}
	return carried
}

// findAlike compares every word with every other. For so few, that is quicker than an index, and misses none.
func (f *frameAligner) findAlike(query, stored *frame, limit int) {
	// A stored fingerprint that serves as a query does not say which bits are weak.
	const mostOfMark = 4
	mostBits := limit/2 + 2
	f.words = f.words[:0]
	for i := range query.points {
		f.words = append(f.words, query.points[i].Word)
	}
	f.alike = f.alike[:0]
	for j := range stored.points {
		first := len(f.alike)
		for _, flip := range [...]uint32{0, detect.MirrorMask} {
			word := stored.points[j].Word ^ flip
			for i, other := range f.words {
				if bits.OnesCount32(word^other) > mostBits {
					continue
				}
				if u := unlikeness(word^other, query.points[i].Weak); u <= limit {
					f.alike = append(f.alike, pair{query: uint16(i), stored: uint16(j), mirrored: flip != 0, unlikeness: uint8(u)})
				}
			}
		}
		slices.SortStableFunc(f.alike[first:], func(a, b pair) int { return int(a.unlikeness) - int(b.unlikeness) })
		f.alike = f.alike[:min(len(f.alike), first+2*mostOfMark)]
	}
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
	mirrored, growth := t.determinant() < 0, sizeSteps(t.zoom())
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
		if !(a.stretch() <= mostStretch) || mirrored != (a.determinant() < 0) {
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

// realign returns the alignment of a pair that has been compared, which keeps only its transform.
func (f *frameAligner) realign(query, stored *frame, p *framePair) alignment {
	f.findAlike(query, stored, frameAlike)
	return f.settle(query, stored, p.transform)
}

// members says which points of each frame are in the alignment.
func (a alignment) members(query, stored *frame) (inQuery, inStored []bool) {
	inQuery, inStored = make([]bool, len(query.points)), make([]bool, len(stored.points))
	for _, p := range a.pairs {
		inQuery[p.query] = true
		inStored[p.stored] = true
	}
	return inQuery, inStored
}
