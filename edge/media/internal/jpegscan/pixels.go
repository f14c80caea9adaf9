package jpegscan

import (
	"image"
	"image/color"
	"math"
)

// transform is the inverse DCT of a block's lowest side×side frequencies.
type transform struct {
	block block
	side  int
	// wanted is the last coefficient, in zigzag order, that is among them.
	wanted int
	zigzag [8][8]uint8
	basis  [8][8]float32 // by place, then frequency
	scale  float32
}

func newTransform(side, precision int) *transform {
	t, k := &transform{side: side, scale: 1 / float32(int(8)<<(precision-8))}, 0
	for diagonal := range 15 {
		for i := max(0, diagonal-7); i <= min(diagonal, 7); i, k = i+1, k+1 {
			v, u := i, diagonal-i
			if diagonal%2 == 0 {
				v, u = u, v
			}
			if t.zigzag[v][u] = uint8(k); max(u, v) < side {
				t.wanted = k
			}
		}
	}
	for x := range side {
		t.basis[x][0] = 1
		for u := 1; u < side; u++ {
			// The mean of the full-size cosine over the pixels that this one stands for.
			var sum float64
			for at := x * 8 / side; at < (x+1)*8/side; at++ {
				sum += math.Cos(float64((2*at+1)*u) * math.Pi / 16)
			}
			t.basis[x][u] = float32(math.Sqrt2 * sum * float64(side) / 8)
		}
	}
	return t
}

func (t *transform) invert(dst []byte, stride int, quantization *[64]float32) {
	level := func(x float32) byte { return byte(min(max(int32(x*t.scale+128.5), 0), 255)) }
	if t.side == 1 {
		dst[0] = level(float32(t.block[0]) * quantization[0])
		return
	}
	var rows [8][8]float32
	for v := range t.side {
		for u, k := range t.zigzag[v][:t.side] {
			for x := 0; t.block[k] != 0 && x < t.side; x++ {
				rows[x][v] += float32(t.block[k]) * quantization[k&63] * t.basis[x][u]
			}
		}
	}
	for y := range t.side {
		for x := range t.side {
			var sum float32
			for v, b := range t.basis[y][:t.side] {
				sum += b * rows[x&7][v&7]
			}
			dst[y*stride+x] = level(sum)
		}
	}
}

func (d *decoder) picture() image.Image {
	img := image.NewNRGBA(image.Rect(0, 0, ceilDiv(d.Width*d.side, 8), ceilDiv(d.Height*d.side, 8)))
	columns := make([][3]int32, img.Rect.Dx())
	channels := [3]component{d.components[0], d.components[1%len(d.components)], d.components[2%len(d.components)]}
	for x := range columns {
		for i, c := range channels {
			columns[x][i] = int32(x * c.across / d.across)
		}
	}
	convert := !d.isRGB && len(d.components) == 3
	for y := range img.Rect.Dy() {
		var rows [3][]byte
		for i, c := range channels {
			rows[i] = c.samples[y*c.down/d.down*c.stride:]
		}
		for x, at := range columns {
			r, g, b := rows[0][at[0]], rows[1][at[1]], rows[2][at[2]]
			if convert {
				r, g, b = color.YCbCrToRGB(r, g, b)
			}
			*(*[4]byte)(img.Pix[y*img.Stride+4*x:]) = [4]byte{r, g, b, 255}
		}
	}
	return img
}
