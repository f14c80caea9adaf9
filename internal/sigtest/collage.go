package sigtest

import (
	"image"
	"image/color"
	"image/draw"
)

// Collage returns a picture of overlapping discs and boxes, which has details enough for a fingerprint.
func Collage(seed uint64) *image.NRGBA {
	const width, height, shapes = 320, 240, 500
	r := Rand(seed)
	img := image.NewNRGBA(image.Rect(0, 0, width, height))
	draw.Draw(img, img.Rect, image.NewUniform(color.Gray{Y: 128}), image.Point{}, draw.Src)
	for i := range shapes {
		// The small ones come last, so that they are not hidden.
		radius := 3 + r.IntN(2+24*(shapes-i)/shapes)
		centre := image.Pt(r.IntN(width), r.IntN(height))
		shade := color.NRGBA{R: uint8(r.Uint32()), G: uint8(r.Uint32()), B: uint8(r.Uint32()), A: 255}
		for dy := -radius; dy <= radius; dy++ {
			for dx := -radius; dx <= radius; dx++ {
				if i%3 == 0 || dx*dx+dy*dy <= radius*radius {
					grain := uint8(r.IntN(8))
					grainy := color.NRGBA{shade.R ^ grain, shade.G ^ grain, shade.B ^ grain, 255}
					img.SetNRGBA(centre.X+dx, centre.Y+dy, grainy)
				}
			}
		}
	}
	return img
}

// Cropped returns a picture without a margin of some pixels.
func Cropped(img *image.NRGBA, margin int) *image.NRGBA {
	kept := img.Rect.Inset(margin)
	cropped := image.NewNRGBA(image.Rectangle{Max: kept.Size()})
	draw.Draw(cropped, cropped.Rect, img, kept.Min, draw.Src)
	return cropped
}
