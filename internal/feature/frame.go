package feature

import "image"

type rgb [3]int

// frame is a picture on an opaque backdrop.
type frame struct {
	*image.NRGBA
	backdrop int // the grey that shows through transparent pixels
}

// probes is how many pixels of a row or column are looked at.
const probes = 96

// newFrame puts img on white, or on black if all that it shows is nearly white.
func newFrame(img *image.NRGBA) frame {
	var visible, dark, all int
	b := img.Rect
	for y := b.Min.Y; y < b.Max.Y; y += 1 + b.Dy()/probes {
		for x := b.Min.X; x < b.Max.X; x += 1 + b.Dx()/probes {
			p := img.Pix[img.PixOffset(x, y):][:4]
			visible, all = visible+int(p[3]), all+255
			if min(p[0], p[1], p[2]) < 235 {
				dark += int(p[3])
			}
		}
	}
	if visible < all && dark*100 < visible {
		return frame{img, 0}
	}
	return frame{img, 255}
}

func (f frame) at(x, y int) rgb {
	p := f.Pix[f.PixOffset(x, y):][:4]
	alpha := int(p[3])
	behind := f.backdrop*(255-alpha) + 127
	return rgb{(int(p[0])*alpha + behind) / 255, (int(p[1])*alpha + behind) / 255, (int(p[2])*alpha + behind) / 255}
}

func (f frame) crop(r image.Rectangle) frame {
	return frame{&image.NRGBA{Pix: f.Pix[f.PixOffset(r.Min.X, r.Min.Y):], Stride: f.Stride, Rect: r}, f.backdrop}
}

// plainTolerance is how far a channel may stray, as JPEG makes it, in one plain colour.
const plainTolerance = 14

func (c rgb) near(d rgb) bool {
	return max(c[0]-d[0], d[0]-c[0], c[1]-d[1], d[1]-c[1], c[2]-d[2], d[2]-c[2]) <= plainTolerance
}

// The sides of a frame.
const (
	top = iota
	bottom
	left
	right
)

// line calls visit for up to n pixels along the line that lies depth in from a side.
func (f frame) line(side, depth, n int, visit func(rgb)) {
	b := f.Rect
	from, length, fixed := b.Min.X, b.Dx(), [...]int{b.Min.Y + depth, b.Max.Y - 1 - depth, b.Min.X + depth, b.Max.X - 1 - depth}[side]
	if side >= left {
		from, length = b.Min.Y, b.Dy()
	}
	n = min(n, length)
	for i := range n {
		if along := from + (2*i+1)*length/(2*n); side >= left {
			visit(f.at(fixed, along))
		} else {
			visit(f.at(along, fixed))
		}
	}
}

// edgeColour returns the median colour along some sides, and the percentage of
// them that has it.
func (f frame) edgeColour(sides ...int) (median rgb, percent int) {
	var counts [3][256]int
	var seen []rgb
	for _, side := range sides {
		f.line(side, 0, probes, func(c rgb) {
			seen = append(seen, c)
			for k, value := range c {
				counts[k][value]++
			}
		})
	}
	for k := range median {
		for below := counts[k][0]; 2*below < len(seen); below += counts[k][median[k]] {
			median[k]++
		}
	}
	for _, c := range seen {
		if c.near(median) {
			percent += 100
		}
	}
	return median, percent / len(seen)
}

// margin is how far in from a side the frame has only one colour, but for the
// given number of stray pixels in each thousand. It is -1 if that never ends.
func (f frame) margin(side int, colour rgb, strays int) int {
	size := f.Rect.Dy()
	if side >= left {
		size = f.Rect.Dx()
	}
	for depth, step := 0, 1+size/1024; depth < size; depth += step {
		var other, all int
		f.line(side, depth, 4*probes, func(c rgb) {
			if all++; !c.near(colour) {
				other++
			}
		})
		if other*1000 > strays*all {
			return depth
		}
	}
	return -1
}

// smallestContent is the fewest pixels a side to which a frame is cut down.
const smallestContent = 8

// withoutBars cuts off equal bars of one colour from opposite sides.
func (f frame) withoutBars() frame {
	for _, side := range []int{top, left} {
		colour, percent := f.edgeColour(side, side+1)
		if percent < 95 {
			continue
		}
		bar, r := min(f.margin(side, colour, 100), f.margin(side+1, colour, 100)), f.Rect
		if side == top {
			r.Min.Y, r.Max.Y = r.Min.Y+bar, r.Max.Y-bar
		} else {
			r.Min.X, r.Max.X = r.Min.X+bar, r.Max.X-bar
		}
		if bar > 0 && min(r.Dx(), r.Dy()) >= smallestContent {
			f = f.crop(r)
		}
	}
	return f
}

// subject cuts a picture of something on a plain background down to that thing,
// and returns the background's colour. For any other picture, plain is false.
func (f frame) subject() (cut frame, background rgb, plain bool) {
	background, percent := f.edgeColour(top, bottom, left, right)
	if percent < 80 {
		return f, background, false
	}
	var margins [4]int
	for side := range margins {
		if margins[side] = f.margin(side, background, 3); margins[side] < 0 {
			return f, background, false
		}
	}
	// A little background stays, so that the outline is an edge on every side.
	r := f.Rect
	r.Min, r.Max = r.Min.Add(image.Pt(margins[left], margins[top])), r.Max.Sub(image.Pt(margins[right], margins[bottom]))
	r = r.Canon().Inset(-max(r.Dx(), r.Dy(), smallestContent*32) / 64).Intersect(f.Rect)
	return f.crop(r), background, true
}
