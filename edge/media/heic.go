package media

import (
	"bytes"
	"encoding/binary"
	"image"

	"github.com/gen2brain/heic"
	"github.com/kovidgoyal/imaging"
)

func decodeHEIC(data []byte) (image.Image, error) {
	h := readHEIF(data)
	img, err := h.decodeItem(data, h.primary)
	if err != nil {
		return nil, err
	}
	if planes, ok := img.(*image.YCbCr); ok {
		matrix, fullRange := h.signal()
		if !fullRange {
			widenRange(planes)
		}
		img = fromYCbCr(planes, matrix)
	}
	shown := toNRGBA(img)
	if id := h.alpha(); id != 0 {
		if alpha, err := h.decodeItem(data, id); err == nil {
			setAlpha(shown, alpha)
		}
	}
	return shown.SubImage(h.aperture(shown.Rect)), nil
}

// narrowestHEIC is the width below which the decoder pads its rows more than its wrapper expects.
const narrowestHEIC = 128

// decodeItem returns the pixels of one item as they are stored. It edits a copy of the file's
// description to get them, since the decoder gives only the primary item, knows only one of the
// brands that phones write, and refuses a count of channels that old writers got wrong.
func (h heif) decodeItem(data []byte, item int) (image.Image, error) {
	data = bytes.Clone(data)
	copy(data[8:], "heic")
	edited := readHEIF(data)
	pitm := box(edited.meta, "pitm")
	binary.BigEndian.PutUint16(pitm[len(pitm)-2:], uint16(item))
	var size image.Point
	for _, p := range edited.properties(item) {
		if p.name == "ispe" {
			size = image.Pt(int(binary.BigEndian.Uint32(p.body[4:])), int(binary.BigEndian.Uint32(p.body[8:])))
			binary.BigEndian.PutUint32(p.body[4:], uint32(max(size.X, narrowestHEIC)))
		}
	}
	if err := checkSize(size.X, size.Y); err != nil {
		return nil, err
	}
	all := box(box(edited.meta, "iprp"), "ipco")
	for _, name := range []string{"pixi", "irot", "imir", "clap"} {
		copy(all, bytes.ReplaceAll(all, []byte(name), []byte("free")))
	}
	img, err := heic.Decode(bytes.NewReader(data))
	if err != nil || size.X >= narrowestHEIC {
		return img, err
	}
	stride := func(width int) int { return max(64, (width+15)&^15) }
	switch img := img.(type) {
	case *image.Gray:
		img.Rect.Max, img.Stride = size, stride(size.X)
	case *image.YCbCr:
		memory, rows := bytes.Join([][]byte{img.Y, img.Cb, img.Cr}, nil), len(img.Cb)/img.CStride
		img.Rect.Max, img.YStride, img.CStride = size, stride(size.X), stride((size.X*img.CStride+narrowestHEIC-1)/narrowestHEIC)
		img.Y, memory = memory[:img.YStride*size.Y], memory[img.YStride*size.Y:]
		img.Cb, img.Cr = memory[:img.CStride*rows], memory[img.CStride*rows:]
	case *image.NRGBA:
		img.Rect.Max, img.Stride = size, (4*max(64, size.X+size.X%2)+15)&^15
	}
	return img, nil
}

// signal returns the primary item's matrix and range. A grid of tiles has no stream of its
// own, so the file's first stream speaks for it.
func (h heif) signal() (matrix uint8, fullRange bool) {
	stream := box(box(box(h.meta, "iprp"), "ipco"), "hvcC")
	for _, p := range h.properties(h.primary) {
		if nclx := p.nclx(); nclx != nil {
			return nclx[2], nclx[3] == 1
		} else if p.name == "hvcC" {
			stream = p.body
		}
	}
	return videoSignal(stream)
}

// aperture is the part of the stored picture that is to be shown.
func (h heif) aperture(stored image.Rectangle) image.Rectangle {
	for _, p := range h.properties(h.primary) {
		if clap := numbers(p.body); p.name == "clap" {
			ratio := func() float64 { return float64(int32(clap.next(4))) / float64(max(1, clap.next(4))) }
			width, height := ratio(), ratio()
			left, top := ratio()+(float64(stored.Dx())-width)/2, ratio()+(float64(stored.Dy())-height)/2
			return image.Rect(int(left), int(top), int(left)+int(width), int(top)+int(height))
		}
	}
	return stored
}

// fromYCbCr converts with one of H.273's matrices. Go's own is always BT.601's.
func fromYCbCr(img *image.YCbCr, matrix uint8) *image.NRGBA {
	weights, ok := map[uint8][2]float32{1: {0.2126, 0.0722}, 9: {0.2627, 0.0593}}[matrix]
	if !ok {
		return toNRGBA(img)
	}
	out, kr, kb := image.NewNRGBA(img.Rect), weights[0], weights[1]
	clamp := func(x float32) uint8 { return uint8(min(max(x+0.5, 0), 255)) }
	for i := 0; i < len(out.Pix); i += 4 {
		c := img.YCbCrAt(i%out.Stride/4, i/out.Stride)
		y := float32(c.Y)
		r, b := y+2*(1-kr)*(float32(c.Cr)-128), y+2*(1-kb)*(float32(c.Cb)-128)
		out.Pix[i], out.Pix[i+1], out.Pix[i+2], out.Pix[i+3] = clamp(r), clamp((y-kr*r-kb*b)/(1-kr-kb)), clamp(b), 255
	}
	return out
}

func setAlpha(img *image.NRGBA, alpha image.Image) {
	if planes, ok := alpha.(*image.YCbCr); ok {
		alpha = &image.Gray{Pix: planes.Y, Stride: planes.YStride, Rect: planes.Rect}
	}
	grey := toNRGBA(imaging.Resize(alpha, img.Rect.Dx(), img.Rect.Dy(), imaging.Linear))
	for y := range img.Rect.Dy() {
		for x := 0; x < 4*img.Rect.Dx(); x += 4 {
			img.Pix[y*img.Stride+x+3] = grey.Pix[y*grey.Stride+x]
		}
	}
}
