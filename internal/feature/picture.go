// Package feature samples local feature vectors from media.
//
// The vectors of a picture are the same on every machine, to the bit: they come
// from whole numbers, tables, and single IEEE operations in a fixed order.
package feature

import (
	"image"
	"math"

	"github.com/semblance/semblance/internal/vec"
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
