package sigtest

import (
	"image"
	"image/color"
	"image/draw"
	"math"
)

// Photo returns a picture with smooth detail at every scale, as a photograph has.
func Photo(seed uint64, width, height int) *image.NRGBA {
	r := Rand(seed)
	shades := make([]float64, width*height)
	for step := 4; step <= 64; step *= 2 {
		columns := width/step + 2
		knots := make([]float64, columns*(height/step+2))
		for i := range knots {
			knots[i] = 20 * r.NormFloat64()
		}
		for i := range shades {
			x, y := i%width, i/width
			across, down := float64(x%step)/float64(step), float64(y%step)/float64(step)
			near := knots[y/step*columns+x/step:]
			shades[i] += (1-down)*(near[0]+across*(near[1]-near[0])) +
				down*(near[columns]+across*(near[columns+1]-near[columns]))
		}
	}
	img := image.NewNRGBA(image.Rect(0, 0, width, height))
	for i, shade := range shades {
		grey := 128 + 100*math.Tanh(shade/100)
		copy(img.Pix[4*i:], []uint8{uint8(grey + 20), uint8(grey), uint8(grey - 20), 255})
	}
	return img
}

// Blank returns a white picture.
func Blank(width, height int) *image.NRGBA {
	img := image.NewNRGBA(image.Rect(0, 0, width, height))
	draw.Draw(img, img.Rect, image.White, image.Point{}, draw.Src)
	return img
}

// Write fills an area with made-up black letters on white. Each is 3×5 dots of the given side.
func Write(img *image.NRGBA, area image.Rectangle, dot int, seed uint64) {
	r := Rand(seed)
	draw.Draw(img, area, image.White, image.Point{}, draw.Src)
	for top := area.Min.Y + dot; top+6*dot <= area.Max.Y; top += 9 * dot {
		for left := area.Min.X + dot; left+4*dot <= area.Max.X; left += 5 * dot {
			for i := range 15 {
				if r.IntN(2) == 0 {
					at := image.Rect(0, 0, dot, dot).Add(image.Pt(left+i%3*dot, top+i/3*dot))
					draw.Draw(img, at, image.NewUniform(color.Black), image.Point{}, draw.Src)
				}
			}
		}
	}
}

// Pasted returns a copy of a background with a picture set into it.
func Pasted(background, picture *image.NRGBA, at image.Point) *image.NRGBA {
	img := Cropped(background, 0)
	draw.Draw(img, picture.Rect.Sub(picture.Rect.Min).Add(at), picture, picture.Rect.Min, draw.Src)
	return img
}

// Warped returns a picture of the given size in which each pixel shows the position in img that source gives
// for it, or black if that is outside.
func Warped(img *image.NRGBA, width, height int, source func(x, y float64) (float64, float64)) *image.NRGBA {
	warped := image.NewNRGBA(image.Rect(0, 0, width, height))
	right, bottom := float64(img.Rect.Dx()), float64(img.Rect.Dy())
	for i := range width * height {
		x, y := source(float64(i%width)+0.5, float64(i/width)+0.5)
		warped.Pix[4*i+3] = 255
		if x < 0 || y < 0 || x > right || y > bottom {
			continue
		}
		x, y = max(0, min(right-1.001, x-0.5)), max(0, min(bottom-1.001, y-0.5))
		across, down := x-math.Floor(x), y-math.Floor(y)
		for channel := range 3 {
			near := img.Pix[int(y)*img.Stride+4*int(x)+channel:]
			upper := (1-across)*float64(near[0]) + across*float64(near[4])
			lower := (1-across)*float64(near[img.Stride]) + across*float64(near[img.Stride+4])
			warped.Pix[4*i+channel] = uint8((1-down)*upper + down*lower + 0.5)
		}
	}
	return warped
}

// Scaled returns a picture enlarged by a factor, which should be at least ½.
func Scaled(img *image.NRGBA, factor float64) *image.NRGBA {
	width, height := int(factor*float64(img.Rect.Dx())), int(factor*float64(img.Rect.Dy()))
	return Warped(img, width, height, func(x, y float64) (float64, float64) { return x / factor, y / factor })
}
