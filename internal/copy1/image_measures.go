package copy1

import (
	"math"
	"slices"

	"github.com/semblance/semblance/internal/feature"
	"github.com/semblance/semblance/internal/raster"
	"github.com/semblance/semblance/internal/vec"
)

type plane = raster.Plane

const (
	// innerShare is how much of a view's width and height is read. Frames and captions sit in the rest.
	innerShare = 0.82
	// detailBend is how much the light bends from pixel to pixel where there is any detail.
	detailBend = 0.003
)

// canvas is a picture's light, and its two opponent colours.
type canvas struct{ light, red, yellow plane }

func newCanvas(w *raster.Workspace, f raster.Frame) canvas {
	pixels := w.Load(f, canvasSide, canvasSide)
	red, yellow := pixels.Pool(4).Opponents()
	return canvas{pixels.Luma().Blur(1), red.Blur(1), yellow.Blur(1)}
}

// measure writes the samples of one cut to dst, and reports whether it is distinctive: it has
// detail, and not only in a few small marks.
func (c canvas) measure(dst *feature.Samples, at cut) (distinctive bool) {
	arena := c.light.Arena
	defer arena.Release(arena.Mark())
	light := readCut(c.light, at, patchSide).Blur(1)
	level := toCells(light)
	red := toCells(readCut(c.red, at, 2*viewSide))
	yellow := toCells(readCut(c.yellow, at, 2*viewSide))
	x, y := level.Coordinates()
	planes := []plane{x.Affine(placeSteps, -placeSteps/2), y.Affine(placeSteps, -placeSteps/2)}

	bend := light.Laplacian(1).Abs()
	meanBend := average(bend)
	smoothShare := shareWithin(bend, 0, meanBend/4)
	distinctive = meanBend > detailBend && smoothShare < 0.78
	if distinctive {
		// Different things on a plain background have much the same outline, so they must agree more
		// closely. So must bands, such as of sky and sea, which some crop would bring into line.
		plainness := max(0, backgroundShare(light)-0.15, 4*(smoothShare-0.45), 5*(bandedShare(level)-0.85))
		strictness := 1 + float32(1.4*plainness)
		colours := []plane{standardise(level, 0.02, 22), standardise(red, 0.05, 18), standardise(yellow, 0.05, 18)}
		for _, p := range append(colours, edgePlanes(light)...) {
			planes = append(planes, p.Times(strictness))
		}
		raster.Gather(dst, planes)
	} else {
		bend = toCells(bend)
		raster.Gather(dst, append(planes, blankPlanes(level.Affine(2, -1), red, yellow, bend)...))
		vec.Affine(dst.Weights, bend.Values, 1, detailBend/16)
	}
	vec.Affine(dst.Coords, dst.Coords, 1, 128)
	return distinctive
}

// readCut interpolates a square of side² points from the inner part of a cut of a square plane.
func readCut(p plane, c cut, side int) plane {
	// Places are whole numbers, with sixteen bits for the fraction of a pixel.
	const fractionBits = 16
	const one = 1 << fractionBits
	scale := float64(one * innerShare * float64(p.Width) / float64(side))
	var origin, across, down [2]int
	for axis := range origin {
		across[axis] = int(scale * float64(c.across[axis]))
		down[axis] = int(scale * float64(c.down[axis]))
		centre := int(float64(c.centre[axis])*float64(one*p.Width)) - one/2
		origin[axis] = centre - (across[axis]+down[axis])*(side-1)/2
	}
	out := p.Arena.Plane(side, side)
	last := one*(p.Width-1) - 1
	for j := range side {
		row := out.Row(j)
		u, v := origin[0]+j*down[0], origin[1]+j*down[1]
		for i := range row {
			x, y := min(max(u, 0), last), min(max(v, 0), last)
			fractionX, fractionY := float32(x&(one-1))/one, float32(y&(one-1))/one
			corner := (y>>fractionBits)*p.Width + x>>fractionBits
			above := between(p.Values[corner], p.Values[corner+1], fractionX)
			below := between(p.Values[corner+p.Width], p.Values[corner+p.Width+1], fractionX)
			row[i] = between(above, below, fractionY)
			u, v = u+across[0], v+across[1]
		}
	}
	return out
}

