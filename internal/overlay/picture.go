// Package overlay lays one picture over another, as their fingerprints aligned them, and compares the pixels.
//
// Marks cannot see one changed digit, nor the slight parallax between two shots of a scene, and they
// cannot tell which of two copies is the better. Pixels can.
package overlay

import (
	"image"
	"math"

	"github.com/semblance/semblance/internal/raster"
)

// Picture is what a comparison needs of a picture, in a little over a byte a pixel.
type Picture struct {
	// levels has the brightness at full size, and then at each half of that.
	levels []greys
	// tints has the mean redness and blueness of each cell of a grid.
	tints     [tintCells * tintCells]complex128
	condition Condition
}

const tintCells = 8

// Condition measures what copying has done to a picture. Only those of two copies can be compared.
type Condition struct {
	// Colour is the mean distance from grey, in levels.
	Colour float64
	// Blockiness is how much more the brightness steps between JPEG's blocks than within them.
	Blockiness float64
	// Sharpness is the ratio of fine detail to coarser detail.
	Sharpness float64
	// Clipped is the share of pixels that are black or white.
	Clipped float64
}

type greys struct {
	width, height int
	values        []uint8
}

// NewPicture takes an upright picture that has pixels.
func NewPicture(img *image.NRGBA) *Picture {
	width, height := img.Rect.Dx(), img.Rect.Dy()
	full := greys{width, height, make([]uint8, width*height)}
	p := new(Picture)
	var sums [tintCells * tintCells][3]int
	backdrop := raster.NewFrame(img).Backdrop()
	for y := range height {
		row, tints := img.Pix[y*img.Stride:][:4*width], sums[y*tintCells/height*tintCells:]
		for x := range width {
			red, green, blue, alpha := int(row[4*x]), int(row[4*x+1]), int(row[4*x+2]), int(row[4*x+3])
			if alpha < 255 {
				behind := backdrop * (255 - alpha)
				red, green, blue = (red*alpha+behind)/255, (green*alpha+behind)/255, (blue*alpha+behind)/255
			}
			grey := (77*red + 150*green + 29*blue + 128) >> 8
			full.values[y*width+x] = uint8(grey)
			tint := &tints[uint32(x*tintCells)/uint32(width)]
			tint[0] += red - grey
			tint[1] += blue - grey
			tint[2]++
		}
	}
	p.condition = full.condition()
	for i, sum := range sums {
		p.tints[i] = scaled(complex(float64(sum[0]), float64(sum[1])), 1/float64(max(1, sum[2])))
		p.condition.Colour += length(p.tints[i]) / float64(len(sums))
	}
	p.levels = []greys{full}
	for level := full; min(level.width, level.height) >= 64; {
		level = level.halved()
		p.levels = append(p.levels, level)
	}
	return p
}

// LongerSide is in pixels.
func (p *Picture) LongerSide() int { return max(p.levels[0].width, p.levels[0].height) }

func (g greys) halved() greys {
	half := greys{g.width / 2, g.height / 2, make([]uint8, g.width/2*(g.height/2))}
	for y := range half.height {
		upper, lower := g.values[2*y*g.width:], g.values[(2*y+1)*g.width:]
		for x := range half.width {
			sum := int(upper[2*x]) + int(upper[2*x+1]) + int(lower[2*x]) + int(lower[2*x+1])
			half.values[y*half.width+x] = uint8((sum + 2) / 4)
		}
	}
	return half
}

func (g greys) condition() Condition {
	const jpegBlock, black, white = 8, 3, 252
	var steps [jpegBlock]int
	var slopes, bends, clipped, pixels int
	for y := 0; y < g.height; y += 2 {
		row := g.values[y*g.width:][:g.width]
		for x := 2; x < len(row); x++ {
			step := int(row[x]) - int(row[x-1])
			bend := step - int(row[x-1]) + int(row[x-2])
			// Great steps are the picture's own.
			steps[x%jpegBlock] += min(max(step, -step), 16)
			slopes += step * step
			bends += bend * bend
			if row[x] <= black || row[x] >= white {
				clipped++
			}
		}
		pixels += len(row)
	}
	return Condition{
		Blockiness: float64(2*steps[0]+1) / float64(steps[2]+steps[6]+1),
		Sharpness:  math.Sqrt(float64(bends+1) / float64(slopes+1)),
		Clipped:    float64(clipped) / float64(pixels),
	}
}

// at interpolates between pixels, whose middles are at whole numbers. Edges repeat outward.
func (g *greys) at(x, y float32) float32 {
	left, top := int(x+1)-1, int(y+1)-1
	across, down := x-float32(left), y-float32(top)
	right, bottom := left+1, top+1
	if left < 0 || top < 0 || right >= g.width || bottom >= g.height {
		left, right = max(0, min(left, g.width-1)), max(0, min(right, g.width-1))
		top, bottom = max(0, min(top, g.height-1)), max(0, min(bottom, g.height-1))
	}
	upper, lower := g.values[top*g.width:], g.values[bottom*g.width:]
	above := float32(upper[left]) + across*(float32(upper[right])-float32(upper[left]))
	below := float32(lower[left]) + across*(float32(lower[right])-float32(lower[left]))
	return above + down*(below-above)
}
