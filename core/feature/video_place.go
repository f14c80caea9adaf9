package feature

import (
	"image/color"
	"math"
)

// VideoPoint is a point of a video's signature, as it is drawn.
type VideoPoint struct {
	// X, Y and T are from 0 to 1: left to right, top to bottom, and through the window.
	X, Y, T float64
	Colour  color.NRGBA
}

// Place tells where and how to draw a point, given before dimension weights.
// [VideoCopy1] folds a frame down its middle, so its points lie in the left half.
func (r *VideoRecipe) Place(point []float32) VideoPoint {
	unit := func(d int) float64 { return min(max(float64(point[d])/255, 0), 1) }
	p := VideoPoint{X: unit(videoX), Y: unit(videoY), T: unit(videoT)}
	a, b := float64(point[videoA])-128, float64(point[videoB])-128
	if r == VideoCopy1 {
		p.X, p.Y, p.T = (p.X*(patchColumns/2-1)+0.5)/patchColumns, (p.Y*(patchRows-1)+0.5)/patchRows, (p.T+1)/3
	}
	p.Colour = fromLab(100*unit(videoL), a, b)
	return p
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
