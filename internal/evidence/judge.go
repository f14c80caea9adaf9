package evidence

import (
	"math"

	"github.com/semblance/semblance/core/fingerprint"
)

var Dump func(map[string]float64)

// side is one of two aligned pictures.
type side struct {
	*picture
	// across takes its positions to the other's.
	across transform
	agreed []bool
	// overlap is the share of its area that lies within the other's frame.
	overlap float64
}

func sidesOf(query, stored *picture, a alignment) (q, s side) {
	q = side{picture: query, across: a.transform, agreed: make([]bool, len(query.points))}
	s = side{picture: stored, across: a.inverse(), agreed: make([]bool, len(stored.points))}
	for _, p := range a.pairs {
		q.agreed[p.query] = true
		s.agreed[p.stored] = true
	}
	q.overlap = areaOf(clip(q.frameIn(), stored.corner)) / math.Abs(a.determinant())
	s.overlap = q.overlap * math.Abs(a.determinant())
	return q, s
}

// frameIn returns the side's corners as they lie in the other picture.
func (s *side) frameIn() []vector {
	corners := box{high: s.corner}.corners()
	for i := range corners {
		corners[i] = s.across.apply(corners[i])
	}
	return corners[:]
}

func (p *picture) smallestSize() int {
	smallest := uint8(fingerprint.SizeSteps)
	for i := range p.points {
		smallest = min(smallest, p.points[i].Size)
	}
	return int(smallest)
}

// cell counts the marks in one part of the overlap, for the inner side and then the outer one.
type cell struct {
	marks, graphic [2]int
	agreed         int
}

// possible is the most marks that could have agreed.
func (c cell) possible() int { return max(c.agreed, min(c.marks[0], c.marks[1])) }

var cellShare = T("CSHARE", 0.2)

func (c cell) agrees() bool {
	return c.agreed > 0 && float64(c.agreed) >= cellShare*float64(c.possible())
}

func (c cell) conflicts() bool { return !c.agrees() && c.possible() >= 2 }

func (c cell) isGraphic(side int) bool { return 2*c.graphic[side] > c.marks[side] }

// grid divides the overlap into cells, along the axes of the inner side, which is the one that lies more within the other.
type grid struct {
	box
	columns, rows           int
	cells                   []cell
	outside, outsideGraphic [2]int
}

func newGrid(inner, outer *side) *grid {
	g := &grid{box: boxOf(clip(outer.frameIn(), inner.corner))}
	type counted struct {
		at              vector
		side            int
		graphic, agreed bool
	}
	var marks []counted
	var totals [2]int
	for k, s := range [2]*side{inner, outer} {
		other := [2]*side{outer, inner}[k]
		smallest := other.smallestSize() - sizeSteps(s.across.zoom())
		for i := range s.points {
			p := &s.points[i]
			at := s.across.apply(p.at)
			if !s.agreed[i] && !other.holds(at) {
				g.outside[k]++
				if p.Graphic {
					g.outsideGraphic[k]++
				}
				continue
			}
			if !s.agreed[i] && int(p.Size) < smallest {
				continue
			}
			if k == 0 {
				at = p.at
			}
			marks = append(marks, counted{at, k, p.Graphic, s.agreed[i] && k == 0})
			totals[k]++
		}
	}
	count := min(T1, max(9, float64(min(totals[0], totals[1]))/T2))
	size := g.high.minus(g.low)
	g.columns = max(1, int(math.Round(math.Sqrt(count*size.x/size.y))))
	g.columns = min(g.columns, int(count))
	g.rows = max(1, int(math.Round(count/float64(g.columns))))
	g.cells = make([]cell, g.columns*g.rows)
	for _, m := range marks {
		c := &g.cells[g.cellAt(m.at)]
		c.marks[m.side]++
		if m.graphic {
			c.graphic[m.side]++
		}
		if m.agreed {
			c.agreed++
		}
	}
	return g
}

