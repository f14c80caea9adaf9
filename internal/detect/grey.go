package detect

import (
	"encoding/binary"
	"math"

	"github.com/semblance/semblance/internal/raster"
	"github.com/semblance/semblance/internal/vec"
)

// readGrey sets p to the brightness of a picture, from 0 to 255.
func (p *plane) readGrey(img raster.Frame) {
	backdrop := uint32(img.Backdrop())
	p.resize(img.Rect.Dx(), img.Rect.Dy())
	for y := range p.height {
		pixels, row := img.Pix[y*img.Stride:][:4*p.width], p.row(y)
		for x := range p.width {
			pixel := binary.LittleEndian.Uint32(pixels[4*x:])
			grey := 77*(pixel&255) + 150*(pixel>>8&255) + 29*(pixel>>16&255)
			if alpha := pixel >> 24; alpha < 255 {
				grey = (grey*alpha + 256*backdrop*(255-alpha)) / 255
			}
			row[x] = float32(int32(grey)) / 256
		}
		clear(row[p.width:])
	}
}

// tents are the filters that resample a line. Each has the same number of weights.
type tents struct {
	taps    int
	firsts  []int
	weights []float32
}

func (t *tents) set(from, to int) {
	step := float32(from) / float32(to)
	radius := max(step, 1)
	t.taps = min(from, int(math.Ceil(float64(2*radius))))
	t.firsts = vec.Resize(t.firsts, to)
	t.weights = vec.Resize(t.weights, to*t.taps)
	for i := range to {
		centre := float32((float32(i)+0.5)*step) - 0.5
		t.firsts[i] = max(0, min(from-t.taps, int(centre-radius+1)))
		weights := t.of(i)
		var total float32
		for k := range weights {
			weights[k] = max(0, radius-abs(float32(t.firsts[i]+k)-centre))
			total += weights[k]
		}
		for k := range weights {
			weights[k] /= total
		}
	}
}

func (t *tents) of(i int) []float32 { return t.weights[i*t.taps:][:t.taps] }

// resampler holds the memory that resampling needs. It filters only down columns, which suits
// vectors, and turns the picture over its diagonal to filter the other way.
type resampler struct {
	tents  tents
	strip  []float32
	turned plane
}

func (r *resampler) resample(dst, src *plane, width, height int) {
	r.resampleAndTurn(&r.turned, src, height)
	r.resampleAndTurn(dst, &r.turned, width)
}

// resampleAndTurn resamples src to the given number of rows, which become the columns of dst.
func (r *resampler) resampleAndTurn(dst, src *plane, rows int) {
	const together = 4
	r.tents.set(src.height, rows)
	dst.resize(rows, src.width)
	r.strip = vec.Resize(r.strip, together*src.stride)
	var strip [together][]float32
	for y := 0; y < rows; y += together {
		for k := range strip {
			strip[k] = r.strip[k*src.stride:][:src.stride]
			row := min(y+k, rows-1)
			vec.Convolve(strip[k], src.values[r.tents.firsts[row]*src.stride:], src.stride, r.tents.of(row))
		}
		a, b, c, d := strip[0][:src.width], strip[1][:src.width], strip[2][:src.width], strip[3][:src.width]
		for x := range a {
			to := dst.values[x*dst.stride+y:][:together]
			to[0], to[1], to[2], to[3] = a[x], b[x], c[x], d[x]
		}
	}
}
