package evidence

import (
	"math"

	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/internal/detect"
)

var Dump func(map[string]float64)

// The fewest agreeing marks of pictures that are related at all, and of a copy.
const leastShared, leastCopied = 7, 10

// findings sums up an alignment.
type findings struct {
	// pairs is the number that agree. In photoPairs of them, at least one mark is of a photograph.
	pairs, photoPairs float64
	// miss is the mean distance of a pair's marks, as a share of what is allowed for their size.
	miss float64
	// These count cells. A photo agrees if either side shows one, and conflicts if both do.
	agreeing, conflicting, photoAgreeing, photoConflicting float64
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
	var nPP, APP, APM, CPM, CG, close, onlyP float64 //TUNE
	for _, p := range a.pairs {
		if !query.points[p.query].Graphic && !stored.points[p.stored].Graphic {
			nPP++
		}
		if p.unlikeness <= 6 {
			close++
		}
	} //TUNE
	for _, c := range g.cells {
		if c.agrees() && c.photoSides() == 2 {
			APP++
		}
		if c.agrees() && 4*(c.graphic[0]+c.graphic[1]) <= c.marks[0]+c.marks[1] {
			APM++
		}
		if c.conflicts() && c.photoSides() == 1 {
			CPM++
		}
		if c.conflicts() && c.photoSides() == 0 {
			CG++
		}
		if !c.agrees() && !c.conflicts() && c.photoSides() > 0 {
			onlyP++
		}
	} //TUNE
	if f.agreeing == 0 {
		return unrelated()
	}
	if Dump != nil {
		Dump(map[string]float64{"nPP": nPP, "APP": APP, "APM": APM, "CM": CPM, "CG": CG, "close": close, "NP": onlyP, "n": f.pairs, "nP": f.photoPairs, "miss": f.miss, "A": f.agreeing, "C": f.conflicting, "AP": f.photoAgreeing, "CP": f.photoConflicting, "dens": f.density, "disp": f.disputed, "un": f.unanswered, "subj": f.subject, "oi": f.inner, "oo": f.outer})
	} //TUNE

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
	if f.pairs < leastCopied || f.miss > T("MISS", 1) {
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
	return f.inner > 0.75 && f.agreeing >= 4 && f.density > 0.55 && f.disputed < 0.1 && f.unanswered < 0.25
}

// photoAgrees reports whether the two show one photograph, whatever is written on it or round it. That
// must be more than an emblem, and must not be outweighed by other photographs.
func (f *findings) photoAgrees() bool {
	isLarge := f.photoAgreeing >= 4 && f.photoAgreeing >= 0.15*(f.agreeing+f.conflicting)
	return isLarge && f.photoPairs >= leastCopied && f.density > 0.3 && f.subject > 0.45 &&
		f.photoAgreeing >= 0.35*f.photoConflicting
}

// photoIsReplaced reports whether two pictures of one layout agree closely in one part and show
// different photographs in another, as in an ornate frame or a collage.
func (f *findings) photoIsReplaced() bool {
	return f.outer > 0.9 && f.density > 0.68 && f.photoConflicting > 0.25*f.photoAgreeing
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
		f.photoPairs += float64(count(!q.Graphic || !s.Graphic))
		sigma := math.Exp2((float64(s.Size) - detect.UnitSize) / fingerprint.SizeStepsPerOctave)
		f.miss += math.Sqrt(a.apply(q.at).minus(s.at).squared()) / (least + bySize*sigma) / f.pairs
	}
}

func (f *findings) addCells(g *grid) {
	var agreed, possibleInAgreeing, possibleInConflicting int
	var marks, answered [2]int
	for _, c := range g.cells {
		marks[0] += c.marks[0]
		marks[1] += c.marks[1]
		if c.agrees() {
			f.agreeing++
			f.photoAgreeing += float64(count(c.photoSides() > 0))
			agreed += c.agreed
			possibleInAgreeing += c.possible()
			answered[0] += c.marks[0]
			answered[1] += c.marks[1]
		} else if c.conflicts() {
			f.conflicting++
			f.photoConflicting += float64(count(c.photoSides() == 2))
			possibleInConflicting += c.possible()
		}
	}
	f.density = float64(agreed) / float64(possibleInAgreeing)
	f.disputed = float64(possibleInConflicting) / float64(possibleInAgreeing+possibleInConflicting)
	f.unanswered = 1 - min(float64(answered[0])/float64(marks[0]), float64(answered[1])/float64(marks[1]))
}

// rounded keeps the digits that mean something, and that every machine agrees on.
func rounded(x float64) float64 { return math.Round(x*1e4)/1e4 + 0 }

func (p *picture) fractions(v vector) [2]float64 {
	return [2]float64{rounded(v.x / p.corner.x), rounded(v.y / p.corner.y)}
}
