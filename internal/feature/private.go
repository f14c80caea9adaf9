package feature

import (
	"slices"

	"github.com/semblance/semblance/internal/raster"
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
	out := &Map{Salience: atMeanPlace(m.Salience), Sigma: m.Sigma}
	for _, row := range m.Rows[placeRows:] {
		out.Rows = append(out.Rows, atMeanPlace(row))
	}
	return out
}

// atMeanPlace returns a row of a map with the factors of place moved into its offset.
func atMeanPlace(row []float32) []float32 {
	row = slices.Clone(row)
	for d, mean := range meanPlace {
		row[len(row)-1] += float32(row[d] * mean)
		row[d] = 0
	}
	return row
}

// PlacePrivate charts a point of [ImagePrivate1] by its colour, since it has no place:
// blue to yellow from left to right, and light at the top.
func PlacePrivate(point []float32) Place {
	kept := ImagePrivate1.undo(AppearanceKept[placeRows:], point)
	luma, red, yellow := kept[0], kept[1], kept[2]
	return Place{
		X:      raster.Unit(0.5 + yellow),
		Y:      raster.Unit(1 - luma),
		Colour: raster.FromOpponents(luma, red, yellow),
	}
}
