package copy1

import (
	"math"

	"github.com/semblance/semblance/internal/feature"
	"github.com/semblance/semblance/internal/raster"
)

// Video cuts a frame into fixed patches, and a window into an early and a late half. A sample
// is one patch in one half: its place and colour, and then the terms of its shape.
var Video = &feature.VideoSampler{
	Width: patchColumns * patchPixels, Height: patchRows * patchPixels, Measure: measurePatches, Join: joinPatches,
}

const (
	patchColumns, patchRows = 6, 4
	patchCount              = patchColumns * patchRows
	patchPixels             = 4 // along a side
	patchDims               = feature.VideoTexture + len(shapeTerms)
	// A shape of this size, in levels of luma, is taken as half noise.
	shapeNoise, weightNoise = 1, 2
)

// halfShares is each frame's share in the early half, and, reversed, in the late one.
// The slopes make a half change little when the window is a little early or late.
var halfShares = [feature.WindowFrames]float32{1.0 / 12, 2.0 / 12, 3.0 / 12, 3.0 / 12, 2.0 / 12, 1.0 / 12}

// polynomials are orthogonal on the four pixels along a patch's side, by degree.
var polynomials = [patchPixels][patchPixels]float32{
	{0.25, 0.25, 0.25, 0.25},
	{-0.3354, -0.1118, 0.1118, 0.3354},
	{0.25, -0.25, -0.25, 0.25},
	{-0.1118, 0.3354, -0.3354, 0.1118},
}

// shapeTerms are products of a polynomial of some degree across and one down. The gains even
// them out, since the lowest are by far the largest in footage.
var shapeTerms = [...]struct {
	across, down int
	gain         float32
}{{1, 0, 1}, {0, 1, 0.625}, {2, 0, 2.25}, {1, 1, 2.25}, {0, 2, 1.625}, {3, 0, 4.5}, {2, 1, 4.5}, {1, 2, 4.5}, {0, 3, 3}}

// rowWeights trusts least the rows where subtitles and logos are put.
var rowWeights = [patchRows]float32{224, 256, 256, 128}

func measurePatches(_ *feature.Pictures, dst *feature.Samples, pixels raster.Colours) {
	l, a, b := pixels.Pool(patchPixels).Lab()
	luma := pixels.Luma().Times(255)
	dst.Reset(patchCount, patchDims)
	for i := range patchCount {
		column, row := i%patchColumns, i/patchColumns
		// The right half is read as in a mirror, so a mirrored frame has the same points.
		fromEdge := min(column, patchColumns-1-column)
		firstX, stepX := outerEdge(column)
		dst.Row(feature.VideoX)[i] = float32(fromEdge * 255 / (patchColumns/2 - 1))
		dst.Row(feature.VideoY)[i] = float32(row * 255 / (patchRows - 1))
		dst.Row(feature.VideoL)[i] = l.Values[i] * 2.55
		dst.Row(feature.VideoA)[i] = a.Values[i] + 128
		dst.Row(feature.VideoB)[i] = b.Values[i] + 128

		var lineSums [patchPixels][patchPixels]float32 // by degree across, then by line
		for y := range patchPixels {
			line := luma.Row(row*patchPixels + y)
			for degree := range polynomials {
				for x, factor := range &polynomials[degree] {
					lineSums[degree][y] += float32(factor * line[firstX+stepX*x])
				}
			}
		}
		for t, term := range &shapeTerms {
			var sum float32
			for y, factor := range &polynomials[term.down] {
				sum += float32(factor * lineSums[term.across][y])
			}
			dst.Row(feature.VideoTexture + t)[i] = sum * term.gain
		}
	}
}

// outerEdge returns the pixel of a column of patches that is farthest from the frame's middle,
// and the step inwards from it.
func outerEdge(column int) (x, step int) {
	if column < patchColumns/2 {
		return column * patchPixels, 1
	}
	return (column+1)*patchPixels - 1, -1
}

// joinPatches averages each patch over each half, and scales its shape to one size,
// which undoes changes of brightness and contrast. Unrelated videos share flat patches
// and level lines, such as horizons, so the first have next to no weight, and the second less.
func joinPatches(dst *feature.Samples, frames *feature.VideoWindow) {
	dst.Reset(2*patchCount, patchDims)
	for d := range dst.Dims {
		row := dst.Row(d)
		for k, share := range halfShares {
			early, late := frames[k].Cells.Row(d), frames[len(frames)-1-k].Cells.Row(d)
			for i := range patchCount {
				row[i] += float32(share * early[i])
				row[patchCount+i] += float32(share * late[i])
			}
		}
	}
	for i := range dst.N {
		var energy, levelEnergy float32
		for t, term := range &shapeTerms {
			x := dst.Row(feature.VideoTexture + t)[i]
			energy += float32(x * x)
			if term.across == 0 {
				levelEnergy += float32(x * x)
			}
		}
		scale := 127 / float32(math.Sqrt(float64(energy+shapeNoise*shapeNoise)))
		for d := feature.VideoTexture; d < dst.Dims; d++ {
			dst.Row(d)[i] = float32(dst.Row(d)[i]*scale) + 128
		}
		half, row := i/patchCount, i%patchCount/patchColumns
		dst.Row(feature.VideoT)[i] = float32(half * 255)
		detail := (energy - float32(0.625*levelEnergy)) / (energy + weightNoise*weightNoise)
		dst.Weights[i] = float32(1 + int(rowWeights[row]*detail))
	}
}

// PlacePatch places a point of [Video], which folds a frame onto its left half.
func PlacePatch(point []float32) feature.Place {
	place := feature.PlaceVideo(point)
	place.X = (place.X*(patchColumns/2-1) + 0.5) / patchColumns
	place.Y = (place.Y*(patchRows-1) + 0.5) / patchRows
	place.T = (place.T + 1) / 3
	return place
}
