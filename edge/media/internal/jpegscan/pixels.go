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
	t := &transform{side: side, scale: 1 / float32(int(8)<<(precision-8))}
	k := 0
	for diagonal := range 15 {
		for i := max(0, diagonal-7); i <= min(diagonal, 7); i++ {
			v, u := i, diagonal-i
			if diagonal%2 == 0 {
				v, u = u, v
			}
			t.zigzag[v][u] = uint8(k)
			if max(u, v) < side {
				t.wanted = k
			}
			k++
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

// invertBlock turns the transform's block into the samples of a component's block.
func (d *decoder) invertBlock(c *component, x, y int) {
	stride := c.blocks.X * d.side
	d.invert(c.samples[(y*stride+x)*d.side:], stride, &d.quantization[c.table])
}

// invertGathered makes the samples of a progressive file, once all its scans are read.
func (d *decoder) invertGathered(c *component) {
	coefficients := c.coefficients
	for y := range c.blocks.Y {
		for x := range c.blocks.X {
			for k, value := range coefficients[:d.wanted+1] {
				d.block[k] = int32(value)
			}
			coefficients = coefficients[d.wanted+1:]
			d.invertBlock(c, x, y)
		}
	}
}

func (d *decoder) picture() image.Image {
	if d.Progressive {
		for i := range d.components {
			d.invertGathered(&d.components[i])
		}
	}
	img := image.NewNRGBA(image.Rect(0, 0, ceilDiv(d.Size.X*d.side, 8), ceilDiv(d.Size.Y*d.side, 8)))
	// Grey stands for all three channels.
	channels := [3]component{d.components[0], d.components[1%d.Channels()], d.components[2%d.Channels()]}
	columns := make([][3]int32, img.Rect.Dx())
	for x := range columns {
		for i, c := range channels {
			columns[x][i] = int32(x * c.sampling.X / d.unit.X)
		}
	}
	isYCbCr := !d.isRGB && d.Channels() == 3
	for y := range img.Rect.Dy() {
		var rows [3][]byte
		for i, c := range channels {
			rows[i] = c.samples[y*c.sampling.Y/d.unit.Y*c.blocks.X*d.side:]
		}
		for x, at := range columns {
			r, g, b := rows[0][at[0]], rows[1][at[1]], rows[2][at[2]]
			if isYCbCr {
				r, g, b = color.YCbCrToRGB(r, g, b)
			}
			*(*[4]byte)(img.Pix[y*img.Stride+4*x:]) = [4]byte{r, g, b, 255}
		}
	}
	return img
}
