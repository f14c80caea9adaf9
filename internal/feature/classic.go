package feature

import (
	"image"

	"github.com/semblance/semblance/internal/vec"
)

// Classic returns the seven classic features of img: x, y, L*, a*, b*, contrast
// and coarseness, each from 0 to 255. docs/image-classic.md defines them.
func (e *Pictures) Classic(img *image.NRGBA) *Samples {
	defer e.arena.scope()()
	return gather(&e.samples, classicPlanes(e.loadCells(newFrame(img), cellCount)))
}

func classicPlanes(c colours) []plane {
	l, a, b := c.pool(cellSide).lab()
	x, y := l.coordinates()
	luma := c.luma()
	cells := luma.pool(cellSide)

	mean := cells.blur(1)
	contrast := luma.mul(luma).pool(cellSide).blur(1).sub(mean.mul(mean)).sqrt()

	// Coarseness is the mean octave of the differences between neighbouring blocks.
	change := func(p plane, step int) plane { return hypot(p.across(vec.Sub, step), p.down(vec.Sub, step)) }
	fine := change(luma, 1).pool(cellSide).blur(1)
	middle := change(luma.pool(2), 1).pool(2).blur(1)
	coarse := change(cells, 1).blur(1)
	coarseness := middle.times(0.5).addScaled(coarse, 1).div(fine.add(middle).add(coarse).plus(0.02))

	return []plane{x.times(255), y.times(255), l.times(2.55), a.plus(128), b.plus(128), contrast.times(510), coarseness.times(255)}
}
