package feature

import (
	"image"
	"math"
	"slices"

	"github.com/semblance/semblance/internal/raster"
)

// Appearance returns many measures of position, colour and texture for each cell of
// img, each of about unit size, for a [Map] to combine. A plain background is cut
// away, and what is left of it has little weight.
func (e *Pictures) Appearance(img *image.NRGBA) *Samples {
	defer e.Release(e.Mark())
	frame, background, plain := raster.NewFrame(img).Subject()
	if !plain {
		frame, background, plain = frame.WithoutBars().Subject()
	}
	pixels := e.loadCells(frame)
	cells := pixels.Pool(cellSide)
	weights := cells[0].Ones()
	if plain {
		weights = foreground(cells, background)
	}
	raster.Gather(&e.raw, appearancePlanes(pixels, cells, weights))
	copy(e.raw.Weights, weights.Values)
	return &e.raw
}

// AppearanceKept lists the measures of [Pictures.Appearance] that a map keeps as its first
// results: the distance from the middle, the height, the light, and the two opponent colours.
var AppearanceKept = []int{0, 1, 3, 6, 7}

// PlaceAppearance places a point of [Image1], which does not tell left from right, on the right.
func PlaceAppearance(point []float32) Place {
	kept := Image1.undo(AppearanceKept, point)
	fromMiddle, height := kept[0], kept[1]
	return Place{
		X:      0.5 + raster.Unit(2*fromMiddle)/2,
		Y:      raster.Unit(0.5 + height),
		Colour: raster.FromOpponents(kept[2], kept[3], kept[4]),
	}
}

// foreground rises from nearly 0 to 1 as a colour departs from the background.
func foreground(c raster.Colours, background raster.RGB) plane {
	gapIn := func(channel int) plane { return c[channel].Plus(-float32(background[channel])).Abs() }
	out := gapIn(0).Max(gapIn(1)).Max(gapIn(2))
	for i, gap := range out.Values {
		out.Values[i] = min(max((gap-3)/raster.PlainTolerance, 1.0/64), 1)
	}
	return out
}

// appearancePlanes lists the measures in the order that the fitted maps expect.
func appearancePlanes(pixels, cells raster.Colours, weights plane) []plane {
	fromMiddle, height := centredPlace(weights)
	halved := pixels.Pool(2)
	cellLuma := cells.Luma()
	finest := texturePlanes(pixels.Luma(), 1, cellSide, 1)
	fine := texturePlanes(halved.Luma(), 1, 2, 1)
	return slices.Concat(
		[]plane{fromMiddle, height, raster.Hypot(fromMiddle, height)},
		colourPlanes(cells, weights),
		finest,
		fine,
		texturePlanes(cellLuma, 1, 1, 1, 1),
		texturePlanes(cellLuma.Blur(1), 2, 1, 1, 2),
		// The same measures over a wider area say what kind of place a cell is in.
		blurEach(finest, 2, 4),
		blurEach(fine, 2, 4),
		colourChangePlanes(halved, 2),
		colourChangePlanes(cells, 1),
		[]plane{cellLuma.Blur(1, 2).SlopeDown(3).SignedSqrt()},
	)
}

// centredPlace returns how far each cell is from the middle: to either side, and downwards.
// Left and right are not told apart, since a scene is as like its mirror image as itself.
func centredPlace(cells plane) (fromMiddle, height plane) {
	x, y := cells.Coordinates()
	return x.Plus(-0.5).Abs(), y.Plus(-0.5)
}

func blurEach(planes []plane, steps ...int) []plane {
	blurred := make([]plane, len(planes))
	for i, p := range planes {
		blurred[i] = p.Blur(steps...)
	}
	return blurred
}

