package feature

import (
	"image/color"
	"slices"
)

// meanPlace is the mean over a picture of the first measures of [Pictures.Appearance],
// which are all that say where a cell is.
var meanPlace = [...]float32{0.25, 0, 0.3826}

// placeRows is how many results of a map are a place and nothing else.
const placeRows = 2

// ImagePrivate1 is the map of the profile image-private-1: [Image1], as if every cell
// were in the same place.
var ImagePrivate1 = Image1.placeless()

func (m *Map) placeless() *Map {
	without := func(row []float32) []float32 {
		row = slices.Clone(row)
		for d, mean := range meanPlace {
			row[len(row)-1] += float32(row[d] * mean)
			row[d] = 0
		}
		return row
	}
	out := &Map{Salience: without(m.Salience), Sigma: m.Sigma}
	for _, row := range m.Rows[placeRows:] {
		out.Rows = append(out.Rows, without(row))
	}
	return out
}

// PlacePrivate charts a point of [ImagePrivate1] by its colour, since it has no place:
// blue to yellow from left to right, and light at the top.
func PlacePrivate(point []float32) (x, y float64, c color.NRGBA) {
	at := func(d int) float64 { return ImagePrivate1.kept(d, AppearanceKept[placeRows+d], point) }
	return unit(0.5 + at(2)), unit(1 - at(0)), fromOpponents(at(0), at(1), at(2))
}
