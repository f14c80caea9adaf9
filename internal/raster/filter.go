package raster

import "github.com/semblance/semblance/internal/vec"

// In every filter, a plane's edges repeat outward.

// across is the value step to the right plus, or minus, the value step to the left.
func (p Plane) across(op vec.Op, step int) Plane {
	// One pass takes the plane as a single long row. The ends of the real rows are then put right.
	out := p.Like()
	vec.Map(op, out.Values[step:len(p.Values)-step], p.Values[2*step:], p.Values)
	sign := float32(1)
	if op == vec.Sub {
		sign = -1
	}
	last := p.Width - 1
	for y := range p.Height {
		from, to := p.Row(y), out.Row(y)
		for x := range min(step, p.Width) {
			to[x] = from[min(x+step, last)] + sign*from[0]
			to[last-x] = from[last] + sign*from[max(last-x-step, 0)]
		}
	}
	return out
}

// down is the value step below plus, or minus, the value step above.
func (p Plane) down(op vec.Op, step int) Plane {
	out := p.Like()
	if p.Height > 2*step {
		inner := out.Values[step*p.Width : (p.Height-step)*p.Width]
		vec.Map(op, inner, p.Values[2*step*p.Width:], p.Values)
	}
	last := p.Height - 1
	for y := range min(step, p.Height) {
		vec.Map(op, out.Row(y), p.Row(min(y+step, last)), p.Row(0))
		vec.Map(op, out.Row(last-y), p.Row(last), p.Row(max(last-y-step, 0)))
	}
	return out
}

// SlopeDown is the value step below less the value step above.
func (p Plane) SlopeDown(step int) Plane { return p.down(vec.Sub, step) }

// Gradient is the rise from step before each value to step after it, along each axis.
func (p Plane) Gradient(step int) (dx, dy Plane) { return p.across(vec.Sub, step), p.SlopeDown(step) }

// Steepness is the length of the [Plane.Gradient] between neighbours.
func (p Plane) Steepness() Plane { return Hypot(p.Gradient(1)) }

// Laplacian is the sum of the four values step away, less four times the value itself.
func (p Plane) Laplacian(step int) Plane {
	return p.across(vec.Add, step).AddScaled(p.down(vec.Add, step), 1).AddScaled(p, -4)
}

// Blur applies the filter ¼ ½ ¼ along both axes, once for each spacing of its taps.
func (p Plane) Blur(steps ...int) Plane {
	out := p.Like()
	defer p.Arena.Release(p.Arena.Mark())
	for _, step := range steps {
		alongRows := p.across(vec.Add, step).AddScaled(p, 2)
		alongBoth := alongRows.down(vec.Add, step).AddScaled(alongRows, 2)
		vec.Affine(out.Values, alongBoth.Values, 1.0/16, 0)
		p = out
	}
	return out
}

// Pool averages squares of 1, 2 or 4 values a side. For 1 it returns p itself.
func (p Plane) Pool(side int) Plane {
	if side == 1 {
		return p
	}
	out := p.Arena.Plane(p.Width/side, p.Height/side)
	defer p.Arena.Release(p.Arena.Mark())
	columnSums := p.Arena.Plane(p.Width, 1).Values
	for y := range out.Height {
		vec.Map(vec.Add, columnSums, p.Row(side*y), p.Row(side*y+1))
		for row := 2; row < side; row++ {
			vec.Map(vec.Add, columnSums, columnSums, p.Row(side*y+row))
		}
		to := out.Row(y)
		if side == 2 {
			for x := range to {
				to[x] = (columnSums[2*x] + columnSums[2*x+1]) / 4
			}
			continue
		}
		for x := range to {
			s := columnSums[4*x:][:4]
			to[x] = ((s[0] + s[1]) + (s[2] + s[3])) / 16
		}
	}
	return out
}
