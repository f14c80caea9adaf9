package feature

import (
	"image/color"
	"math"
	"sync"
)

// colours is red, green and blue, from 0 to 255.
type colours [3]plane

func (c colours) pool(side int) colours {
	return colours{c[0].pool(side), c[1].pool(side), c[2].pool(side)}
}

// luma is from 0 to 1.
func (c colours) luma() plane {
	return c[0].times(0.299/255).addScaled(c[1], 0.587/255).addScaled(c[2], 0.114/255)
}

// opponents are red against green and yellow against blue, from −1 to 1.
func (c colours) opponents() (a, b plane) {
	return c[0].times(1.0/255).addScaled(c[1], -1.0/255),
		c[0].times(0.5/255).addScaled(c[1], 0.5/255).addScaled(c[2], -1.0/255)
}

// fromOpponents is the inverse of luma and opponents.
func fromOpponents(luma, a, b float64) color.NRGBA {
	green := luma - 0.356*a + 0.114*b
	channel := func(x float64) uint8 { return uint8(255*unit(x) + 0.5) }
	return color.NRGBA{channel(green + a), channel(green), channel(green + a/2 - b), 255}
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

// fromLab converts CIELAB under D65 to the nearest sRGB.
func fromLab(l, a, b float64) color.NRGBA {
	cube := func(f float64) float64 {
		if f > 6.0/29 {
			return f * f * f
		}
		return (116*f - 16) * 27 / 24389
	}
	f := (l + 16) / 116
	x, y, z := 0.95047*cube(f+a/500), cube(f), 1.08883*cube(f-b/200)
	encode := func(v float64) uint8 {
		if v = min(max(v, 0), 1); v <= 0.0031308 {
			return uint8(255*12.92*v + 0.5)
		}
		return uint8(255*(1.055*math.Pow(v, 1/2.4)-0.055) + 0.5)
	}
	return color.NRGBA{encode(3.2406*x - 1.5372*y - 0.4986*z), encode(-0.9689*x + 1.8758*y + 0.0415*z), encode(0.0557*x - 0.2040*y + 1.0570*z), 255}
}
