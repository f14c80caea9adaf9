package evidence

import (
	"math"
	"slices"

	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/internal/detect"
)

const (
	// leastSeed is the fewest hits that can start an alignment.
	leastSeed = 3
	// alike is the most unlikeness of two marks that agree, once their places are known to.
	alike = 17
	// slack is how far apart they may be, as a share of a picture's side. Within a seed, they may also be
	// seedSlop of their distance from its first pair.
	slack, seedSlop = 0.02, 0.3
	// mostAlignments are tried: a photo may have moved within a frame that has not.
	mostAlignments = 3
	// mostSeeds of the hits are tried as the start of an alignment.
	mostSeeds = 48
	// The steps by which the poses of two pairs of one alignment may differ. A stretch turns details.
	seedSizes, seedAngles = 4, 9
	// mostStretch is the most that a copy is taken to be stretched one way.
	mostStretch = 2.6
)

// alignment is a transform from the query to a stored picture, with the pairs that agree on it.
// No mark is in two of them.
type alignment struct {
	transform
	pairs []pair
}

// comparePlaces aligns two pictures, starting from the hits, and returns the best evidence.
func comparePlaces(query *picture, f fingerprint.Fingerprint, hits []pair) fingerprint.Evidence {
	stored := pictureOf(f)
	best := unrelated()
	for range mostAlignments {
		seed := bestSeed(query, &stored, hits)
		if len(seed.pairs) < leastSeed {
			break
		}
		a := grow(query, &stored, seed)
		e := judge(query, &stored, a)
		if e.Distance < best.Distance {
			best = e
		}
		if best.Relation.IsCopy() {
			break
		}
		used := make([]bool, len(stored.points))
		for _, p := range slices.Concat(seed.pairs, a.pairs) {
			used[p.stored] = true
		}
		hits = slices.DeleteFunc(hits, func(p pair) bool { return used[p.stored] })
	}
	return best
}

// bestSeed returns the most hits that roughly agree with the transform that one of them implies.
func bestSeed(query, stored *picture, hits []pair) (best alignment) {
	poses := make([]pose, len(hits))
	for i, h := range hits {
		poses[i] = poseOf(query.points[h.query].Mark, stored.points[h.stored].Mark, h.mirrored)
	}
	var agreeing []pair
	for i := 0; i < len(hits); i += 1 + len(hits)/mostSeeds {
		origin := stored.points[hits[i].stored].at
		t := poses[i].transform().through(query.points[hits[i].query].at, origin)
		agreeing = agreeing[:0]
		for j, h := range hits {
			repeated := len(agreeing) > 0 && agreeing[len(agreeing)-1].stored == h.stored
			if repeated || !poses[i].near(poses[j], seedSizes, seedAngles) {
				continue
			}
			// The error of one pair's size and angle grows with the distance from it.
			at := stored.points[h.stored].at
			allowed := seedSlop*seedSlop*at.minus(origin).squared() + slack*slack
			if t.apply(query.points[h.query].at).minus(at).squared() <= allowed {
				agreeing = append(agreeing, h)
			}
		}
		if len(agreeing) > len(best.pairs) {
			best = alignment{t, append(best.pairs[:0], agreeing...)}
		}
	}
	return best
}

// grow fits a transform to a seed, and gathers all the pairs that agree with it, ever more strictly.
func grow(query, stored *picture, seed alignment) alignment {
	mirrored := seed.pairs[0].mirrored
	a := alignment{transform: fitWithoutOutliers(query, stored, seed)}
	candidates := alikePairs(query, stored, mirrored, a.transform)
	for _, slacks := range [...]float64{2.5, 1.5, 1, 1} {
		if !(a.stretch() <= mostStretch) || mirrored != (a.determinant() < 0) {
			return alignment{}
		}
		a.pairs = agreeingPairs(query, stored, candidates, a.transform, slacks*slack)
		if len(a.pairs) < leastSeed {
			return alignment{}
		}
		a.transform = fitTransform(query, stored, a.pairs, a.transform)
	}
	return a
}

