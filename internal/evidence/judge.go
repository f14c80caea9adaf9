package evidence

import (
	"math"

	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/internal/detect"
)

// The fewest agreeing marks of pictures that are related at all, and of a copy.
const leastShared, leastCopied = 7, 10

// findings sums up an alignment.
type findings struct {
	// pairs is the number that agree. Both marks are of a photograph in photoPairs of them, and at
	// least one is in partPhotoPairs.
	pairs, photoPairs, partPhotoPairs float64
	// photoPossible is the most pairs of a photograph that could have agreed.
	photoPossible float64
	// miss is the mean distance of a pair's marks, as a share of what is allowed for their size.
	miss float64
	// agreeing and conflicting count cells. The next two weigh each by how surely it shows a photograph.
	agreeing, conflicting, photoAgreeing, photoConflicting float64
	// twoPhotos is the number of cells in which two photographs conflict.
	twoPhotos float64
	// middle counts the cells that agree in the middle of the overlap, less half of its twoPhotos.
	middle float64
	// density is the share of the possible marks that agree, in the cells that do.
	density float64
	// disputed is the share of all possible marks that lie in cells which conflict.
	disputed float64
	// unanswered is the share of a side's marks in the overlap that lie in cells which do not agree, for
	// the side that has the greater share.
	unanswered float64
	// subject is the share of a side's photographic marks that lie in the overlap, likewise.
	subject float64
	// inner and outer are the shares of each side's area that lie in the overlap.
	inner, outer float64
}

// judge says what an alignment makes two pictures of each other.
func judge(query, stored *picture, a alignment) fingerprint.Evidence {
	if len(a.pairs) < leastShared {
		return unrelated()
	}
	q, s := sidesOf(query, stored, a)
	inner, outer := s, q
	if q.overlap > s.overlap {
		inner, outer = q, s
	}
	if !(outer.overlap > 1e-4) {
		return unrelated()
	}
	g := newGrid(inner, outer)
	f := findings{inner: inner.overlap, outer: outer.overlap, subject: max(q.subjectIn(s), s.subjectIn(q))}
	f.addPairs(query, stored, a)
	f.addCells(g)
	if f.agreeing == 0 {
		return unrelated()
	}

	e := fingerprint.Evidence{Relation: f.relation(a.transform), Marks: len(a.pairs)}
	e.Distance = fingerprint.DistanceOf(e.Relation, e.Marks)
	agreeingShare := f.agreeing / (f.agreeing + f.conflicting)
	e.Coverage = rounded(s.overlap * agreeingShare)
	e.QueryCoverage = rounded(q.overlap * agreeingShare)
	for i, corner := range g.agreeingBox().corners() {
		e.Region[i] = inner.fractions(corner)
		e.QueryRegion[i] = outer.fractions(inner.across.apply(corner))
	}
	if inner == q {
		e.Region, e.QueryRegion = e.QueryRegion, e.Region
	}
	return e
}

func (f *findings) relation(t transform) fingerprint.Relation {
	// Two shots of a scene differ by parallax, which no one transform explains.
	if f.pairs < leastCopied || f.miss > 0.95 {
		return fingerprint.Shares
	}
	if f.allAgrees() {
		const turn = 0.015
		upright := t.xx > 0 && math.Abs(t.xy) < turn && math.Abs(t.yx) < turn && t.stretch() < 1+2*turn
		if upright && f.outer > 0.97 && f.disputed < 0.04 && f.density > 0.7 && f.miss < 0.35 {
			return fingerprint.Same
		}
		return fingerprint.Edited
	}
	if f.photoAgrees() && !f.photoIsReplaced() {
		return fingerprint.Edited
	}
	return fingerprint.Shares
}

// allAgrees is the test for any picture, and the only one that a document can pass: most of one side is
// in the other, and neither has anything there that the other lacks.
func (f *findings) allAgrees() bool {
	isUndisputed := f.disputed < 0.06 && f.twoPhotos <= 3 && f.unanswered < 0.25
	photosDiffer := f.photoPossible >= leastCopied && f.partPhotoPairs < agreeingShare*f.photoPossible
	return f.inner > 0.75 && f.agreeing >= 4 && f.density > 0.58 && isUndisputed && !photosDiffer
}

