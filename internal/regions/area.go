package regions

import (
	"image"
	"slices"

	"github.com/semblance/semblance/internal/feature"
)

// Point is x and y, as fractions of a picture.
type Point = [2]float64

// Area is a part of a picture, which may be in several pieces.
type Area struct {
	// Outlines are closed. What lies within an odd number of them belongs to the area.
	Outlines [][]Point
	// Middle is well inside the area.
	Middle Point
	// Share is its part of the picture.
	Share float64
}

// labels has a number for each cell of a grid that lies within a picture's bounds.
type labels struct {
	grid    feature.Grid
	bounds  image.Rectangle
	numbers []int
}

func (l labels) cell(i int) image.Point { return image.Pt(i%l.grid.Columns, i/l.grid.Columns) }

func (l labels) has(cell image.Point, number int) bool {
	within := cell.In(image.Rect(0, 0, l.grid.Columns, l.grid.Rows))
	return within && l.numbers[cell.Y*l.grid.Columns+cell.X] == number
}

// countNear counts the cells with a number in the square that reaches so far from a cell.
func (l labels) countNear(cell image.Point, reach, number int) (count int) {
	for dy := -reach; dy <= reach; dy++ {
		for dx := -reach; dx <= reach; dx++ {
			if l.has(cell.Add(image.Pt(dx, dy)), number) {
				count++
			}
		}
	}
	return count
}

// smoothed gives each cell the commonest number near it, so that areas are not speckled.
func (l labels) smoothed() labels {
	const reach = 2
	numbers := make([]int, len(l.numbers))
	for i := range numbers {
		var counts [mostPairs]int
		for number := range counts {
			counts[number] = l.countNear(l.cell(i), reach, number)
		}
		numbers[i] = slices.Index(counts[:], slices.Max(counts[:]))
	}
	l.numbers = numbers
	return l
}

// place turns a position that is counted in cells into fractions of the picture.
func (l labels) place(x, y float64) Point {
	corner := l.grid.Rect.Min.Sub(l.bounds.Min)
	return Point{
		(float64(corner.X) + x*float64(l.grid.Rect.Dx())/float64(l.grid.Columns)) / float64(l.bounds.Dx()),
		(float64(corner.Y) + y*float64(l.grid.Rect.Dy())/float64(l.grid.Rows)) / float64(l.bounds.Dy()),
	}
}

func (l labels) area(number int) (area Area) {
	const reach = 4
	origin, corner := l.place(0, 0), l.place(1, 1)
	cellShare := (corner[0] - origin[0]) * (corner[1] - origin[1])
	most := 0
	for i, has := range l.numbers {
		if has != number {
			continue
		}
		area.Share += cellShare
		cell := l.cell(i)
		company := l.countNear(cell, reach, number)
		if company > most {
			most = company
			area.Middle = l.place(float64(cell.X)+0.5, float64(cell.Y)+0.5)
		}
	}
	area.Outlines = l.outlines(number)
	return area
}

type edge struct{ from, to image.Point }

// sides go clockwise round a cell. Each is listed with the neighbour beyond it.
var sides = [...]struct {
	edge
	beyond image.Point
}{
	{edge{image.Point{0, 0}, image.Point{1, 0}}, image.Point{0, -1}},
	{edge{image.Point{1, 0}, image.Point{1, 1}}, image.Point{1, 0}},
	{edge{image.Point{1, 1}, image.Point{0, 1}}, image.Point{0, 1}},
	{edge{image.Point{0, 1}, image.Point{0, 0}}, image.Point{-1, 0}},
}

// border lists the sides of cells that have a number on their inside only.
func (l labels) border(number int) (edges []edge) {
	for i, has := range l.numbers {
		cell := l.cell(i)
		for _, side := range sides {
			if has == number && !l.has(cell.Add(side.beyond), number) {
				edges = append(edges, edge{cell.Add(side.from), cell.Add(side.to)})
			}
		}
	}
	return edges
}

// outlines joins a border's edges end to end. It passes through their middles, which rounds off the steps.
func (l labels) outlines(number int) (outlines [][]Point) {
	edges := l.border(number)
	for len(edges) > 0 {
		var outline []Point
		for next := 0; next >= 0; {
			taken := edges[next]
			edges = slices.Delete(edges, next, next+1)
			sum := taken.from.Add(taken.to)
			outline = append(outline, l.place(float64(sum.X)/2, float64(sum.Y)/2))
			next = slices.IndexFunc(edges, func(e edge) bool { return e.from == taken.to })
		}
		outlines = append(outlines, outline)
	}
	return outlines
}
