package feature

import "image"

// videoContent is the part of a frame inside its bars, less a rim where bars bleed.
//
// It differs from frame.withoutBars in what video needs: subtitles may lie in the
// bars, and a bar must end in a straight edge, or else a plain background would be
// cut differently from frame to frame.
func videoContent(img *image.NRGBA) image.Rectangle {
	r := img.Rect
	for was := (image.Rectangle{}); r != was; {
		was = r
		rows := lines{img.Pix, img.PixOffset(r.Min.X, r.Min.Y), img.Stride, 4, r.Dy(), r.Dx()}.bar()
		r.Min.Y, r.Max.Y = r.Min.Y+rows, r.Max.Y-rows
		columns := lines{img.Pix, img.PixOffset(r.Min.X, r.Min.Y), 4, img.Stride, r.Dx(), r.Dy()}.bar()
		r.Min.X, r.Max.X = r.Min.X+columns, r.Max.X-columns
	}
	rim := image.Pt((r.Dx()+rimShare/2)/rimShare, (r.Dy()+rimShare/2)/rimShare)
	return image.Rectangle{r.Min.Add(rim), r.Max.Sub(rim)}
}

const (
	rimShare     = 32 // the rim is this part of a side
	barProbes    = 32 // pixels looked at in a line
	barTolerance = 8  // by which a channel may stray in a bar
)

// lines is the rows or the columns of a part of a frame.
type lines struct {
	pix                       []uint8
	first, nextLine, nextItem int // offsets in pix
	count, length             int
}

func (l lines) at(line, probe int) rgb {
	p := l.pix[l.first+line*l.nextLine+(2*probe+1)*l.length/(2*barProbes)*l.nextItem:][:3]
	return rgb{int(p[0]), int(p[1]), int(p[2])}
}

// strays counts the probes of a line that do not have a colour.
func (l lines) strays(line int, colour rgb) (n int) {
	for probe := range barProbes {
		c := l.at(line, probe)
		r, g, b := c[0]-colour[0], c[1]-colour[1], c[2]-colour[2]
		if max(r, -r, g, -g, b, -b) > barTolerance {
			n++
		}
	}
	return n
}

// bar is the depth of equal bars at the first and the last lines, or 0.
func (l lines) bar() (depth int) {
	const clean = barProbes / 16
	colour, last := l.at(0, 0), l.count-1
	if l.length < smallestContent || min(l.strays(0, colour), l.strays(last, colour)) > clean {
		return 0
	}
	var near, far int // strays so far at each end
	for d := 0; l.count-2*(d+1) >= max(smallestContent, l.count/5); d++ {
		a, b := l.strays(d, colour), l.strays(last-d, colour)
		near, far = near+a, far+b
		// Text covers well under half of a bar; a picture soon covers more.
		if 2*max(near, far) > barProbes*(d+2) {
			break
		}
		// Encoders blur an edge, so the picture may begin one line later.
		if min(a, b) <= clean && 2*max(a, b) < barProbes && 2*max(l.strays(d+2, colour), l.strays(last-d-2, colour)) > barProbes {
			depth = d + 1
		}
	}
	return depth
}