var T1, T2 = T("T1", 64), T("T2", 4)

func (g *grid) cellAt(at vector) int {
	column := int(float64(g.columns) * (at.x - g.low.x) / (g.high.x - g.low.x))
	row := int(float64(g.rows) * (at.y - g.low.y) / (g.high.y - g.low.y))
	return max(0, min(g.rows-1, row))*g.columns + max(0, min(g.columns-1, column))
}

func judge(query, stored *picture, a alignment) fingerprint.Evidence {
	if len(a.pairs) < 6 {
		return unrelated()
	}
	q, s := sidesOf(query, stored, a)
	inner, outer := &s, &q
	if q.overlap > s.overlap {
		inner, outer = outer, inner
	}
	if !(inner.overlap > 0.01) {
		return unrelated()
	}
	g := newGrid(inner, outer)
	f := map[string]float64{"n": float64(len(a.pairs)), "oi": inner.overlap, "oo": outer.overlap, "stretch": a.stretch(), "cells": float64(len(g.cells)),
		"out": float64(g.outside[0]), "outG": float64(g.outsideGraphic[0]), "out1": float64(g.outside[1]), "out1G": float64(g.outsideGraphic[1])}
	for _, c := range g.cells {
		k := "N"
		if c.agrees() {
			k = "A"
		} else if c.conflicts() {
			k = "C"
		}
		switch {
		case c.marks[0]+c.marks[1] == 0:
			k = "E"
		case (c.isGraphic(0) || c.marks[0] == 0) && (c.isGraphic(1) || c.marks[1] == 0):
			k += "G"
		case c.isGraphic(0) || c.isGraphic(1):
			k += "M"
		default:
			k += "P"
		}
		f[k]++
		f[k+"p"] += float64(c.possible())
		f[k+"a"] += float64(c.agreed)
		f[k+"m"] += float64(c.marks[0])
		f[k+"o"] += float64(c.marks[1])
	}
	for _, p := range a.pairs {
		qp, sp := query.points[p.query], stored.points[p.stored]
		if !qp.Graphic && !sp.Graphic {
			f["nP"]++
		}
		if qp.Graphic && sp.Graphic {
			f["nG"]++
		}
		f["u"] += float64(p.unlikeness) / f["n"]
		if p.unlikeness <= 4 {
			f["close"]++
		}
		f["res"] += math.Sqrt(a.apply(qp.at).minus(sp.at).squared()) / min(1, a.zoom()) / f["n"]
	}
	if Dump != nil {
		Dump(f)
	}
	e := fingerprint.Evidence{Relation: fingerprint.Shares, Marks: len(a.pairs)}
	agree, conflict := f["AP"]+f["AG"]+f["AM"], f["CP"]+f["CG"]+f["CM"]
	if f["n"] >= 10 && (f["AP"] >= 0.2*(agree+conflict) && f["AP"] > f["CP"] || agree > 9*conflict) && inner.overlap > 0.4 {
		e.Relation = fingerprint.Edited
		if outer.overlap > 0.96 && agree > 19*conflict && a.stretch() < 1.02 && a.xx > 0.97 {
			e.Relation = fingerprint.Same
		}
	}
	share := agree / (agree + conflict + 1e-9)
	e.Coverage, e.QueryCoverage = rounded(s.overlap*share), rounded(q.overlap*share)
	for i, c := range g.corners() {
		o := inner.across.apply(c)
		if inner == &q {
			c, o = o, c
		}
		e.Region[i] = stored.fractions(c)
		e.QueryRegion[i] = query.fractions(o)
	}
	e.Distance = fingerprint.DistanceOf(e.Relation, e.Marks)
	return e
}

func rounded(x float64) float64 { return math.Round(x*1000) / 1000 }

func (p *picture) fractions(v vector) [2]float64 {
	return [2]float64{rounded(v.x / p.corner.x), rounded(v.y / p.corner.y)}
}
