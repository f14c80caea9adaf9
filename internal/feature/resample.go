package feature

import (
	"encoding/binary"
	"image"
	"math"

	"github.com/semblance/semblance/internal/vec"
)

// tap is the run of source pixels that one result pixel averages.
type tap struct {
	first   int
	weights []float32
}

// taps returns tent filters that resample from pixels to the given number.
func taps(a *arena, from, to int) []tap {
	step := float64(from) / float64(to)
	radius := max(step, 1)
	all := make([]tap, to)
	memory := a.plane(to*(int(2*radius)+2), 1).v
	for i := range all {
		centre := float64((float64(i)+0.5)*step) - 0.5
		first, last := max(0, int(math.Floor(centre-radius))+1), min(from-1, int(math.Ceil(centre+radius))-1)
		weights := memory[:last-first+1]
		memory = memory[len(weights):]
		var total float32
		for k := range weights {
			weights[k] = float32(radius - math.Abs(float64(first+k)-centre))
			total += weights[k]
		}
		for k := range weights {
			weights[k] /= total
		}
		all[i] = tap{first, weights}
	}
	return all
}

// resample returns the red, green, blue and alpha of img at w×h, from 0 to 255,
// with the colours multiplied by alpha/255, so that hidden colours count for nothing.
func (e *Pictures) resample(img *image.NRGBA, w, h int) (out [4]plane) {
	for c := range out {
		out[c] = e.arena.plane(w, h)
	}
	defer e.arena.scope()()
	width := img.Rect.Dx()
	across, down := taps(&e.arena, width, w), taps(&e.arena, img.Rect.Dy(), h)

	// Each source row is read once, and added to the few result rows that are open.
	open := 2*(h/img.Rect.Dy()+1) + 2
	sums := e.arena.plane(4*vec.Padded(width), open)
	clear(sums.v)
	for y, done := 0, 0; done < h; y++ {
		pixels := e.readRow(img.Pix[y*img.Stride:][:4*width])
		for i := done; i < h && down[i].first <= y; i++ {
			sum := sums.row(i % open)
			vec.AddScaled(sum, pixels, down[i].weights[y-down[i].first])
			if y == down[i].first+len(down[i].weights)-1 {
				resampleRow(out, i, sum, across)
				clear(sum)
				done++
			}
		}
	}
	return out
}

// readRow returns a row of pixels as four runs of equal length, one a channel.
func (e *Pictures) readRow(pix []byte) []float32 {
	e.words = vec.Resize(e.words, len(pix)/4)
	all, words := ^uint32(0), e.words
	for x := range words {
		word := binary.LittleEndian.Uint32(pix[4*x : 4*x+4])
		words[x], all = word, all&word
	}
	e.line.SetBytes(len(e.words), 4, e.words)
	if all>>24 != 255 {
		for c := range 3 {
			vec.Map(vec.Mul, e.line.Row(c), e.line.Row(c), e.line.Row(3))
			vec.Affine(e.line.Row(c), e.line.Row(c), 1.0/255, 0)
		}
	}
	return e.line.Coords
}

func resampleRow(out [4]plane, y int, channels []float32, across []tap) {
	stride := len(channels) / 4
	rs, gs, bs, as := out[0].row(y), out[1].row(y), out[2].row(y), out[3].row(y)
	for x, t := range across {
		var r, g, b, a float32
		n := len(t.weights)
		ri, gi, bi, ai := channels[t.first:][:n], channels[stride+t.first:][:n], channels[2*stride+t.first:][:n], channels[3*stride+t.first:][:n]
		for k, w := range t.weights {
			r, g, b, a = r+float32(w*ri[k]), g+float32(w*gi[k]), b+float32(w*bi[k]), a+float32(w*ai[k])
		}
		rs[x], gs[x], bs[x], as[x] = r, g, b, a
	}
}

// Shrink returns img at a size whose longer side is at most longest, or img itself
// if it is that small already.
func (e *Pictures) Shrink(img *image.NRGBA, longest int) *image.NRGBA {
	w, h := img.Rect.Dx(), img.Rect.Dy()
	side := max(w, h)
	if side <= longest {
		return img
	}
	defer e.arena.scope()()
	out := image.NewNRGBA(image.Rect(0, 0, max(1, (w*longest+side/2)/side), max(1, (h*longest+side/2)/side)))
	planes := e.resample(img, out.Rect.Dx(), out.Rect.Dy())
	for i, alpha := range planes[3].v {
		for c := 0; c < 3 && alpha > 0; c++ {
			out.Pix[4*i+c] = uint8(min(255, planes[c].v[i]*255/alpha+0.5))
		}
		out.Pix[4*i+3] = uint8(min(255, alpha+0.5))
	}
	return out
}
