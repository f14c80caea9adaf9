package feature

import (
	"image"
	"image/color"
	"math"
	"slices"
)

// patchContrast is the spread of lightness that a patch is drawn with, since its own is not kept.
const patchContrast = 9

// RevealPatches rebuilds the early or the late half of a window of [VideoCopy1], from points
// before any dimension weights. Patches with no detail have no point, and are left clear.
func RevealPatches(points [][]float32, late bool) *image.NRGBA {
	img := image.NewNRGBA(image.Rect(0, 0, patchColumns*cellSide, patchRows*cellSide))
	step := func(x float32, count int) int { return int(math.Round(unit(float64(x)/255) * float64(count-1))) }
	var places [patchColumns / 2][patchRows][][]float32
	for _, p := range points {
		if at := &places[step(p[videoX], patchColumns/2)][step(p[videoY], patchRows)]; p[videoT] > 127 == late && len(*at) < 2 {
			*at = append(*at, p)
		}
	}
	// A point does not say which side it is from, so each pair goes the way round that
	// joins best with what has been drawn.
	for column, rows := range slices.Backward(places[:]) {
		for row, pair := range rows {
			pair = append(pair, nil, nil)[:2]
			paint := func(left, right []float32) int {
				return paintPatch(img, left, column*cellSide, 1, row) + paintPatch(img, right, img.Rect.Dx()-1-column*cellSide, -1, row)
			}
			if paint(pair[0], pair[1]) <= paint(pair[1], pair[0]) {
				paint(pair[0], pair[1])
			}
		}
	}
	return img
}

// paintPatch returns how sharply a patch breaks from those above it and nearer the middle.
func paintPatch(img *image.NRGBA, point []float32, first, step, row int) (seam int) {
	gap := func(a, b color.NRGBA) int {
		if a.A == 0 || b.A == 0 {
			return 100
		}
		return int(max(a.R, b.R)-min(a.R, b.R)) + int(max(a.G, b.G)-min(a.G, b.G)) + int(max(a.B, b.B)-min(a.B, b.B))
	}
	for i := range cellSide * cellSide {
		x, y := i%cellSide, i/cellSide
		var c color.NRGBA
		if point != nil {
			light := point[videoL] / 2.55
			for s, degree := range shapes {
				light += (point[videoTexture+s] - 128) / 127 / shapeGains[s] * patchContrast * cellSide * cellSide * polynomials[degree[0]][x] * polynomials[degree[1]][y]
			}
			c = fromLab(float64(light), float64(point[videoA]-128), float64(point[videoB]-128))
		}
		at := image.Pt(first+step*x, row*cellSide+y)
		if img.SetNRGBA(at.X, at.Y, c); y == 0 {
			seam += gap(c, img.NRGBAAt(at.X, at.Y-1))
		}
		if x == cellSide-1 {
			seam += gap(c, img.NRGBAAt(at.X+step, at.Y))
		}
	}
	return seam
}