// fitWithoutOutliers fits a seed, and then again and again without the pairs that fit worst.
func fitWithoutOutliers(query, stored *picture, seed alignment) transform {
	t, pairs := seed.transform, slices.Clone(seed.pairs)
	miss := func(p pair) float64 {
		return t.apply(query.points[p.query].at).minus(stored.points[p.stored].at).squared()
	}
	for {
		t = fitTransform(query, stored, pairs, seed.transform)
		var worst float64
		for _, p := range pairs {
			worst = max(worst, miss(p))
		}
		if !(worst > slack*slack) {
			return t
		}
		pairs = slices.DeleteFunc(pairs, func(p pair) bool { return miss(p) > 0.6*worst })
		if len(pairs) < leastSeed {
			return t
		}
	}
}

// alikePairs returns the pairs whose words are alike and whose sizes suit a transform, in order of stored mark.
func alikePairs(query, stored *picture, mirrored bool, t transform) []pair {
	var flip uint32
	if mirrored {
		flip = detect.MirrorMask
	}
	bySize := query.wordsBySize()
	growth := sizeSteps(t.zoom())
	var pairs []pair
	for j := range stored.points {
		word, expected := stored.points[j].Word^flip, int(stored.points[j].Size)-growth
		for _, q := range bySize.between(expected-sizeSlack, expected+sizeSlack) {
			if u := unlikeness(q.word^word, q.weak); u <= alike {
				pairs = append(pairs, pair{q.number, uint16(j), mirrored, uint8(u)})
			}
		}
	}
	return pairs
}

// sizedWords holds the words of a picture's marks side by side, in order of size.
type sizedWords struct {
	words []numberedWord
	// starts has the place of the first of each size.
	starts [fingerprint.SizeSteps + 1]uint16
}

type numberedWord struct {
	word, weak uint32
	number     uint16
}

func (p *picture) wordsBySize() sizedWords {
	s := sizedWords{words: make([]numberedWord, len(p.points))}
	for i := range p.points {
		s.starts[int(p.points[i].Size)+1]++
	}
	for size := range fingerprint.SizeSteps {
		s.starts[size+1] += s.starts[size]
	}
	next := s.starts
	for i := range p.points {
		m := &p.points[i]
		s.words[next[m.Size]] = numberedWord{m.Word, m.Weak, uint16(i)}
		next[m.Size]++
	}
	return s
}

// between returns the words from one size to another, which need not be sizes that a mark can have.
func (s *sizedWords) between(smallest, largest int) []numberedWord {
	first := min(max(smallest, 0), fingerprint.SizeSteps)
	end := min(max(largest+1, first), fingerprint.SizeSteps)
	return s.words[s.starts[first]:s.starts[end]]
}

// sizeSlack is how many steps a detail's size may differ from what the transform makes of it.
const sizeSlack = 3

func sizeSteps(zoom float64) int {
	return int(math.Round(fingerprint.SizeStepsPerOctave * math.Log2(zoom)))
}

// agreeingPairs returns the candidates whose positions and angles agree with a transform. The
// tolerance is a share of the side of whichever picture the transform makes the smaller.
func agreeingPairs(query, stored *picture, candidates []pair, t transform, tolerance float64) []pair {
	const leastCosine = 0.9
	tolerance *= min(1, t.zoom())
	back := t.inverse()
	taken := make([]bool, len(query.points))
	var pairs []pair
	for _, p := range candidates {
		q, s := &query.points[p.query], &stored.points[p.stored]
		if t.apply(q.at).minus(s.at).squared() > tolerance*tolerance {
			continue
		}
		if taken[p.query] || len(pairs) > 0 && pairs[len(pairs)-1].stored == p.stored {
			continue
		}
		// An angle is that of a gradient, which is turned by the transpose of the inverse.
		from, to := directionOf(int(q.Angle)), directionOf(int(s.Angle))
		turned := vector{back.xx*from.x + back.yx*from.y, back.xy*from.x + back.yy*from.y}
		if turned.x*to.x+turned.y*to.y >= leastCosine*math.Sqrt(turned.squared()) {
			pairs = append(pairs, p)
			taken[p.query] = true
		}
	}
	return pairs
}
