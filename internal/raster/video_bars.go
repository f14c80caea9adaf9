package raster

import "image"

const (
	rimShare     = 32 // the rim is this part of a side
	barProbes    = 32 // pixels looked at in a line
	barTolerance = 8  // by which a channel may stray in a bar
	cleanStrays  = 2  // the most probes that stray in a clean line of a bar
)

// WithoutVideoBars returns the part of a video's frame inside its bars, less a rim where bars bleed.
//
// It differs from [Frame.WithoutBars] in what video needs: subtitles may lie in the
// bars, and a bar must end in a straight edge, or else a plain background would be
// cut differently from frame to frame.
func (f Frame) WithoutVideoBars() Frame {
	r := f.Rect
	for { // there may be bars within bars
		before := r
		r = inset(r, image.Pt(0, f.rows(r).barDepth()))
		r = inset(r, image.Pt(f.columns(r).barDepth(), 0))
		if r == before {
			break
		}
	}
	rim := r.Size().Add(image.Pt(rimShare/2, rimShare/2)).Div(rimShare)
	return f.crop(inset(r, rim))
}

// lines is the rows or the columns of a part of a frame.
type lines struct {
	pix                 []uint8
	lineStep, pixelStep int // in bytes
	count, length       int
}

func (f Frame) rows(r image.Rectangle) lines {
	pix := f.Pix[f.PixOffset(r.Min.X, r.Min.Y):]
	return lines{pix: pix, lineStep: f.Stride, pixelStep: 4, count: r.Dy(), length: r.Dx()}
}

func (f Frame) columns(r image.Rectangle) lines {
	pix := f.Pix[f.PixOffset(r.Min.X, r.Min.Y):]
	return lines{pix: pix, lineStep: 4, pixelStep: f.Stride, count: r.Dx(), length: r.Dy()}
}

func (l lines) colourAt(line, probe int) RGB {
	along := (2*probe + 1) * l.length / (2 * barProbes)
	pixel := l.pix[line*l.lineStep+along*l.pixelStep:][:3]
	return RGB{int(pixel[0]), int(pixel[1]), int(pixel[2])}
}

// strays counts the probes of a line that do not have a colour.
func (l lines) strays(line int, colour RGB) (count int) {
	for probe := range barProbes {
		if l.colourAt(line, probe).gap(colour) > barTolerance {
			count++
		}
	}
	return count
}

// barDepth is the depth of equal bars at the first and the last lines, or 0.
func (l lines) barDepth() (depth int) {
	colour := l.colourAt(0, 0)
	straysAt := func(depth int) (first, last int) {
		return l.strays(depth, colour), l.strays(l.count-1-depth, colour)
	}
	if first, last := straysAt(0); l.length < smallestContent || min(first, last) > cleanStrays {
		return 0
	}
	var firstTotal, lastTotal int
	deepest := (l.count - max(smallestContent, l.count/5)) / 2
	for d := range deepest {
		first, last := straysAt(d)
		firstTotal += first
		lastTotal += last
		// Text covers well under half of a bar; a picture soon covers more.
		if 2*max(firstTotal, lastTotal) > barProbes*(d+2) {
			break
		}
		if min(first, last) > cleanStrays || 2*max(first, last) >= barProbes {
			continue
		}
		// Encoders blur an edge, so the picture may begin one line later.
		if first, last := straysAt(d + 2); 2*max(first, last) > barProbes {
			depth = d + 1
		}
	}
	return depth
}
