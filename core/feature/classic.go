package feature

import (
	"image"
	"math"
	"sync"

	"github.com/semblance/semblance/core/internal/vec"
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

const labSteps = 1 << 12

// labTables holds linear light for each sRGB byte, and CIELAB's f(t) in labSteps.
// Both are rounded far above the last bit, in which machines' math.Pow can differ.
var labTables = sync.OnceValues(func() (linear *[256]float32, f *[labSteps + 1]float32) {
	coarse := func(x float64) float32 { return float32(math.Round(x*(1<<16))) / (1 << 16) }
	linear, f = new([256]float32), new([labSteps + 1]float32)
	for i := range linear {
		if v := float64(i) / 255; v <= 0.04045 {
			linear[i] = coarse(v / 12.92)
		} else {
			linear[i] = coarse(math.Pow((v+0.055)/1.055, 2.4))
		}
	}
	for i := range f {
		if t := float64(i) / labSteps; t <= 216.0/24389 {
			f[i] = coarse((t*24389/27 + 16) / 116)
		} else {
			f[i] = coarse(math.Cbrt(t))
		}
	}
	return linear, f
})

// lab converts sRGB to CIELAB under D65.
func (c colours) lab() (l, a, b plane) {
	linear, f := labTables()
	lookUp := func(p plane, table []float32) plane {
		out := p.like()
		for i, x := range p.v {
			out.v[i] = table[min(int(x+0.5), len(table)-1)]
		}
		return out
	}
	red, green, blue := lookUp(c[0], linear[:]), lookUp(c[1], linear[:]), lookUp(c[2], linear[:])
	mix := func(r, g, b float32) plane {
		return lookUp(red.times(r).addScaled(green, g).addScaled(blue, b).times(labSteps), f[:])
	}
	x, y, z := mix(0.43395, 0.37621, 0.18984), mix(0.21267, 0.71515, 0.07218), mix(0.01776, 0.10948, 0.87276)
	return y.affine(116, -16), x.sub(y).times(500), y.sub(z).times(200)
}