func colourPlanes(c raster.Colours, weights plane) []plane {
	luma := c.Luma()
	relativeLuma := luma.Centred(weights)
	deviation := float32(math.Sqrt(float64(relativeLuma.Squared().Mean(weights))))

	red, yellow := c.Opponents()
	chroma := raster.Hypot(red, yellow)
	rootChroma := chroma.Plus(0.01).Sqrt()
	rootRed, rootYellow := red.Div(rootChroma), yellow.Div(rootChroma)

	// Hue fades out towards grey, where it is noise.
	hueScale := chroma.Plus(0.04)
	hueCos, hueSin := red.Div(hueScale), yellow.Div(hueScale)
	hueCos2, hueSin2 := raster.DoubleAngle(hueCos, hueSin)

	// Divided by the light, a colour is the same in sun and shade. Less its mean, it has no cast.
	light := luma.Plus(0.1)
	evenRed, evenYellow := red.Div(light), yellow.Div(light)
	balancedRed, balancedYellow := evenRed.Centred(weights), evenYellow.Centred(weights)
	rootBalanced := raster.Hypot(balancedRed, balancedYellow).Plus(0.02).Sqrt()

	local := []plane{
		luma, luma.Sqrt(), relativeLuma.Times(0.25 / (deviation + 0.03)),
		red, yellow, rootRed, rootYellow, rootChroma,
		hueCos, hueSin, hueCos2, hueSin2,
		evenRed, evenYellow, chroma.Div(light).Sqrt(),
		balancedRed.Div(rootBalanced), balancedYellow.Div(rootBalanced),
	}
	return append(local, blurEach([]plane{luma, rootRed, rootYellow, rootChroma}, 1, 2, 4)...)
}

// textureFloor keeps ratios of gradients steady where a picture is flat.
const textureFloor = 0.01

// texturePlanes measures luma's gradients between values step apart, pooled into
// cells of the given side, then blurred.
func texturePlanes(luma plane, step, side int, blur ...int) []plane {
	means := meanGradients(luma, step, side, blur)
	size, cos2, sin2, cos4, rootSize, curveSize, rootCurve :=
		means[0], means[1], means[2], means[3], means[4], means[5], means[6]
	energy := size.Plus(textureFloor)
	strength := energy.Sqrt()
	upright, slanted := cos2.Div(energy), sin2.Div(energy).Times(2)
	return []plane{
		strength,
		strength.Sqrt(),
		upright,
		slanted.Abs(),
		raster.Hypot(upright, slanted), // one direction, or many
		cos4.Div(energy),               // square to the frame, or diagonal
		rootSize.Div(strength),         // even, or a few strong edges
		curveSize.Div(energy),          // lines and grain, or steps
		rootCurve.Div(strength),        // light marks on dark, or dark on light
	}
}

// meanGradients is the work of texturePlanes at full size, whose large planes it frees.
func meanGradients(luma plane, step, side int, blur []int) (means [7]plane) {
	for i := range means {
		means[i] = luma.Arena.Plane(luma.Width/side, luma.Height/side)
	}
	defer luma.Arena.Release(luma.Arena.Mark())
	dx, dy := luma.Gradient(step)
	xx, yy := dx.Squared(), dy.Squared()
	size := xx.Add(yy).Plus(1e-8).Sqrt()
	// Orientation at twice its angle, so that the two sides of a line agree, and at four times.
	cos2 := xx.Sub(yy).Div(size)
	sin2 := dx.Mul(dy).Div(size)
	cos4 := cos2.Squared().AddScaled(sin2.Squared(), -4).Div(size)
	curve := luma.Laplacian(step)
	for i, p := range []plane{size, cos2, sin2, cos4, size.Sqrt(), curve.Abs(), curve.SignedSqrt()} {
		copy(means[i].Values, p.Pool(side).Blur(blur...).Values)
	}
	return means
}

// colourChangePlanes measures how much each opponent colour varies, and how it follows the light.
func colourChangePlanes(c raster.Colours, side int) (planes []plane) {
	overCell := func(p plane) plane { return p.Pool(side).Blur(1) }
	lumaX, lumaY := c.Luma().Gradient(1)
	lumaEnergy := overCell(raster.Dot(lumaX, lumaY, lumaX, lumaY)).Plus(0.002)
	red, yellow := c.Opponents()
	for _, colour := range []plane{red, yellow} {
		dx, dy := colour.Gradient(1)
		energy := overCell(raster.Dot(dx, dy, dx, dy)).Plus(0.0002)
		covariance := overCell(raster.Dot(dx, dy, lumaX, lumaY))
		correlation := covariance.Div(energy.Mul(lumaEnergy).Sqrt())
		planes = append(planes, energy.Sqrt().Sqrt(), correlation)
	}
	return planes
}
