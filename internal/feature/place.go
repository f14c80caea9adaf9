package feature

import "image/color"

// These functions say where, from 0 to 1, and in what colour to draw a point of a
// signature. The point is given before any dimension weights.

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

// PlaceAppearance places a point of [Image1]. side is its distance from the middle.
func PlaceAppearance(point []float32) (side, y float64, c color.NRGBA) {
	at := func(d int) float64 { return Image1.kept(d, AppearanceKept[d], point) }
	return unit(2*at(0)) / 2, unit(0.5 + at(1)), fromOpponents(at(2), at(3), at(4))
}

// PlaceVideo places a point of [Video1] or [VideoClassic1]. t runs through the window.
func PlaceVideo(point []float32) (x, y, t float64, c color.NRGBA) {
	at := func(d int) float64 { return unit(float64(point[d]) / 255) }
	return at(videoX), at(videoY), at(videoT), fromLab(100*at(videoL), float64(point[videoA])-128, float64(point[videoB])-128)
}

// PlacePatch places a point of [VideoCopy1], which folds a frame onto its left half.
func PlacePatch(point []float32) (x, y, t float64, c color.NRGBA) {
	x, y, t, c = PlaceVideo(point)
	return (x*(patchColumns/2-1) + 0.5) / patchColumns, (y*(patchRows-1) + 0.5) / patchRows, (t + 1) / 3, c
}

func unit(x float64) float64 { return min(max(x, 0), 1) }
