package feature

import (
	"image"

	"github.com/semblance/semblance/internal/raster"
)

// Classic returns the seven classic features of img: x, y, L*, a*, b*, contrast
// and coarseness, each from 0 to 255. docs/image-classic.md defines them.
func (e *Pictures) Classic(img *image.NRGBA) *Samples {
	defer e.Release(e.Mark())
	return raster.Gather(&e.samples, classicPlanes(e.loadCells(raster.NewFrame(img))))
}

func classicPlanes(pixels raster.Colours) []plane {
	luma := pixels.Luma()
	cells := luma.Pool(cellSide)

	mean := cells.Blur(1)
	meanSquare := luma.Squared().Pool(cellSide).Blur(1)
	contrast := meanSquare.Sub(mean.Squared()).Sqrt()

	// Coarseness is the mean octave of the differences between neighbouring blocks.
	fine := luma.Steepness().Pool(cellSide).Blur(1)
	middle := luma.Pool(2).Steepness().Pool(2).Blur(1)
	coarse := cells.Steepness().Blur(1)
	total := fine.Add(middle).Add(coarse).Plus(0.02)
	coarseness := middle.Times(0.5).AddScaled(coarse, 1).Div(total)

	return append(placeAndColour(pixels), contrast.Times(510), coarseness.Times(255))
}

// placeAndColour returns x, y, L*, a* and b* of each cell, from 0 to 255.
func placeAndColour(pixels raster.Colours) []plane {
	l, a, b := pixels.Pool(cellSide).Lab()
	x, y := l.Coordinates()
	return []plane{x.Times(255), y.Times(255), l.Times(2.55), a.Plus(128), b.Plus(128)}
}

// PlaceClassic places a point of [Pictures.Classic].
func PlaceClassic(point []float32) Place {
	at := func(d int) float64 { return float64(point[d]) }
	return Place{
		X:      raster.Unit(at(0) / 255),
		Y:      raster.Unit(at(1) / 255),
		Colour: raster.FromLab(at(2)/2.55, at(3)-128, at(4)-128),
	}
}
