// Package feature samples local feature vectors from media.
//
// The vectors of a picture are the same on every machine, to the bit: they come
// from whole numbers, tables, and single IEEE operations in a fixed order.
package feature

import (
	"image"
	"math"

	"github.com/semblance/semblance/core/internal/vec"
)

// Samples is a weighted set of feature vectors, stored by dimension.
type Samples = vec.Points

// Pictures samples pictures, reusing its memory: each call overwrites the samples
// that the last one returned. Its zero value is ready.
type Pictures struct {
	arena        arena
	words        []uint32
	line         Samples
	raw, samples Samples
}

// A picture is resampled to about cellCount cells, each cellSide pixels a side,
// and gives one sample a cell.
const (
	cellSide  = 4
	cellCount = 1536
	// A strip is stretched until its sides are in at most this ratio.
	longestRatio = 4
)

// colours is red, green and blue, from 0 to 255.
type colours [3]plane

// gridFor returns the columns and rows of about count cells that keep r's shape.
func gridFor(r image.Rectangle, count int) (columns, rows int) {
	ratio := min(max(float64(r.Dx())/float64(r.Dy()), 1.0/longestRatio), longestRatio)
	return int(math.Sqrt(float64(count)*ratio) + 0.5), int(math.Sqrt(float64(count)/ratio) + 0.5)
}

// load resamples a frame to w×h on its backdrop.
func (e *Pictures) load(f frame, w, h int) colours {
	p := e.resample(f.NRGBA, w, h)
	behind := p[3].affine(-float32(f.backdrop)/255, float32(f.backdrop))
	return colours{p[0].addScaled(behind, 1), p[1].addScaled(behind, 1), p[2].addScaled(behind, 1)}
}

func (e *Pictures) loadCells(f frame, count int) colours {
	columns, rows := gridFor(f.Rect, count)
	return e.load(f, cellSide*columns, cellSide*rows)
}

func (c colours) pool(side int) colours {
	return colours{c[0].pool(side), c[1].pool(side), c[2].pool(side)}
}

// luma is from 0 to 1.
func (c colours) luma() plane {
	return c[0].times(0.299/255).addScaled(c[1], 0.587/255).addScaled(c[2], 0.114/255)
}

// opponents are red against green and yellow against blue, from −1 to 1.
func (c colours) opponents() (a, b plane) {
	return c[0].times(1.0/255).addScaled(c[1], -1.0/255),
		c[0].times(0.5/255).addScaled(c[1], 0.5/255).addScaled(c[2], -1.0/255)
}

// gather makes samples of planes of one size, a dimension each, all of weight 1.
func gather(dst *Samples, planes []plane) *Samples {
	dst.Reset(len(planes[0].v), len(planes))
	for d, p := range planes {
		copy(dst.Row(d), p.v)
	}
	for i := range dst.N {
		dst.Weights[i] = 1
	}
	return dst
}
