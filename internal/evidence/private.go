package evidence

import (
	"math"

	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/internal/detect"
)

// A private query has no positions, so its marks can agree only on size and angle. Chance does that more
// often, so their words must be more alike. Coverage is judged from the stored picture's positions alone.
const (
	privateSizes, privateAngles = 2, 5
	// A mark of a photograph agrees up to one unlikeness. Lettering, in which every page is much
	// like every other, must be within the second.
	privatelyAlike, nearlyEqual = 6, 3
	// privateSide is the number of cells along each side of the stored picture.
	privateSide = 6
	// leastInPiece marks must agree if only a piece of a photograph does. Among 100,000 pictures, chance gives 16.
	leastInPiece = 18
)

// comparePrivately judges the pose that a seed of hits agrees on.
func comparePrivately(query *picture, f fingerprint.Fingerprint, p pose) fingerprint.Evidence {
	var cells privateCells
	agreeing := 0
	marks := f.Marks()
	for i, unlikeness := range nearestAtPose(query, marks, p) {
		cells.add(marks[i], unlikeness)
		agreeing += count(unlikeness <= privatelyAlike)
	}
	if agreeing < leastCopied {
		return unrelated()
	}
	e := fingerprint.Evidence{Relation: fingerprint.Shares, Marks: agreeing, Coverage: rounded(cells.coverage())}
	e.QueryCoverage = rounded(float64(agreeing) / float64(len(query.points)))
	if cells.photoAgrees() && !cells.isOnlyTemplate() || cells.allAgrees() {
		e.Relation = fingerprint.Edited
	}
	return e
}

// nearestAtPose returns, for each stored mark, the unlikeness of the most alike mark of the query that
// has the pose. A mark of the query agrees with only one.
func nearestAtPose(query *picture, stored []fingerprint.Mark, p pose) []int {
	var flip uint32
	if p.mirrored {
		flip = detect.MirrorMask
	}
	bySize := query.wordsBySize()
	taken := make([]bool, len(query.points))
	nearest := make([]int, len(stored))
	for j, s := range stored {
		var partner uint16
		nearest[j] = privatelyAlike + 1
		for off := -privateSizes; off <= privateSizes; off++ {
			size := (int(s.Size) - p.size + off) & (fingerprint.SizeSteps - 1)
			for _, candidate := range bySize.between(size, size) {
				i, q := candidate.number, &query.points[candidate.number]
				u := unlikeness(candidate.word^s.Word^flip, candidate.weak)
				if u < nearest[j] && !taken[i] && p.near(poseOf(q.Mark, s, p.mirrored), privateSizes, privateAngles) {
					partner, nearest[j] = i, u
				}
			}
		}
		if nearest[j] <= privatelyAlike {
			taken[partner] = true
		}
	}
	return nearest
}

// commonestPose returns the mean of the largest set of hits that have about the same pose, and their number.
func commonestPose(hits []pair, poses []pose) (best pose, most int) {
	for i := 0; i < len(hits); i += 1 + len(hits)/mostSeeds {
		var agreeing, sizes, angles int
		last := -1
		for j, p := range poses {
			if int(hits[j].stored) != last && poses[i].near(p, privateSizes+1, privateAngles+1) {
				last = int(hits[j].stored)
				agreeing++
				sizes += wrapped(p.size-poses[i].size, fingerprint.SizeSteps)
				angles += wrapped(p.angle-poses[i].angle, fingerprint.AngleSteps)
			}
		}
		if agreeing > most {
			best, most = poses[i], agreeing
			best.size += int(math.Round(float64(sizes) / float64(agreeing)))
			best.angle += int(math.Round(float64(angles) / float64(agreeing)))
		}
	}
	return best, most
}

// wrapped brings a difference to within half of a period, which is a power of 2.
func wrapped(difference, period int) int { return (difference+period/2)&(period-1) - period/2 }

// privateCell counts the marks in one part of the stored picture.
type privateCell struct{ marks, photo, photoAgreed, graphicAgreed, equal float64 }

func (c *privateCell) add(other privateCell) {
	c.marks += other.marks
	c.photo += other.photo
	c.photoAgreed += other.photoAgreed
	c.graphicAgreed += other.graphicAgreed
	c.equal += other.equal
}

