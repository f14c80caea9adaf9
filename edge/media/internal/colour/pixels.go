package colour

import (
	"image"
	"image/draw"

	"github.com/kovidgoyal/imaging"
)

// NRGBA returns a picture with eight bits to a channel. It may reuse the picture's memory.
func NRGBA(img image.Image) *image.NRGBA {
	switch img := img.(type) {
	case *image.NRGBA:
		return img
	case *image.RGBA:
		if img.Opaque() {
			return (*image.NRGBA)(img)
		}
	case *image.NRGBA64:
		return highBytes(img)
	case *image.RGBA64:
		if img.Opaque() {
			return highBytes((*image.NRGBA64)(img))
		}
	case *image.NYCbCrA:
		out := NRGBA(&img.YCbCr)
		SetAlpha(out, &image.Gray{Pix: img.A, Stride: img.AStride, Rect: img.Rect})
		return out
	case *image.YCbCr, *image.Gray, *image.CMYK:
		// These are opaque, and image/draw has fast paths for them.
		out := image.NewRGBA(img.Bounds())
		draw.Draw(out, out.Rect, img, out.Rect.Min, draw.Src)
		return (*image.NRGBA)(out)
	}
	return imaging.Clone(img)
}

// highBytes drops the low byte of each sample, in place, since the largest pictures are these.
func highBytes(img *image.NRGBA64) *image.NRGBA {
	pix := img.Pix[:len(img.Pix)/2]
	for i := range pix {
		pix[i] = img.Pix[2*i]
	}
	return &image.NRGBA{Pix: pix, Stride: img.Stride / 2, Rect: img.Rect}
}

// SetAlpha takes a picture's opacity from the grey of another, which may be of any size.
func SetAlpha(img *image.NRGBA, alpha image.Image) {
	if planes, ok := alpha.(*image.YCbCr); ok {
		alpha = &image.Gray{Pix: planes.Y, Stride: planes.YStride, Rect: planes.Rect}
	}
	grey := NRGBA(imaging.Resize(alpha, img.Rect.Dx(), img.Rect.Dy(), imaging.Linear))
	for y := range img.Rect.Dy() {
		for x := 0; x < 4*img.Rect.Dx(); x += 4 {
			img.Pix[y*img.Stride+x+3] = grey.Pix[y*grey.Stride+x]
		}
	}
}

// WidenRange turns video's limited range, which Go's image types know nothing of, into the full one.
func WidenRange(img *image.YCbCr) {
	var luma, chroma [256]uint8
	for i := range 256 {
		luma[i] = uint8(min(max(((i-16)*255+109)/219, 0), 255))
		chroma[i] = uint8(min(max(((i-128)*255+128*224+112)/224, 0), 255))
	}
	replace := func(plane []uint8, with *[256]uint8) {
		for i, value := range plane {
			plane[i] = with[value]
		}
	}
	replace(img.Y, &luma)
	replace(img.Cb, &chroma)
	replace(img.Cr, &chroma)
}

// DrawYCbCr converts a picture of full range into an area of dst, with one of H.273's matrices.
// Go's own is always BT.601's.
func DrawYCbCr(dst *image.NRGBA, area image.Rectangle, img *image.YCbCr, matrix uint8) {
	var redShare, blueShare float32
	switch matrix {
	case BT709:
		redShare, blueShare = 0.2126, 0.0722
	case BT2020:
		redShare, blueShare = 0.2627, 0.0593
	default:
		draw.Draw((*image.RGBA)(dst), area, img, image.Point{}, draw.Src)
		return
	}
	level := func(x float32) uint8 { return uint8(min(max(int32(x+0.5), 0), 255)) }
	for y := range area.Dy() {
		row := dst.Pix[dst.PixOffset(area.Min.X, area.Min.Y+y):]
		for x, stored := range img.Y[y*img.YStride:][:area.Dx()] {
			at := img.COffset(x, y)
			luma := float32(stored)
			r := luma + 2*(1-redShare)*(float32(img.Cr[at])-128)
			b := luma + 2*(1-blueShare)*(float32(img.Cb[at])-128)
			g := (luma - redShare*r - blueShare*b) / (1 - redShare - blueShare)
			*(*[4]uint8)(row[4*x:]) = [4]uint8{level(r), level(g), level(b), 255}
		}
	}
}
