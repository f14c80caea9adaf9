package feature

import (
	"math"
	"slices"

	"github.com/semblance/semblance/internal/vec"
)

// inner is the share of a view's width and height that is read.
const inner = 0.82

// sample reads a square of side² points of a cut, less a rim where frames and captions sit.
func (p plane) sample(c cut, side int) plane {
	// Places are whole numbers, with sixteen bits for the fraction of a pixel.
	const one = 1 << 16
	scale := float64(one * inner * float64(p.w) / float64(side))
	var origin, across, down [2]int
	for k := range origin {
		across[k], down[k] = int(scale*float64(c.across[k])), int(scale*float64(c.down[k]))
		origin[k] = int(float64(c.centre[k])*float64(one*p.w)) - one/2 - (across[k]+down[k])*(side-1)/2
	}
	out, last := p.arena.plane(side, side), one*(p.w-1)-1
	for j := range side {
		u, v, row := origin[0]+j*down[0], origin[1]+j*down[1], out.row(j)
		for i := range row {
			x, y := min(max(u, 0), last), min(max(v, 0), last)
			at, fx, fy := y>>16*p.w+x>>16, float32(x&(one-1))/one, float32(y&(one-1))/one
			row[i] = between(between(p.v[at], p.v[at+1], fx), between(p.v[at+p.w], p.v[at+p.w+1], fx), fy)
			u, v = u+across[0], v+across[1]
		}
	}
	return out
}

func between(a, b, fraction float32) float32 { return a + float32(fraction*(b-a)) }

// cells averages a patch into overlapping cells.
func (p plane) cells() plane { return p.pool(p.w / (2 * viewSide)).blur(1).pool(2) }

// view measures one cut, and reports whether it is telling: it has detail, and not only in a
// few small marks.
func (e *Pictures) view(c canvas, at cut) (samples *Samples, telling bool) {
	defer e.arena.scope()()
	light := c[0].sample(at, patchSide).blur(1)
	level, a, b := light.cells(), c[1].sample(at, 2*viewSide).cells(), c[2].sample(at, 2*viewSide).cells()
	bend := light.across(vec.Add, 1).addScaled(light.down(vec.Add, 1), 1).addScaled(light, -4).abs()
	x, y := level.coordinates()
	planes := []plane{x.affine(340, -170), y.affine(340, -170)}
	mean := bend.average()
	smooth := bend.share(0, mean/4)
	if telling = mean > detailBend && smooth < 0.78; !telling {
		bend = bend.cells()
		samples = gather(&e.samples, append(planes, blankPlanes(level.affine(2, -1), a, b, bend)...))
		vec.Affine(samples.Weights, bend.v, 1, detailBend/16)
	} else {
		// Different things on a plain background have much the same outline, so they must agree more
		// closely. So must bands, such as of sky and sea, which some crop would bring into line.
		strictness := 1 + float32(1.4*max(0, backgroundShare(light)-0.15, 4*(smooth-0.45), 5*(bandedShare(level)-0.85)))
		for _, p := range append([]plane{level.standard(0.02, 22), a.standard(0.05, 18), b.standard(0.05, 18)}, edgePlanes(light)...) {
			planes = append(planes, p.times(strictness))
		}
		samples = gather(&e.samples, planes)
	}
	vec.Affine(samples.Coords, samples.Coords, 1, 128)
	return samples, telling
}

// detailBend is how much the light bends from pixel to pixel where there is any detail.
const detailBend = 0.003

// backgroundShare is how much of a view is as light as its lightest, or as dark as its darkest.
func backgroundShare(light plane) float32 {
	low, high := slices.Min(light.v), slices.Max(light.v)
	near := (high - low) / 16
	return max(light.share(low, low+near), light.share(high-near, high))
}

// bandedShare is how much of the cells' variance lies between their rows, or between their columns.
func bandedShare(cells plane) float32 {
	cells = cells.plus(-cells.average())
	var rows, columns [viewSide]float32
	for y := range viewSide {
		for x, value := range cells.row(y)[:viewSide] {
			rows[y], columns[x] = rows[y]+value, columns[x]+value
		}
	}
	var down, across float32
	for i := range viewSide {
		down, across = down+float32(rows[i]*rows[i]), across+float32(columns[i]*columns[i])
	}
	return max(down, across) / (viewSide * viewSide * viewSide) / (cells.mul(cells).average() + 1e-6)
}

// share is the part of the values that lies from low to high.
func (p plane) share(low, high float32) float32 {
	var count int
	for _, x := range p.v {
		if low <= x && x <= high {
			count++
		}
	}
	return float32(count) / float32(len(p.v))
}

func (p plane) average() float32 { return p.mean(p.affine(0, 1)) }

// standard gives values a mean of 0 and, if theirs is well above floor, a deviation of size.
func (p plane) standard(floor, size float32) plane {
	p = p.plus(-p.average())
	return p.times(size / (floor + float32(math.Sqrt(float64(p.mul(p).average())))))
}

// edgePlanes gives each cell's share of the edges, and which way they face.
func edgePlanes(light plane) []plane {
	dx, dy := light.across(vec.Sub, 1), light.down(vec.Sub, 1)
	size := hypot(dx, dy).plus(1e-4)
	// Clear edges count much alike, so that strong ones, such as a caption's, drown nothing.
	typical := size.sqrt().average()
	strength := size.div(size.plus(float32(2*typical*typical) + 0.002))
	cos, sin, energy := dx.div(size), dy.div(size), strength.cells()
	share := func(p plane, size float32) plane { return p.mul(strength).cells().div(energy.plus(0.15)).times(size) }
	return []plane{
		energy.standard(0.05, 30),
		share(cos, 90), share(sin, 90),
		share(cos.mul(cos).sub(sin.mul(sin)), 140), share(cos.mul(sin), 280),
	}
}

// blankPlanes describes a view with too little in it to be known after an edit. Relative to
// themselves all such views look alike, so it gives the values as they are, coarsely and
// then finely: only a nearly identical picture matches.
func blankPlanes(level, a, b, bend plane) []plane {
	fine := func(p plane, turns float32) plane {
		out := p.like()
		for i, x := range p.v {
			phase := float32(x * turns)
			out.v[i] = float32(508*float32(math.Abs(float64(phase)-math.Round(float64(phase))))) - 127
		}
		return out
	}
	root := bend.sqrt()
	return []plane{level.times(127), a.times(127), b.times(127), root.affine(1000, -127), fine(level, 3), fine(a, 4), fine(b, 4), fine(root, 12)}
}
