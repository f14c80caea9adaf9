package feature

import (
	"image"
	"slices"

	"github.com/semblance/semblance/internal/raster"
)

// Scene returns the raw measures of a video's frame that [Video1Map] is fitted on.
func (e *Pictures) Scene(img *image.NRGBA) *Samples {
	defer e.Release(e.Mark())
	return e.sceneMeasures(Video1.load(e, img))
}

// measureScene gives the place and colour of each cell, and then its fitted look.
func measureScene(e *Pictures, dst *Samples, pixels raster.Colours) {
	look := Video1Map.Apply(&e.samples, e.sceneMeasures(pixels))
	dst.Reset(look.N, VideoTexture+look.Dims)
	for d, p := range withTime(placeAndColour(pixels)) {
		copy(dst.Row(d), p.Values)
	}
	copy(dst.Coords[VideoTexture*dst.Stride:], look.Coords)
	copy(dst.Weights, look.Weights)
}

// sceneMeasures are fewer and coarser than those of [Pictures.Appearance], since a
// video has thousands of frames, and compression leaves them little fine texture.
func (e *Pictures) sceneMeasures(pixels raster.Colours) *Samples {
	cells := pixels.Pool(cellSide)
	fromMiddle, height := centredPlace(cells[0])
	// What is filmed is mostly in the middle; captions and logos are at the edges.
	weights := fromMiddle.Affine(-2, 1).Mul(height.Abs().Affine(-2, 1)).Plus(0.1)

	luma := pixels.Luma()
	fine := sceneTexture(luma, cellSide)
	red, yellow := pixels.Opponents()
	raster.Gather(&e.raw, slices.Concat(
		[]plane{fromMiddle, height, height.Abs()},
		sceneColour(cells, weights),
		fine,
		sceneTexture(luma.Pool(2), cellSide/2),
		blurEach(fine, 1),
		[]plane{red.Steepness().Pool(cellSide).Sqrt(), yellow.Steepness().Pool(cellSide).Sqrt()},
	))
	copy(e.raw.Weights, weights.Values)
	return &e.raw
}

func sceneColour(cells raster.Colours, weights plane) []plane {
	luma := cells.Luma()
	// Divided by the light, a colour is the same in sun and shade.
	light := luma.Plus(0.15)
	red, yellow := cells.Opponents()
	red, yellow = red.Div(light), yellow.Div(light)
	saturation := raster.Hypot(red, yellow).Plus(0.05)
	hueCos, hueSin := red.Div(saturation), yellow.Div(saturation)
	hueCos2, hueSin2 := raster.DoubleAngle(hueCos, hueSin)

	planes := []plane{luma.Sqrt(), saturation.Sqrt(), hueCos, hueSin, hueSin2, hueCos2}
	for _, p := range []plane{luma, red, yellow} {
		planes = append(planes, p, p.Centred(weights).SignedSqrt(), p.Blur(1, 2))
	}
	return append(planes, luma.SlopeDown(1).SignedSqrt())
}

// sceneTexture measures luma's changes, in cells of the given side.
func sceneTexture(luma plane, side int) []plane {
	dx, dy := luma.Gradient(1)
	horizontal, vertical := dx.Abs().Pool(side), dy.Abs().Pool(side)
	change := horizontal.Add(vertical).Plus(0.02)
	ridge := luma.Sub(luma.Blur(1))

	strength := change.Sqrt()
	upright := horizontal.Sub(vertical).Div(change)
	slant := dx.Mul(dy).SignedSqrt().Pool(side).Abs().Div(change)
	grain := ridge.Abs().Pool(side).Div(change)
	polarity := ridge.SignedSqrt().Pool(side).Div(strength)
	return []plane{strength, upright, slant, grain, polarity}
}
