package feature

import (
	"image"
	"math"

	"github.com/semblance/semblance/internal/vec"
)

// Appearance returns many measures of position, colour and texture for each cell of
// img, each of about unit size, for a [Map] to combine. A plain background is cut
// away, and what is left of it has little weight.
func (e *Pictures) Appearance(img *image.NRGBA) *Samples {
	defer e.arena.scope()()
	f, background, plain := newFrame(img).subject()
	if !plain {
		f, background, plain = f.withoutBars().subject()
	}
	c := e.loadCells(f, cellCount)
	cells := c.pool(cellSide)
	weights := cells[0].affine(0, 1)
	if plain {
		weights = cells.unlike(background)
	}
	raw := gather(&e.raw, appearancePlanes(c, cells, weights))
	copy(raw.Weights, weights.v)
	return raw
}

// unlike rises from nearly 0 to 1 as a colour departs from the background.
func (c colours) unlike(background rgb) plane {
	gap := c[0].plus(-float32(background[0])).abs()
	for k := 1; k < 3; k++ {
		gap = gap.with(vec.Max, c[k].plus(-float32(background[k])).abs())
	}
	for i, g := range gap.v {
		gap.v[i] = min(max((g-3)/plainTolerance, 1.0/64), 1)
	}
	return gap
}

func appearancePlanes(c, cells colours, weights plane) []plane {
	x, y := weights.coordinates()
	// Left and right are not told apart: a scene is as like its mirror image as itself.
	side, height := x.plus(-0.5).abs(), y.plus(-0.5)
	planes := []plane{side, height, hypot(side, height)}
	planes = append(planes, colourPlanes(cells, weights)...)

	halved := c.pool(2)
	luma, middle, coarse := c.luma(), halved.luma(), cells.luma()
	textures := [][]plane{
		texturePlanes(luma, 1, cellSide, 1),
		texturePlanes(middle, 1, 2, 1),
		texturePlanes(coarse, 1, 1, 1, 1),
		texturePlanes(coarse.blur(1), 2, 1, 1, 2),
	}
	for _, t := range textures {
		planes = append(planes, t...)
	}
	// The same measures over a wider area say what kind of place a cell is in.
	for _, t := range textures[:2] {
		for _, p := range t {
			planes = append(planes, p.blur(2, 4))
		}
	}
	planes = append(planes, colourChangePlanes(halved, 2)...)
	planes = append(planes, colourChangePlanes(cells, 1)...)
	return append(planes, coarse.blur(1, 2).down(vec.Sub, 3).signedSqrt())
}

func colourPlanes(c colours, weights plane) []plane {
	l := c.luma()
	a, b := c.opponents()
	centred := func(p plane) plane { return p.plus(-p.mean(weights)) }
	chroma := hypot(a, b)
	root := chroma.plus(0.01).sqrt()
	// Hue fades out towards grey, where it is noise.
	cos, sin := a.div(chroma.plus(0.04)), b.div(chroma.plus(0.04))
	rootA, rootB, light := a.div(root), b.div(root), l.plus(0.1)
	relative := centred(l)
	spread := float32(math.Sqrt(float64(relative.mul(relative).mean(weights))))
	balancedA, balancedB := centred(a.div(light)), centred(b.div(light))
	balanced := hypot(balancedA, balancedB).plus(0.02).sqrt()
	return []plane{
		l, l.sqrt(), relative.times(0.25 / (spread + 0.03)),
		a, b, rootA, rootB, root, cos, sin,
		cos.mul(cos).sub(sin.mul(sin)), cos.mul(sin),
		a.div(light), b.div(light), chroma.div(light).sqrt(),
		balancedA.div(balanced), balancedB.div(balanced),
		l.blur(1, 2, 4), rootA.blur(1, 2, 4), rootB.blur(1, 2, 4), root.blur(1, 2, 4),
	}
}

// textureFloor keeps ratios of gradients steady where a picture is flat.
const textureFloor = 0.01

// texturePlanes measures luma's gradients between values step apart, pooled into
// cells of the given side, then blurred.
func texturePlanes(luma plane, step, side int, blur ...int) []plane {
	var sums [7]plane
	for i := range sums {
		sums[i] = luma.arena.plane(luma.w/side, luma.h/side)
	}
	free := luma.arena.scope()
	dx, dy := luma.across(vec.Sub, step), luma.down(vec.Sub, step)
	xx, yy := dx.mul(dx), dy.mul(dy)
	size := xx.add(yy).plus(1e-8).sqrt()
	// Orientation at twice its angle, so that the two sides of a line agree.
	cos2, sin2 := xx.sub(yy).div(size), dx.mul(dy).div(size)
	cos4 := cos2.mul(cos2).addScaled(sin2.mul(sin2), -4).div(size)
	curve := luma.across(vec.Add, step).addScaled(luma.down(vec.Add, step), 1).addScaled(luma, -4)
	for i, p := range []plane{size, cos2, sin2, cos4, size.sqrt(), curve.abs(), curve.signedSqrt()} {
		copy(sums[i].v, p.pool(side).blur(blur...).v)
	}
	free()

	energy := sums[0].plus(textureFloor)
	strength := energy.sqrt()
	upright, slanted := sums[1].div(energy), sums[2].div(energy).times(2)
	return []plane{
		strength,
		strength.sqrt(),
		upright,
		slanted.abs(),
		hypot(upright, slanted), // one direction, or many
		sums[3].div(energy),     // square to the frame, or diagonal
		sums[4].div(strength),   // even, or a few strong edges
		sums[5].div(energy),     // lines and grain, or steps
		sums[6].div(strength),   // light marks on dark, or dark on light
	}
}

// colourChangePlanes measures how much colour varies, and how it follows the light.
func colourChangePlanes(c colours, side int) []plane {
	l := c.luma()
	lx, ly := l.across(vec.Sub, 1), l.down(vec.Sub, 1)
	energy := lx.mul(lx).addScaled(ly.mul(ly), 1).pool(side).blur(1).plus(0.002)
	a, b := c.opponents()
	var planes []plane
	for _, p := range []plane{a, b} {
		dx, dy := p.across(vec.Sub, 1), p.down(vec.Sub, 1)
		own := dx.mul(dx).addScaled(dy.mul(dy), 1).pool(side).blur(1).plus(0.0002)
		together := dx.mul(lx).addScaled(dy.mul(ly), 1).pool(side).blur(1)
		planes = append(planes, own.sqrt().sqrt(), together.div(own.mul(energy).sqrt()))
	}
	return planes
}
