package feature

import (
	"image"

	"github.com/semblance/semblance/internal/vec"
)

// Scene returns the raw measures of a video's frame that [Video1Map] is fitted on.
func (e *Pictures) Scene(img *image.NRGBA) *Samples {
	defer e.arena.scope()()
	return e.sceneMeasures(Video1.load(e, img))
}

// measureScene gives the place and colour of each cell, and then its fitted look.
func measureScene(e *Pictures, dst *Samples, c colours) {
	look := Video1Map.Apply(&e.samples, e.sceneMeasures(c))
	l, a, b := c.pool(cellSide).lab()
	x, y := l.coordinates()
	dst.Reset(look.N, videoTexture+look.Dims)
	for d, p := range []plane{videoX: x.times(255), y.times(255), videoL: l.times(2.55), a.plus(128), b.plus(128)} {
		copy(dst.Row(d), p.v)
	}
	copy(dst.Coords[videoTexture*dst.Stride:], look.Coords)
	copy(dst.Weights, look.Weights)
}

// sceneMeasures are fewer and coarser than those of [Pictures.Appearance], since a
// video has thousands of frames, and compression leaves them little fine texture.
func (e *Pictures) sceneMeasures(c colours) *Samples {
	cells := c.pool(cellSide)
	light := cells.luma()
	x, y := light.coordinates()
	side, height := x.plus(-0.5).abs(), y.plus(-0.5)
	// What is filmed is mostly in the middle; captions and logos are at the edges.
	weights := side.affine(-2, 1).mul(height.abs().affine(-2, 1)).plus(0.1)

	a, b := cells.opponents()
	// Divided by the light, a colour is the same in sun and shade.
	a, b = a.div(light.plus(0.15)), b.div(light.plus(0.15))
	saturation := hypot(a, b).plus(0.05)
	cos, sin := a.div(saturation), b.div(saturation)
	planes := []plane{side, height, height.abs(), light.sqrt(), saturation.sqrt(), cos, sin, cos.mul(sin), cos.mul(cos).sub(sin.mul(sin))}
	for _, p := range []plane{light, a, b} {
		planes = append(planes, p, p.plus(-p.mean(weights)).signedSqrt(), p.blur(1, 2))
	}
	planes = append(planes, light.down(vec.Sub, 1).signedSqrt())

	luma := c.luma()
	fine, coarse := sceneTexture(luma, cellSide), sceneTexture(luma.pool(2), cellSide/2)
	planes = append(append(planes, fine...), coarse...)
	for _, p := range fine {
		planes = append(planes, p.blur(1))
	}
	redness, yellowness := c.opponents()
	for _, p := range []plane{redness, yellowness} {
		planes = append(planes, hypot(p.across(vec.Sub, 1), p.down(vec.Sub, 1)).pool(cellSide).sqrt())
	}
	raw := gather(&e.raw, planes)
	copy(raw.Weights, weights.v)
	return raw
}

// sceneTexture is the strength, uprightness, slant, grain and polarity of luma's
// changes, in cells of the given side.
func sceneTexture(luma plane, side int) []plane {
	dx, dy := luma.across(vec.Sub, 1), luma.down(vec.Sub, 1)
	horizontal, vertical := dx.abs().pool(side), dy.abs().pool(side)
	change := horizontal.add(vertical).plus(0.02)
	ridge := luma.sub(luma.blur(1))
	return []plane{
		change.sqrt(),
		horizontal.sub(vertical).div(change),
		dx.mul(dy).signedSqrt().pool(side).abs().div(change),
		ridge.abs().pool(side).div(change),
		ridge.signedSqrt().pool(side).div(change.sqrt()),
	}
}
