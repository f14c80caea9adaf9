package track

import (
	"image"

	"github.com/semblance/semblance/core/fingerprint"
)

// outlineSide is the number of cells along each side of an [outline].
const outlineSide = 32

// outline is the mean brightness of each cell of a frame. It tells where pixels have changed.
type outline [outlineSide][outlineSide]uint8

func (o *outline) read(frame *image.NRGBA) {
	const samplesPerSide = 6
	const samples = outlineSide * samplesPerSide
	width, height := frame.Rect.Dx(), frame.Rect.Dy()
	var offsets [samples]int
	for x := range offsets {
		offsets[x] = 4 * ((2*x + 1) * width / (2 * samples))
	}
	var sums [outlineSide][outlineSide]int
	for y := range samples {
		row := frame.Pix[(2*y+1)*height/(2*samples)*frame.Stride:]
		for x, offset := range offsets {
			pixel := row[offset:][:3]
			sums[y/samplesPerSide][x/samplesPerSide] += int(pixel[0]) + 2*int(pixel[1]) + int(pixel[2])
		}
	}
	for y := range sums {
		for x, sum := range sums[y] {
			o[y][x] = uint8(sum / (4 * samplesPerSide * samplesPerSide))
		}
	}
}

// differsAt reports whether two outlines differ, by more than noise does, in the four cells nearest to a mark.
func (o *outline) differsAt(other *outline, m fingerprint.Mark) bool {
	const noise = 5 // grey levels
	const cell = fingerprint.PositionSteps / outlineSide
	left, top := max(0, int(m.X)-cell/2)/cell, max(0, int(m.Y)-cell/2)/cell
	for y := top; y < min(top+2, outlineSide); y++ {
		for x := left; x < min(left+2, outlineSide); x++ {
			if !within(int(o[y][x]), int(other[y][x]), noise) {
				return true
			}
		}
	}
	return false
}
