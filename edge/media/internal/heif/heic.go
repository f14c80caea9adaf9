package heif

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"

	"github.com/gen2brain/heic"

	"github.com/semblance/semblance/edge/media/internal/colour"
)

// DecodeHEIC returns the picture as it is stored, by the embedded decoder. The caller limits
// [File.Size] first.
func (f File) DecodeHEIC() (image.Image, error) {
	img, err := f.decodeEmbedded(f.primary)
	if err != nil {
		return nil, err
	}
	var shown *image.NRGBA
	if planes, ok := img.(*image.YCbCr); ok {
		shown = image.NewNRGBA(planes.Rect)
		colours := f.signal(f.primary)
		// The embedded decoder widens the range of tiles as it joins them.
		if f.property(f.primary, "hvcC") == nil {
			colours.fullRange = true
		}
		colours.draw(shown, shown.Rect, planes)
	} else {
		shown = colour.NRGBA(img)
	}
	return f.finishHEIC(shown), nil
}

// finishHEIC adds the picture's transparency, and crops it.
func (f File) finishHEIC(shown *image.NRGBA) image.Image {
	if item := f.alpha(); item != 0 && f.size(item).In(image.Rectangle{Max: f.Size().Mul(2)}) {
		if alpha, err := f.decodeEmbedded(item); err == nil {
			colour.SetAlpha(shown, alpha)
		}
	}
	return shown.SubImage(f.aperture(shown.Rect))
}

// draw converts planes, which it may overwrite, into an area of dst.
func (s signal) draw(dst *image.NRGBA, area image.Rectangle, planes *image.YCbCr) {
	if !s.fullRange {
		colour.WidenRange(planes)
	}
	colour.DrawYCbCr(dst, area, planes, s.matrix)
}

// narrowest is the width below which the decoder pads its rows more than its wrapper expects.
const narrowest = 128

// decodeEmbedded returns the pixels of one item as they are stored. It edits a copy of the file's
// description to get them, since the decoder gives only the primary item, knows only one of the
// brands that phones write, and refuses a count of channels that old writers got wrong.
func (f File) decodeEmbedded(item int) (image.Image, error) {
	data := bytes.Clone(f.data)
	copy(data[8:], "heic")
	edited, err := Read(data)
	if err != nil {
		return nil, err
	}
	primary := box(edited.meta, "pitm")
	extent := edited.property(item, "ispe")
	if len(primary) < 6 || len(extent) < 12 {
		return nil, errors.New("it does not say which picture to show, or how large that is")
	}
	size := f.size(item)
	binary.BigEndian.PutUint16(primary[len(primary)-2:], uint16(item))
	binary.BigEndian.PutUint32(extent[4:], uint32(max(size.X, narrowest)))
	properties := box(edited.meta, "iprp", "ipco")
	for _, name := range []string{"pixi", "irot", "imir", "clap"} {
		copy(properties, bytes.ReplaceAll(properties, []byte(name), []byte("free")))
	}
	img, err := heic.Decode(bytes.NewReader(data))
	if err == nil && size.X < narrowest {
		restoreWidth(img, size)
	}
	return img, err
}

// restoreWidth gives a picture that was declared wider its true size, and the decoder's own strides.
func restoreWidth(img image.Image, size image.Point) {
	stride := func(width int) int { return max(64, (width+15)&^15) }
	switch img := img.(type) {
	case *image.Gray:
		img.Rect.Max = size
		img.Stride = stride(size.X)
	case *image.YCbCr:
		memory := bytes.Join([][]byte{img.Y, img.Cb, img.Cr}, nil)
		chromaRows := len(img.Cb) / img.CStride
		img.Rect.Max = size
		img.YStride = stride(size.X)
		img.CStride = stride((size.X*img.CStride + narrowest - 1) / narrowest)
		lumaSize, chromaSize := img.YStride*size.Y, img.CStride*chromaRows
		img.Y = memory[:lumaSize]
		img.Cb = memory[lumaSize:][:chromaSize]
		img.Cr = memory[lumaSize+chromaSize:]
	case *image.NRGBA:
		img.Rect.Max = size
		img.Stride = (4*max(64, size.X+size.X%2) + 15) &^ 15
	}
}
