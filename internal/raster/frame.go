package raster

import "image"

// RGB is a colour, with each channel from 0 to 255.
type RGB [3]int

// PlainTolerance is how far a channel may stray, as JPEG makes it, in one plain colour.
const PlainTolerance = 14

// gap is the largest difference in any channel.
func (c RGB) gap(other RGB) int {
	red, green, blue := c[0]-other[0], c[1]-other[1], c[2]-other[2]
	return max(red, -red, green, -green, blue, -blue)
}

// Frame is a picture on an opaque backdrop.
type Frame struct {
	*image.NRGBA
	backdrop int // the grey that shows through transparent pixels
}

const (
	// probes is how many pixels of a row or column are looked at.
	probes = 96
	// smallestContent is the fewest pixels a side to which a frame is cut down.
	smallestContent = 8
)

// NewFrame puts img on white, or on black if all that it shows is nearly white.
func NewFrame(img *image.NRGBA) Frame {
	var visible, dark, all int // sums of alpha
	r := img.Rect
	for y := r.Min.Y; y < r.Max.Y; y += 1 + r.Dy()/probes {
		for x := r.Min.X; x < r.Max.X; x += 1 + r.Dx()/probes {
			pixel := img.Pix[img.PixOffset(x, y):][:4]
			all += 255
			visible += int(pixel[3])
			if min(pixel[0], pixel[1], pixel[2]) < 235 {
				dark += int(pixel[3])
			}
		}
	}
	if visible < all && dark*100 < visible {
		return OnBlack(img)
	}
	return Frame{img, 255}
}

// Backdrop is the grey that shows through transparent pixels.
func (f Frame) Backdrop() int { return f.backdrop }

// OnBlack puts img on black.
func OnBlack(img *image.NRGBA) Frame { return Frame{NRGBA: img} }

func (f Frame) colourAt(x, y int) RGB {
	pixel := f.Pix[f.PixOffset(x, y):][:4]
	alpha := int(pixel[3])
	behind := f.backdrop*(255-alpha) + 127
	return RGB{
		(int(pixel[0])*alpha + behind) / 255,
		(int(pixel[1])*alpha + behind) / 255,
		(int(pixel[2])*alpha + behind) / 255,
	}
}

func (f Frame) crop(r image.Rectangle) Frame {
	f.NRGBA = &image.NRGBA{Pix: f.Pix[f.PixOffset(r.Min.X, r.Min.Y):], Stride: f.Stride, Rect: r}
	return f
}

// side is one of a frame's four.
type side int

const (
	top side = iota
	bottom
	left
	right
)

// visitLine calls visit for up to count pixels along the line that lies depth in from a side.
func (f Frame) visitLine(from side, depth, count int, visit func(RGB)) {
	r := f.Rect
	fixed := [...]int{
		top: r.Min.Y + depth, bottom: r.Max.Y - 1 - depth,
		left: r.Min.X + depth, right: r.Max.X - 1 - depth,
	}[from]
	isColumn := from >= left
	length := r.Dx()
	if isColumn {
		length = r.Dy()
	}
	count = min(count, length)
	for i := range count {
		along := (2*i + 1) * length / (2 * count)
		if isColumn {
			visit(f.colourAt(fixed, r.Min.Y+along))
		} else {
			visit(f.colourAt(r.Min.X+along, fixed))
		}
	}
}

// edgeColour returns the median colour along some sides, and the percentage of them that has it.
func (f Frame) edgeColour(sides ...side) (median RGB, percent int) {
	var histograms [3][256]int
	var seen []RGB
	for _, s := range sides {
		f.visitLine(s, 0, probes, func(c RGB) {
			seen = append(seen, c)
			for channel, value := range c {
				histograms[channel][value]++
			}
		})
	}
	for channel := range median {
		counts := &histograms[channel]
		for atMost := counts[0]; 2*atMost < len(seen); atMost += counts[median[channel]] {
			median[channel]++
		}
	}
	matching := 0
	for _, c := range seen {
		if c.gap(median) <= PlainTolerance {
			matching++
		}
	}
	return median, 100 * matching / len(seen)
}

// margin is how far in from a side the frame has only one colour, but for some stray pixels
// in each thousand. It is -1 if that never ends.
func (f Frame) margin(from side, colour RGB, straysPerThousand int) int {
	size := f.Rect.Dy()
	if from >= left {
		size = f.Rect.Dx()
	}
	for depth := 0; depth < size; depth += 1 + size/1024 {
		var strays, all int
		f.visitLine(from, depth, 4*probes, func(c RGB) {
			all++
			if c.gap(colour) > PlainTolerance {
				strays++
			}
		})
		if strays*1000 > straysPerThousand*all {
			return depth
		}
	}
	return -1
}

// WithoutBars cuts off equal bars of one colour from opposite sides.
func (f Frame) WithoutBars() Frame {
	f = f.trim(image.Pt(0, f.barDepth(top, bottom)))
	return f.trim(image.Pt(f.barDepth(left, right), 0))
}

func (f Frame) barDepth(one, opposite side) int {
	colour, percent := f.edgeColour(one, opposite)
	if percent < 95 {
		return 0
	}
	return max(0, min(f.margin(one, colour, 100), f.margin(opposite, colour, 100)))
}

// trim cuts a border from all round, unless that would leave too little.
func (f Frame) trim(border image.Point) Frame {
	r := inset(f.Rect, border)
	if r == f.Rect || min(r.Dx(), r.Dy()) < smallestContent {
		return f
	}
	return f.crop(r)
}

func inset(r image.Rectangle, border image.Point) image.Rectangle {
	return image.Rectangle{r.Min.Add(border), r.Max.Sub(border)}
}

// Subject cuts a picture of something on a plain background down to that thing, and returns
// the background's colour. Any other picture comes back as it is, and plain is false.
func (f Frame) Subject() (subject Frame, background RGB, plain bool) {
	background, percent := f.edgeColour(top, bottom, left, right)
	if percent < 80 {
		return f, background, false
	}
	var margins [4]int
	for s := top; s <= right; s++ {
		margins[s] = f.margin(s, background, 3)
		if margins[s] < 0 {
			return f, background, false
		}
	}
	tight := image.Rectangle{
		Min: f.Rect.Min.Add(image.Pt(margins[left], margins[top])),
		Max: f.Rect.Max.Sub(image.Pt(margins[right], margins[bottom])),
	}
	// A little background stays, so that the outline is an edge on every side.
	spare := max(tight.Dx(), tight.Dy(), smallestContent*32) / 64
	return f.crop(tight.Canon().Inset(-spare).Intersect(f.Rect)), background, true
}