func (c privateCell) isPhoto() bool { return c.photo > 0 && 2*c.photo >= c.marks }

func (c privateCell) photoAgrees() bool { return c.isPhoto() && c.photoAgreed >= 0.15*c.photo }

type privateCells struct {
	cells [privateSide * privateSide]privateCell
	total privateCell
}

func (p *privateCells) add(m fingerprint.Mark, unlikeness int) {
	one := privateCell{marks: 1, equal: float64(count(unlikeness <= nearlyEqual))}
	if m.Graphic {
		one.graphicAgreed = float64(count(unlikeness <= privatelyAlike))
	} else {
		one.photo = 1
		one.photoAgreed = float64(count(unlikeness <= privatelyAlike))
	}
	column, row := int(m.X)*privateSide/fingerprint.PositionSteps, int(m.Y)*privateSide/fingerprint.PositionSteps
	p.cells[row*privateSide+column].add(one)
	p.total.add(one)
}

func cornerOfCell(i int) vector { return vector{float64(i % privateSide), float64(i / privateSide)} }

// photoAgrees reports whether one piece of the stored photograph is in the query. Stickers and frames
// agree in scattered cells, with the photograph between them. Captions agree far better than it does.
func (p *privateCells) photoAgrees() bool {
	var agreeing []vector
	var inAgreeing privateCell
	var withMarks, between, middle float64
	for i, c := range p.cells {
		withMarks += float64(count(c.marks >= 2))
		if c.photoAgrees() {
			agreeing = append(agreeing, cornerOfCell(i))
			inAgreeing.add(c)
		}
	}
	round := boxOf(agreeing)
	for i, c := range p.cells {
		isGap := c.isPhoto() && c.photo >= 2 && !c.photoAgrees() && round.holds(cornerOfCell(i))
		between += float64(count(isGap))
		if isInMiddle(i%privateSide, privateSide) && isInMiddle(i/privateSide, privateSide) {
			middle += float64(2*count(c.photoAgrees()) - count(isGap))
		}
	}
	all, cells := p.total, float64(len(agreeing))
	isOnePiece := cells >= 3 && cells >= 0.1*withMarks && cells >= 0.9*between && middle > -5
	photoShare, graphicShare := all.photoAgreed/all.photo, all.graphicAgreed/max(leastCopied, all.marks-all.photo)
	outweighsGraphics := photoShare >= 0.2*graphicShare && all.photoAgreed >= 0.13*all.graphicAgreed
	isEnough := all.photoAgreed >= leastCopied && photoShare > 0.06 && inAgreeing.photoAgreed > 0.17*inAgreeing.photo
	isBeyondChance := all.photoAgreed+all.graphicAgreed >= leastInPiece
	return isOnePiece && isEnough && isBeyondChance && outweighsGraphics
}

// isOnlyTemplate reports whether what agrees is mainly lettering, either of a picture that has little else,
// or in the loose way that any two pages of one typeface do.
func (p *privateCells) isOnlyTemplate() bool {
	all := p.total
	isDocument := all.photo < 0.25*all.marks && all.graphicAgreed > 0.8*all.photoAgreed
	isLoose := all.equal < 0.42*(all.photoAgreed+all.graphicAgreed)
	return isDocument || isLoose && all.graphicAgreed > max(60, all.photoAgreed)
}

// allAgrees is the test that a document can pass: many of its words are in the query, from all over it.
func (p *privateCells) allAgrees() bool {
	var disputed float64
	for _, c := range p.cells {
		if c.marks >= 2 && c.equal < agreeingShare*c.marks {
			disputed += c.marks
		}
	}
	all := p.total
	photoIsMissing := all.photo >= 2*leastCopied && all.photoAgreed < agreeingShare*all.photo
	return all.equal >= leastCopied && all.equal > 0.45*all.marks && disputed < 0.12*all.marks && !photoIsMissing
}

// coverage is the share of the cells with marks in which some agree.
func (p *privateCells) coverage() float64 {
	var agreeing, withMarks int
	for _, c := range p.cells {
		withMarks += count(c.marks > 0)
		agreeing += count(c.photoAgreed+c.graphicAgreed > 0.15*c.marks)
	}
	return float64(agreeing) / float64(withMarks)
}
