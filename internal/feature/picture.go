// Package feature samples local feature vectors from pictures and from the frames of a video.
//
// It measures with the planes of package raster, so the vectors are the same on every machine.
package feature

import (
	"image"
	"image/color"
	"math"

	"github.com/semblance/semblance/internal/raster"
	"github.com/semblance/semblance/internal/vec"
)

// Samples is a weighted set of feature vectors, stored by dimension.
type Samples = vec.Points

type plane = raster.Plane

// Pictures samples pictures, reusing its memory: each call overwrites the samples
// that the last one returned. Its zero value is ready.
type Pictures struct {
	raster.Workspace
	// Grid says where in its picture each of the last samples was taken.
	Grid         Grid
	raw, samples Samples
}

// Grid is a part of a picture, divided into cells that are numbered row by row.
type Grid struct {
	Rect          image.Rectangle
	Columns, Rows int
}

const (
	// A picture is resampled to about cellCount cells, each cellSide pixels a side,
	// and gives one sample a cell.
	cellSide  = 4
	cellCount = 1536
	// A strip is stretched until its sides are in at most this ratio.
	longestRatio = 4
)

// loadCells resamples a frame to a whole number of cells, in about its own shape.
func (e *Pictures) loadCells(f raster.Frame) raster.Colours {
	ratio := float64(f.Rect.Dx()) / float64(f.Rect.Dy())
	ratio = min(max(ratio, 1.0/longestRatio), longestRatio)
	columns := int(math.Sqrt(cellCount*ratio) + 0.5)
	rows := int(math.Sqrt(cellCount/ratio) + 0.5)
	e.Grid = Grid{f.Rect, columns, rows}
	return e.Load(f, cellSide*columns, cellSide*rows)
}

// Place is where, and in what colour, to draw a point of a signature. The functions that
// return one take the point as it was before any dimension weights.
type Place struct {
	// X, Y and T are from 0 to 1, with Y downwards. Only a video has T, which runs through a window.
	X, Y, T float64
	Colour  color.NRGBA
}
