package evidence

import "math"

// side is one of two aligned pictures.
type side struct {
	*picture
	// across takes its positions to the other's.
	across transform
	agreed []bool
	// overlap is the share of its area that lies within the other's frame.
	overlap float64
}

func sidesOf(query, stored *picture, a alignment) (q, s *side) {
	q = &side{picture: query, across: a.transform, agreed: make([]bool, len(query.points))}
	s = &side{picture: stored, across: a.inverse(), agreed: make([]bool, len(stored.points))}
	for _, p := range a.pairs {
		q.agreed[p.query] = true
		s.agreed[p.stored] = true
	}
	s.overlap = areaOf(clip(q.frameAcross(), stored.corner))
	q.overlap = s.overlap / math.Abs(a.determinant())
	return q, s
}

// frameAcross returns the side's corners as they lie in the other picture.
func (s *side) frameAcross() []vector {
	corners := box{high: s.corner}.corners()
	for i := range corners {
		corners[i] = s.across.apply(corners[i])
	}
	return corners[:]
}

func (p *picture) smallestSize() int {
	smallest := uint8(math.MaxUint8)
	for i := range p.points {
		smallest = min(smallest, p.points[i].Size)
	}
	return int(smallest)
}

// cell counts the marks in one part of the overlap, of the inner side and then of the outer one.
type cell struct {
	marks, graphic [2]int
	agreed         int
}

// possible is the most marks that could have agreed. Either side may have spent its marks elsewhere.
func (c cell) possible() int { return max(c.agreed, min(c.marks[0], c.marks[1])) }

// agreeingShare of a cell's possible marks is more than chance gives, and less than heavy edits leave.
const agreeingShare = 0.2

func (c cell) agrees() bool {
	return c.agreed > 0 && float64(c.agreed) >= agreeingShare*float64(c.possible())
}

// conflicts reports whether each side has details there that the other lacks. A cell with too few
// marks neither agrees nor conflicts.
func (c cell) conflicts() bool { return !c.agrees() && c.possible() >= 2 }

// photoSides is the number of sides on which the cell is not mostly graphics.
func (c cell) photoSides() (n int) {
	for side, marks := range c.marks {
		if marks > 0 && 2*c.graphic[side] <= marks {
			n++
		}
	}
	return n
}

// grid divides the overlap of two pictures into cells, along the axes of the inner side, which is
// the one that lies more within the other.
type grid struct {
	box
	columns, rows int
	cells         []cell
}

// A grid has a cell for every marksPerCell that could agree, within limits.
const fewestCells, mostCells, marksPerCell = 9, 64, 4

// placed is a mark that the other side could have too, with its position in the inner side.
type placed struct {
	at              vector
	graphic, agreed bool
}

func newGrid(inner, outer *side) *grid {
	marks := [2][]placed{inner.comparable(outer, transform{xx: 1, yy: 1}), outer.comparable(inner, outer.across)}
	cells := min(mostCells, max(fewestCells, float64(min(len(marks[0]), len(marks[1])))/marksPerCell))
	g := &grid{box: boxOf(clip(outer.frameAcross(), inner.corner))}
	size := g.high.minus(g.low)
	g.columns = int(max(1, min(cells, math.Round(math.Sqrt(cells*size.x/size.y)))))
	g.rows = int(max(1, math.Round(cells/float64(g.columns))))
	g.cells = make([]cell, g.columns*g.rows)
	for side := range marks {
		for _, m := range marks[side] {
			c := &g.cells[g.cellAt(m.at)]
			c.marks[side]++
			if m.graphic {
				c.graphic[side]++
			}
			if m.agreed && side == 0 {
				c.agreed++
			}
		}
	}
	return g
}

// comparable returns the marks that lie within the other side's frame and are not too fine for it to show.
func (s *side) comparable(other *side, toInner transform) []placed {
	smallest := other.smallestSize() - sizeSteps(s.across.zoom())
	marks := make([]placed, 0, len(s.points))
	for i := range s.points {
		p := &s.points[i]
		if s.agreed[i] || int(p.Size) >= smallest && other.holds(s.across.apply(p.at)) {
			marks = append(marks, placed{toInner.apply(p.at), p.Graphic, s.agreed[i]})
		}
	}
	return marks
}

func (g *grid) cellAt(at vector) int {
	column := int(float64(g.columns) * (at.x - g.low.x) / (g.high.x - g.low.x))
	row := int(float64(g.rows) * (at.y - g.low.y) / (g.high.y - g.low.y))
	return max(0, min(g.rows-1, row))*g.columns + max(0, min(g.columns-1, column))
}

// agreeingBox returns the box round the cells that agree. On a side where nothing beyond it conflicts,
// it reaches to the edge of the overlap, since blank parts have no marks to agree.
func (g *grid) agreeingBox() box {
	var agreeing, conflicting []vector
	size := vector{(g.high.x - g.low.x) / float64(g.columns), (g.high.y - g.low.y) / float64(g.rows)}
	for i, c := range g.cells {
		low := vector{g.low.x + float64(i%g.columns)*size.x, g.low.y + float64(i/g.columns)*size.y}
		if c.agrees() {
			agreeing = append(agreeing, low, vector{low.x + size.x, low.y + size.y})
		} else if c.conflicts() {
			conflicting = append(conflicting, vector{low.x + size.x/2, low.y + size.y/2})
		}
	}
	inside, found := boxOf(agreeing), g.box
	var left, right, above, below int
	for _, v := range conflicting {
		left += count(v.x < inside.low.x)
		right += count(v.x > inside.high.x)
		above += count(v.y < inside.low.y)
		below += count(v.y > inside.high.y)
	}
	const stray = 1 // cell
	if left > stray {
		found.low.x = inside.low.x
	}
	if right > stray {
		found.high.x = inside.high.x
	}
	if above > stray {
		found.low.y = inside.low.y
	}
	if below > stray {
		found.high.y = inside.high.y
	}
	return found
}

func count(holds bool) int {
	if holds {
		return 1
	}
	return 0
}