func between(a, b, fraction float32) float32 { return a + float32(fraction*(b-a)) }

// toCells averages a patch into overlapping cells.
func toCells(p plane) plane { return p.Pool(p.Width / (2 * viewSide)).Blur(1).Pool(2) }

func average(p plane) float32 { return p.Mean(p.Ones()) }

// shareWithin is the part of the values that lies from low to high.
func shareWithin(p plane, low, high float32) float32 {
	var count int
	for _, x := range p.Values {
		if low <= x && x <= high {
			count++
		}
	}
	return float32(count) / float32(len(p.Values))
}

// backgroundShare is how much of a view is as light as its lightest, or as dark as its darkest.
func backgroundShare(light plane) float32 {
	low, high := slices.Min(light.Values), slices.Max(light.Values)
	near := (high - low) / 16
	return max(shareWithin(light, low, low+near), shareWithin(light, high-near, high))
}

// bandedShare is how much of the cells' variance lies between their rows, or between their columns.
func bandedShare(cells plane) float32 {
	cells = cells.Plus(-average(cells))
	var rows, columns [viewSide]float32
	for y := range viewSide {
		for x, value := range cells.Row(y)[:viewSide] {
			rows[y] += value
			columns[x] += value
		}
	}
	var betweenRows, betweenColumns float32
	for i := range viewSide {
		betweenRows += float32(rows[i] * rows[i])
		betweenColumns += float32(columns[i] * columns[i])
	}
	variance := average(cells.Squared()) + 1e-6
	return max(betweenRows, betweenColumns) / (viewSide * viewSide * viewSide) / variance
}

// standardise gives values a mean of 0 and, if theirs is well above floor, a deviation of size.
func standardise(p plane, floor, size float32) plane {
	p = p.Plus(-average(p))
	deviation := float32(math.Sqrt(float64(average(p.Squared()))))
	return p.Times(size / (floor + deviation))
}

// edgePlanes gives each cell's share of the edges, and which way they face.
func edgePlanes(light plane) []plane {
	dx, dy := light.Gradient(1)
	size := raster.Hypot(dx, dy).Plus(1e-4)
	// Clear edges count much alike, so that strong ones, such as a caption's, drown nothing.
	typicalRoot := average(size.Sqrt())
	strength := size.Div(size.Plus(float32(2*typicalRoot*typicalRoot) + 0.002))
	energy := toCells(strength)
	overEdges := func(p plane) plane { return toCells(p.Mul(strength)).Div(energy.Plus(0.15)) }
	cos, sin := dx.Div(size), dy.Div(size)
	cos2, sin2 := raster.DoubleAngle(cos, sin)
	return []plane{
		standardise(energy, 0.05, 30),
		overEdges(cos).Times(90), overEdges(sin).Times(90),
		overEdges(cos2).Times(140), overEdges(sin2).Times(280),
	}
}

// blankPlanes describes a view with too little in it to be known after an edit. Relative to
// themselves all such views look alike, so it gives the values as they are, coarsely and
// then finely: only a nearly identical picture matches.
func blankPlanes(level, red, yellow, bend plane) []plane {
	rootBend := bend.Sqrt()
	return []plane{
		level.Times(127), red.Times(127), yellow.Times(127), rootBend.Affine(1000, -127),
		zigzag(level, 3), zigzag(red, 4), zigzag(yellow, 4), zigzag(rootBend, 12),
	}
}

// zigzag runs from −127 to 127 and back, so many times for each unit of p.
func zigzag(p plane, turns float32) plane {
	out := p.Like()
	for i, x := range p.Values {
		phase := float64(float32(x * turns))
		fromWhole := float32(math.Abs(phase - math.Round(phase)))
		out.Values[i] = float32(508*fromWhole) - 127
	}
	return out
}