// photoAgrees reports whether the two show one photograph, whatever is written on it or round it. That
// must be more than an emblem, and must not be outweighed by other photographs.
func (f *findings) photoAgrees() bool {
	// One watermark or caption on two photos puts their frames together, so that case needs more. A crop
	// that is set among other photos conflicts with them, so the other case needs less.
	shareOfCells, againstConflict := 0.15, 0.9
	if f.outer <= 0.6 {
		shareOfCells, againstConflict = 0.1, 0.42
	}
	isLarge := f.photoAgreeing >= max(2.2, shareOfCells*(f.agreeing+f.conflicting), againstConflict*f.photoConflicting)
	isPhoto := f.photoPairs >= leastShared && f.partPhotoPairs >= max(leastCopied, f.pairs/6)
	// A slide's emblem or shading can pass for a photograph, beside more lettering that agrees and some that does not.
	isTemplate := f.outer > 0.6 && f.partPhotoPairs < 0.55*f.pairs && f.disputed > 0.3
	return isLarge && isPhoto && !isTemplate && f.density > 0.3 && f.subject > 0.4
}

// photoIsReplaced reports whether two pictures of one layout agree closely in one part and show
// different photographs in another, as in an ornate frame or a collage.
func (f *findings) photoIsReplaced() bool {
	isHalf := f.twoPhotos > 0.45*f.photoAgreeing && f.disputed > 0.34
	return f.outer > 0.9 && f.density > 0.55 && (isHalf || f.middle < 0)
}

// subjectIn is the share of the side's photographic marks that lie within the other's frame.
func (s *side) subjectIn(other *side) float64 {
	var within, all int
	for i := range s.points {
		if !s.points[i].Graphic {
			within += count(other.holds(s.across.apply(s.points[i].at)))
			all++
		}
	}
	return float64(within) / float64(max(all, leastCopied))
}

func (f *findings) addPairs(query, stored *picture, a alignment) {
	// A pair may be this share of the smaller picture's side apart, and this share of its σ more.
	const bySide, bySize = 0.007, 0.2
	f.pairs = float64(len(a.pairs))
	least := bySide * min(1, a.zoom())
	for _, p := range a.pairs {
		q, s := &query.points[p.query], &stored.points[p.stored]
		f.photoPairs += float64(count(!q.Graphic && !s.Graphic))
		f.partPhotoPairs += float64(count(!q.Graphic || !s.Graphic))
		sigma := math.Exp2((float64(s.Size) - detect.UnitSize) / fingerprint.SizeStepsPerOctave)
		f.miss += math.Sqrt(a.apply(q.at).minus(s.at).squared()) / (least + bySize*sigma) / f.pairs
	}
}

func (f *findings) addCells(g *grid) {
	var agreed, possibleInAgreeing, possibleInConflicting int
	var marks, answered [2]int
	for i, c := range g.cells {
		inMiddle := float64(count(isInMiddle(i%g.columns, g.columns) && isInMiddle(i/g.columns, g.rows)))
		marks[0] += c.marks[0]
		marks[1] += c.marks[1]
		f.photoPossible += float64(min(c.marks[0]-c.graphic[0], c.marks[1]-c.graphic[1]))
		if c.agrees() {
			f.agreeing++
			f.middle += inMiddle
			f.photoAgreeing += [...]float64{0, 0.3, 1}[c.photoSides()]
			agreed += c.agreed
			possibleInAgreeing += c.possible()
			answered[0] += c.marks[0]
			answered[1] += c.marks[1]
		} else if c.conflicts() {
			f.conflicting++
			f.photoConflicting += [...]float64{0.05, 0.25, 1}[c.photoSides()]
			if c.photoSides() == 2 {
				f.twoPhotos++
				f.middle -= inMiddle / 2
			}
			possibleInConflicting += c.possible()
		}
	}
	f.density = float64(agreed) / float64(possibleInAgreeing)
	f.disputed = float64(possibleInConflicting) / float64(possibleInAgreeing+possibleInConflicting)
	f.unanswered = 1 - min(float64(answered[0])/float64(marks[0]), float64(answered[1])/float64(marks[1]))
}

// isInMiddle reports whether one of n columns or rows is clear of the outer sixths.
func isInMiddle(i, n int) bool { return 6*min(i, n-1-i) >= n }

// rounded keeps the digits that mean something, and that every machine agrees on.
func rounded(x float64) float64 { return math.Round(x*1e4)/1e4 + 0 }

func (p *picture) fractions(v vector) [2]float64 {
	return [2]float64{rounded(v.x / p.corner.x), rounded(v.y / p.corner.y)}
}
