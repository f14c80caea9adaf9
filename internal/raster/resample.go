package raster

import (
	"encoding/binary"
	"image"
	"math"

	"github.com/semblance/semblance/internal/vec"
)

// Workspace turns pictures into planes, reusing its memory. Its zero value is ready.
type Workspace struct {
	Arena
	// One row of a picture, as pixels and then by channel.
	words    []uint32
	channels vec.Points
}

// Load resamples a frame on its backdrop.
func (w *Workspace) Load(f Frame, width, height int) Colours {
	rgba := w.resample(f.NRGBA, width, height)
	behind := rgba[3].Affine(-float32(f.backdrop)/255, float32(f.backdrop))
	return Colours{rgba[0].AddScaled(behind, 1), rgba[1].AddScaled(behind, 1), rgba[2].AddScaled(behind, 1)}
}

// Shrink returns img at a size whose longer side is at most longest, or img itself
// if it is that small already.
func (w *Workspace) Shrink(img *image.NRGBA, longest int) *image.NRGBA {
	side := max(img.Rect.Dx(), img.Rect.Dy())
	if side <= longest {
		return img
	}
	defer w.Release(w.Mark())
	width := max(1, (img.Rect.Dx()*longest+side/2)/side)
	height := max(1, (img.Rect.Dy()*longest+side/2)/side)
	rgba := w.resample(img, width, height)
	out := image.NewNRGBA(image.Rect(0, 0, width, height))
	for i, alpha := range rgba[3].Values {
		if alpha <= 0 {
			continue
		}
		for c := range 3 {
			out.Pix[4*i+c] = uint8(min(255, rgba[c].Values[i]*255/alpha+0.5))
		}
		out.Pix[4*i+3] = uint8(min(255, alpha+0.5))
	}
	return out
}

// tent is the run of source pixels that one result pixel averages.
type tent struct {
	first   int
	weights []float32
}

// tents returns a filter for each result pixel, when one number of pixels becomes another.
func (w *Workspace) tents(from, to int) []tent {
	step := float64(from) / float64(to)
	radius := max(step, 1)
	memory := w.Plane(int(2*radius)+2, to)
	all := make([]tent, to)
	for i := range all {
		centre := float64((float64(i)+0.5)*step) - 0.5
		first := max(0, int(math.Floor(centre-radius))+1)
		last := min(from-1, int(math.Ceil(centre+radius))-1)
		weights := memory.Row(i)[:last-first+1]
		var total float32
		for k := range weights {
			weights[k] = float32(radius - math.Abs(float64(first+k)-centre))
			total += weights[k]
		}
		for k := range weights {
			weights[k] /= total
		}
		all[i] = tent{first, weights}
	}
	return all
}

// resample returns the red, green, blue and alpha of img at a new size, from 0 to 255,
// with the colours multiplied by alpha/255, so that hidden colours count for nothing.
func (w *Workspace) resample(img *image.NRGBA, width, height int) (rgba [4]Plane) {
	for c := range rgba {
		rgba[c] = w.Plane(width, height)
	}
	defer w.Release(w.Mark())
	source := img.Rect.Size()
	across, down := w.tents(source.X, width), w.tents(source.Y, height)

	// Each source row is read once, and added to the few result rows that are open.
	openRows := 2*(height/source.Y+1) + 2
	sums := w.Plane(4*vec.Padded(source.X), openRows)
	clear(sums.Values)
	finished := 0
	for y := 0; finished < height; y++ {
		channels := w.readRow(img.Pix[y*img.Stride:][:4*source.X])
		for row := finished; row < height && down[row].first <= y; row++ {
			sum := sums.Row(row % openRows)
			weightsLeft := down[row].weights[y-down[row].first:]
			vec.AddScaled(sum, channels, weightsLeft[0])
			if len(weightsLeft) == 1 {
				resampleRow(&rgba, row, sum, across)
				clear(sum)
				finished++
			}
		}
	}
	return rgba
}

// readRow returns a row of pixels as four runs of equal length, one a channel.
func (w *Workspace) readRow(pix []byte) []float32 {
	w.words = vec.Resize(w.words, len(pix)/4)
	words := w.words
	commonBits := ^uint32(0)
	for x := range words {
		word := binary.LittleEndian.Uint32(pix[4*x : 4*x+4])
		words[x] = word
		commonBits &= word
	}
	w.channels.SetBytes(len(words), 4, words)
	if opaque := commonBits>>24 == 255; !opaque {
		for c := range 3 {
			colour := w.channels.Row(c)
			vec.Map(vec.Mul, colour, colour, w.channels.Row(3))
			vec.Affine(colour, colour, 1.0/255, 0)
		}
	}
	return w.channels.Coords
}

// resampleRow filters four runs of channels into row y of each plane.
func resampleRow(rgba *[4]Plane, y int, channels []float32, across []tent) {
	stride := len(channels) / 4
	outR, outG, outB, outA := rgba[0].Row(y), rgba[1].Row(y), rgba[2].Row(y), rgba[3].Row(y)
	for x, t := range across {
		// Slices of the weights' length spare the inner loop its bounds checks.
		inR := channels[t.first:][:len(t.weights)]
		inG := channels[stride+t.first:][:len(t.weights)]
		inB := channels[2*stride+t.first:][:len(t.weights)]
		inA := channels[3*stride+t.first:][:len(t.weights)]
		var r, g, b, a float32
		for k, weight := range t.weights {
			r += float32(weight * inR[k])
			g += float32(weight * inG[k])
			b += float32(weight * inB[k])
			a += float32(weight * inA[k])
		}
		outR[x], outG[x], outB[x], outA[x] = r, g, b, a
	}
}
