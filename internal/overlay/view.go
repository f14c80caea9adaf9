package overlay

import (
	"math"
	"math/cmplx"

	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/internal/raster"
)

// point is a position or a step. Multiplying by i turns it a quarter of a turn.
type point = complex128

func length(p point) float64 { return math.Hypot(real(p), imag(p)) }

func scaled(p point, factor float64) point { return complex(real(p)*factor, imag(p)*factor) }

func cross(p, q point) float64 { return real(p)*imag(q) - imag(p)*real(q) }

// view is a picture with the parallelogram that it shares, in pixels from its top left corner. Positions
// in the shared part run from 0 to 1 along each side.
type view struct {
	*Picture
	origin, across, down point
}

func viewOf(p *Picture, r fingerprint.Region) view {
	corner := func(i int) point { return complex(r[i][0]*real(p.size()), r[i][1]*imag(p.size())) }
	return view{p, corner(0), corner(1) - corner(0), corner(3) - corner(0)}
}

func (p *Picture) size() point {
	return complex(float64(p.levels[0].width), float64(p.levels[0].height))
}

func (p *Picture) corners() [4]point {
	return [4]point{0, complex(real(p.size()), 0), p.size(), complex(0, imag(p.size()))}
}

// holds reports whether a position is more than a margin within the picture.
func (p *Picture) holds(at point, margin float64) bool {
	return min(real(at), imag(at), real(p.size()-at), imag(p.size()-at)) >= margin
}

func (p *Picture) greyAt(at point) float32 {
	return p.levels[0].at(float32(real(at)-0.5), float32(imag(at)-0.5))
}

func (v view) area() float64 { return math.Abs(cross(v.across, v.down)) }

// pixelOf takes a position in the shared part to the picture, and sharedOf does the reverse.
func (v view) pixelOf(shared point) point {
	return v.origin + scaled(v.across, real(shared)) + scaled(v.down, imag(shared))
}

func (v view) sharedOf(pixel point) point {
	from := pixel - v.origin
	return scaled(complex(cross(from, v.down), cross(v.across, from)), 1/cross(v.across, v.down))
}

// sample fills a plane with the shared part.
func (v view) sample(dst raster.Plane) {
	across, down := scaled(v.across, 1/float64(dst.Width)), scaled(v.down, 1/float64(dst.Height))
	origin, level := v.origin+(across+down)/2, 0
	for level+1 < len(v.levels) && min(length(across), length(down)) >= 2 {
		origin, across, down = origin/2, across/2, down/2
		level++
	}
	// A pixel that spans several of the picture's is the mean of four points.
	offsets := []point{0}
	if max(length(across), length(down)) > 1.25 {
		offsets = []point{(across + down) / 4, (across - down) / 4, (down - across) / 4, -(across + down) / 4}
	}
	source, share := &v.levels[level], 1/float32(len(offsets))
	stepX, stepY := float32(real(across)), float32(imag(across))
	for y := range dst.Height {
		row := dst.Row(y)
		clear(row)
		for _, offset := range offsets {
			start := origin + offset + scaled(down, float64(y)) - (0.5 + 0.5i)
			startX, startY := float32(real(start)), float32(imag(start))
			for x := range row {
				row[x] += share * source.at(startX+float32(x)*stepX, startY+float32(x)*stepY)
			}
		}
	}
}

// beyond returns the area of the picture that is outside the other's frame, and how much of that is not
// all one shade, as bars are. Both are shares of the shared part's area.
func (v view) beyond(other view) (all, detailed float64) {
	const side, flat = 40, 2
	step := scaled(v.size(), 1.0/side)
	cell := real(step) * imag(step) / v.area()
	for i := range side * side {
		at := complex((float64(i%side)+0.5)*real(step), (float64(i/side)+0.5)*imag(step))
		darkest, lightest, outside := float32(255), float32(0), true
		for _, offset := range [...]point{0, step / 3, -step / 3, cmplx.Conj(step) / 3, -cmplx.Conj(step) / 3} {
			outside = outside && !other.holds(other.pixelOf(v.sharedOf(at+offset)), -1)
			if outside {
				darkest, lightest = min(darkest, v.greyAt(at+offset)), max(lightest, v.greyAt(at+offset))
			}
		}
		if outside {
			all += cell
		}
		if outside && lightest-darkest > flat {
			detailed += cell
		}
	}
	return all, detailed
}

