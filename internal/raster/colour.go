package raster

import (
	"image/color"
	"math"
	"sync"
)

// Colours is red, green and blue in sRGB, from 0 to 255.
type Colours [3]Plane

// Pool is [Plane.Pool] of each colour.
func (c Colours) Pool(side int) Colours {
	return Colours{c[0].Pool(side), c[1].Pool(side), c[2].Pool(side)}
}

func (c Colours) mix(red, green, blue float32) Plane {
	return c[0].Times(red).AddScaled(c[1], green).AddScaled(c[2], blue)
}

// Luma is from 0 to 1.
func (c Colours) Luma() Plane { return c.mix(0.299/255, 0.587/255, 0.114/255) }

// Opponents are red against green and yellow against blue, from −1 to 1.
func (c Colours) Opponents() (redness, yellowness Plane) {
	return c[0].Times(1.0/255).AddScaled(c[1], -1.0/255), c.mix(0.5/255, 0.5/255, -1.0/255)
}

// FromOpponents is the inverse of [Colours.Luma] and [Colours.Opponents].
func FromOpponents(luma, redness, yellowness float64) color.NRGBA {
	green := luma - 0.356*redness + 0.114*yellowness
	channel := func(x float64) uint8 { return uint8(255*Unit(x) + 0.5) }
	return color.NRGBA{channel(green + redness), channel(green), channel(green + redness/2 - yellowness), 255}
}

// Unit returns the number from 0 to 1 that is nearest to x.
func Unit(x float64) float64 { return min(max(x, 0), 1) }

const labSteps = 1 << 12

// labTables holds linear light for each sRGB byte, and CIELAB's f(t) in labSteps.
// Both are rounded far above the last bit, in which machines' math.Pow can differ.
var labTables = sync.OnceValues(func() (linear, f []float32) {
	coarse := func(x float64) float32 { return float32(math.Round(x*(1<<16))) / (1 << 16) }
	linear = make([]float32, 256)
	for i := range linear {
		if v := float64(i) / 255; v <= 0.04045 {
			linear[i] = coarse(v / 12.92)
		} else {
			linear[i] = coarse(math.Pow((v+0.055)/1.055, 2.4))
		}
	}
	f = make([]float32, labSteps+1)
	for i := range f {
		if t := float64(i) / labSteps; t <= 216.0/24389 {
			f[i] = coarse((t*24389/27 + 16) / 116)
		} else {
			f[i] = coarse(math.Cbrt(t))
		}
	}
	return linear, f
})

func (p Plane) lookUp(table []float32) Plane {
	out := p.Like()
	for i, x := range p.Values {
		out.Values[i] = table[min(int(x+0.5), len(table)-1)]
	}
	return out
}

// Lab converts to CIELAB under D65.
func (c Colours) Lab() (l, a, b Plane) {
	toLinear, f := labTables()
	linear := Colours{c[0].lookUp(toLinear), c[1].lookUp(toLinear), c[2].lookUp(toLinear)}
	fx := linear.mix(0.43395, 0.37621, 0.18984).Times(labSteps).lookUp(f)
	fy := linear.mix(0.21267, 0.71515, 0.07218).Times(labSteps).lookUp(f)
	fz := linear.mix(0.01776, 0.10948, 0.87276).Times(labSteps).lookUp(f)
	return fy.Affine(116, -16), fx.Sub(fy).Times(500), fy.Sub(fz).Times(200)
}

// FromLab converts CIELAB under D65 to the nearest sRGB.
func FromLab(l, a, b float64) color.NRGBA {
	fy := (l + 16) / 116
	x := 0.95047 * undoLabCurve(fy+a/500)
	y := undoLabCurve(fy)
	z := 1.08883 * undoLabCurve(fy-b/200)
	return color.NRGBA{
		R: toSRGB(3.2406*x - 1.5372*y - 0.4986*z),
		G: toSRGB(-0.9689*x + 1.8758*y + 0.0415*z),
		B: toSRGB(0.0557*x - 0.2040*y + 1.0570*z),
		A: 255,
	}
}

func undoLabCurve(f float64) float64 {
	if f > 6.0/29 {
		return f * f * f
	}
	return (116*f - 16) * 27 / 24389
}

func toSRGB(linear float64) uint8 {
	linear = Unit(linear)
	if linear <= 0.0031308 {
		return uint8(255*12.92*linear + 0.5)
	}
	return uint8(255*(1.055*math.Pow(linear, 1/2.4)-0.055) + 0.5)
}
