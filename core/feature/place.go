package feature

import "image/color"

// These functions say where, from 0 to 1, and in what colour to draw a point of a
// picture's signature. The point is given before any dimension weights.

// PlaceClassic places a point of [Pictures.Classic].
func PlaceClassic(point []float32) (x, y float64, c color.NRGBA) {
	at := func(d int) float64 { return float64(point[d]) }
	return unit(at(0) / 255), unit(at(1) / 255), fromLab(at(2)/2.55, at(3)-128, at(4)-128)
}

// PlaceView places a point of a [View], whose light and colour are relative to its own.
func PlaceView(point []float32) (x, y float64, c color.NRGBA) {
	at := func(d int) float64 { return float64(point[d]) - 128 }
	return unit(0.5 + at(0)/340), unit(0.5 + at(1)/340), fromOpponents(0.5+at(2)/110, at(3)/160, at(4)/160)
}

// AppearanceKept lists the measures of [Pictures.Appearance] that a map keeps as its first
// results: the distance from the middle, the height, the light, and the two opponent colours.
var AppearanceKept = []int{0, 1, 3, 6, 7}

// PlaceAppearance places a point that m made. side is its distance from the middle.
func PlaceAppearance(m *Map, point []float32) (side, y float64, c color.NRGBA) {
	at := func(d int) float64 { return m.kept(d, AppearanceKept[d], point) }
	return unit(2*at(0)) / 2, unit(0.5 + at(1)), fromOpponents(at(2), at(3), at(4))
}

func unit(x float64) float64 { return min(max(x, 0), 1) }

// fromOpponents is the inverse of luma and opponents.
func fromOpponents(luma, a, b float64) color.NRGBA {
	green := luma - 0.356*a + 0.114*b
	channel := func(x float64) uint8 { return uint8(255*unit(x) + 0.5) }
	return color.NRGBA{channel(green + a), channel(green), channel(green + a/2 - b), 255}
}