// hasPastedIn reports whether the other's frame shows as an edge within the picture. It does if the other
// was pasted in, and it does not if the other was cut out. If it may have been trimmed to fit, as in a
// collage, the edge is also sought further in.
func (v view) hasPastedIn(other view, mayBeTrimmed bool) bool {
	const mostTrimmed, pixelsPerTry = 0.2, 4
	corners := v.frameOf(other)
	var edges, seams int
	for i, from := range corners {
		to, inward := corners[(i+1)%4], corners[(i+3)%4]-from
		onSeam, within := v.traceSeam(from, to)
		isEdge, isSeam := within >= seamProbes/4, within >= seamProbes/4 && 2*onSeam > within
		for depth := 0.0; mayBeTrimmed && !isSeam && depth < mostTrimmed; depth += pixelsPerTry / length(inward) {
			onSeam, within = v.traceSeam(from+scaled(inward, depth), to+scaled(inward, depth))
			isSeam = within >= seamProbes/4 && 3*onSeam > 2*within
		}
		if isEdge || isSeam {
			edges++
		}
		if isSeam {
			seams++
		}
	}
	return seams > 0 && 2*seams >= edges
}

// continuesBeyond reports whether the picture is the same shade on both sides of most of the other's frame,
// as where a crop cuts through a plain background. Bars on two opposite sides do not count, even beside a
// photo of their own shade.
func (v view) continuesBeyond(other view) bool {
	corners := v.frameOf(other)
	var isEdge [4]bool
	var edges, continued int
	for i, from := range corners {
		alike, within := v.traceShade(from, corners[(i+1)%4])
		if within < seamProbes/4 {
			continue
		}
		isEdge[i] = true
		edges++
		if 4*alike > 3*within {
			continued++
		}
	}
	areBars := edges == 2 && isEdge[0] == isEdge[2]
	return !areBars && continued > 0 && 2*continued >= edges
}

// frameOf returns the corners of the other picture, in the pixels of this one.
func (v view) frameOf(other view) (corners [4]point) {
	for i, corner := range other.corners() {
		corners[i] = v.pixelOf(other.sharedOf(corner))
	}
	return corners
}

const seamProbes = 48

// traceShade tries points along a line. It returns how many are within the picture, and at how many of those
// the brightness is alike on both sides.
func (v view) traceShade(from, to point) (alike, within int) {
	// JPEG ripples a plain background by some grey levels near an edge.
	const reach, ripple = 1, 20
	normal := scaled((to-from)*1i, reach/length(to-from))
	for i := range seamProbes {
		at := from + scaled(to-from, (float64(i)+0.5)/seamProbes)
		if !v.holds(at, 3*reach) {
			continue
		}
		within++
		if step := v.greyAt(at+normal) - v.greyAt(at-normal); max(step, -step) < ripple {
			alike++
		}
	}
	return alike, within
}

// traceSeam tries points along a line. It returns how many are well within the picture, and at how many
// of those the brightness steps more at the line than on either side of it.
func (v view) traceSeam(from, to point) (onSeam, within int) {
	// A line that marks placed may be a pixel or two off.
	const near, far = 2, 8
	normal := scaled((to-from)*1i, 1/length(to-from))
	for i := range seamProbes {
		at := from + scaled(to-from, (float64(i)+0.5)/seamProbes)
		if !v.holds(at, far) {
			continue
		}
		var atLine, beside float32
		for k := -far + 1; k < far; k++ {
			step := v.greyAt(at+scaled(normal, float64(k+1))) - v.greyAt(at+scaled(normal, float64(k-1)))
			if -near <= k && k <= near {
				atLine = max(atLine, step, -step)
			} else if k < -near-1 || k > near+1 {
				beside = max(beside, step, -step)
			}
		}
		within++
		if atLine > beside+2 {
			onSeam++
		}
	}
	return onSeam, within
}
