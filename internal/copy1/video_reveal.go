package copy1

import (
	"image"
	"image/color"
	"math"
	"slices"

	"github.com/semblance/semblance/internal/feature"
	"github.com/semblance/semblance/internal/raster"
)

// patchContrast is the spread of lightness that a patch is drawn with, since its own is not kept.
const patchContrast = 9

// RevealPatches rebuilds the early or the late half of a window of [Video], from points
// before any dimension weights. Patches with no detail have no point, and are left clear.
func RevealPatches(points [][]float32, late bool) *image.NRGBA {
	nearestOf := func(count int, x float32) int {
		return int(math.Round(raster.Unit(float64(x)/255) * float64(count-1)))
	}
	var places [patchColumns / 2][patchRows][][]float32
	for _, point := range points {
		if isLate := point[feature.VideoT] > 127; isLate == late {
			column, row := nearestOf(patchColumns/2, point[feature.VideoX]), nearestOf(patchRows, point[feature.VideoY])
			places[column][row] = append(places[column][row], point)
		}
	}
	// A point does not say which side it is from, so each pair goes the way round that
	// joins best with what has been drawn.
	img := image.NewNRGBA(image.Rect(0, 0, Video.Width, Video.Height))
	for column, rows := range slices.Backward(places[:]) {
		for row, found := range rows {
			var pair [2][]float32
			copy(pair[:], found)
			paint := func(left, right []float32) (seam int) {
				return paintPatch(img, left, column, row) + paintPatch(img, right, patchColumns-1-column, row)
			}
			straightSeam := paint(pair[0], pair[1])
			swappedSeam := paint(pair[1], pair[0])
			if straightSeam <= swappedSeam {
				paint(pair[0], pair[1])
			}
		}
	}
	return img
}

// paintPatch returns how sharply a patch breaks from those above it and nearer the middle.
func paintPatch(img *image.NRGBA, point []float32, column, row int) (seam int) {
	firstX, stepX := outerEdge(column)
	for i := range patchPixels * patchPixels {
		x, y := i%patchPixels, i/patchPixels
		colour := patchColour(point, x, y)
		at := image.Pt(firstX+stepX*x, row*patchPixels+y)
		img.SetNRGBA(at.X, at.Y, colour)
		if y == 0 {
			seam += colourGap(colour, img.NRGBAAt(at.X, at.Y-1))
		}
		if x == patchPixels-1 {
			seam += colourGap(colour, img.NRGBAAt(at.X+stepX, at.Y))
		}
	}
	return seam
}

func patchColour(point []float32, x, y int) color.NRGBA {
	if point == nil {
		return color.NRGBA{}
	}
	light := point[feature.VideoL] / 2.55
	for t, term := range &shapeTerms {
		size := (point[feature.VideoTexture+t] - 128) / 127 / term.gain * patchContrast * patchPixels * patchPixels
		light += size * polynomials[term.across][x] * polynomials[term.down][y]
	}
	return raster.FromLab(float64(light), float64(point[feature.VideoA]-128), float64(point[feature.VideoB]-128))
}

func colourGap(a, b color.NRGBA) int {
	if a.A == 0 || b.A == 0 {
		return 100
	}
	gap := func(x, y uint8) int { return int(max(x, y) - min(x, y)) }
	return gap(a.R, b.R) + gap(a.G, b.G) + gap(a.B, b.B)
}
