package feature

import "math"

// VideoCopy1 cuts a frame into fixed patches, and a window into an early and a late half.
const (
	patchColumns, patchRows = 6, 4
	patchCount              = patchColumns * patchRows
)

// halfWeights is each frame's share in the early half, and, reversed, in the late one.
// The slopes make a half change little when the window is a little early or late.
var halfWeights = [WindowFrames]float32{1.0 / 12, 2.0 / 12, 3.0 / 12, 3.0 / 12, 2.0 / 12, 1.0 / 12}

// polynomials are orthogonal on the four pixels along a patch's side, by degree.
var polynomials = [cellSide][cellSide]float32{
	{0.25, 0.25, 0.25, 0.25},
	{-0.3354, -0.1118, 0.1118, 0.3354},
	{0.25, -0.25, -0.25, 0.25},
	{-0.1118, 0.3354, -0.3354, 0.1118},
}

// shapes lists the degrees, across and down, of the terms that describe a patch.
var shapes = [...][2]int{{1, 0}, {0, 1}, {2, 0}, {1, 1}, {0, 2}, {3, 0}, {2, 1}, {1, 2}, {0, 3}}

// shapeGains evens out the terms, of which the lowest are by far the largest in footage.
var shapeGains = [len(shapes)]float32{1, 0.625, 2.25, 2.25, 1.625, 4.5, 4.5, 4.5, 3}

// rowWeights trusts least the rows where subtitles and logos are put.
var rowWeights = [patchRows]float32{224, 256, 256, 128}

// A shape of this size, in levels of luma, is taken as half noise.
const shapeNoise, weightNoise = 1, 2

func measurePatches(_ *Pictures, dst *Samples, c colours) {
	l, a, b := c.pool(cellSide).lab()
	luma := c.luma().times(255)
	dst.Reset(patchCount, videoTexture+len(shapes))
	for i := range patchCount {
		column, row := i%patchColumns, i/patchColumns
		// The right half is read as in a mirror, so a mirrored frame has the same points.
		first, step := column*cellSide, 1
		if column >= patchColumns/2 {
			column, first, step = patchColumns-1-column, first+cellSide-1, -1
		}
		dst.Row(videoX)[i], dst.Row(videoY)[i] = float32(column*255/(patchColumns/2-1)), float32(row*255/(patchRows-1))
		dst.Row(videoL)[i], dst.Row(videoA)[i], dst.Row(videoB)[i] = l.v[i]*2.55, a.v[i]+128, b.v[i]+128

		var across [cellSide][cellSide]float32
		for y := range cellSide {
			line := luma.row(row*cellSide + y)
			for degree := range polynomials {
				for x, p := range &polynomials[degree] {
					across[degree][y] += float32(p * line[first+step*x])
				}
			}
		}
		for s, degree := range shapes {
			var sum float32
			for y, p := range &polynomials[degree[1]] {
				sum += float32(p * across[degree[0]][y])
			}
			dst.Row(videoTexture + s)[i] = sum * shapeGains[s]
		}
	}
}

// joinPatches averages each patch over each half, and scales its shape to one size,
// which undoes changes of brightness and contrast. Unrelated videos share flat patches
// and level lines, such as horizons, so the first have next to no weight, and the second less.
func joinPatches(dst *Samples, frames *[WindowFrames]*VideoFrame) {
	dst.Reset(2*patchCount, videoTexture+len(shapes))
	for d := range dst.Dims {
		row := dst.Row(d)
		for k, share := range halfWeights {
			early, late := frames[k].cells.Row(d), frames[WindowFrames-1-k].cells.Row(d)
			for i := range patchCount {
				row[i] += float32(share * early[i])
				row[patchCount+i] += float32(share * late[i])
			}
		}
	}
	for i := range dst.N {
		var energy, level float32
		for s, degree := range shapes {
			term := dst.Row(videoTexture + s)[i]
			if energy += float32(term * term); degree[0] == 0 {
				level += float32(term * term)
			}
		}
		scale := 127 / float32(math.Sqrt(float64(energy+shapeNoise*shapeNoise)))
		for d := videoTexture; d < dst.Dims; d++ {
			dst.Row(d)[i] = float32(dst.Row(d)[i]*scale) + 128
		}
		dst.Row(videoT)[i] = float32(i / patchCount * 255)
		detail := (energy - float32(0.625*level)) / (energy + weightNoise*weightNoise)
		dst.Weights[i] = float32(1 + int(rowWeights[i%patchCount/patchColumns]*detail))
	}
}
