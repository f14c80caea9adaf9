package feature

import "github.com/semblance/semblance/internal/vec"

// plane is one value for each pixel or cell, row after row.
//
// Its arithmetic is single IEEE operations in a fixed order, so the result is the
// same on every machine. In scalar code, a float32(…) around a product keeps the
// compiler from fusing it with a sum.
type plane struct {
	w, h  int
	v     []float32
	arena *arena
}

// arena hands out planes from memory that is reused for each picture.
type arena struct {
	memory []float32
	used   int
}

func (a *arena) plane(w, h int) plane {
	size := vec.Padded(w * h)
	if a.used+size > len(a.memory) {
		a.memory = make([]float32, 2*(a.used+size)) // planes already out keep the old memory
	}
	a.used += size
	return plane{w, h, a.memory[a.used-size:][:w*h], a}
}

// scope returns a function that frees every plane made since.
func (a *arena) scope() (free func()) {
	used := a.used
	return func() { a.used = used }
}

func (p plane) like() plane         { return p.arena.plane(p.w, p.h) }
func (p plane) row(y int) []float32 { return p.v[y*p.w:][:p.w] }

func (p plane) with(op vec.Op, q plane) plane {
	out := p.like()
	vec.Map(op, out.v, p.v, q.v)
	return out
}

func (p plane) add(q plane) plane { return p.with(vec.Add, q) }
func (p plane) sub(q plane) plane { return p.with(vec.Sub, q) }
func (p plane) mul(q plane) plane { return p.with(vec.Mul, q) }
func (p plane) div(q plane) plane { return p.with(vec.Div, q) }
func (p plane) abs() plane        { return p.with(vec.Abs, p) }
func (p plane) sqrt() plane       { return p.with(vec.Sqrt, p) }
func (p plane) signedSqrt() plane { return p.with(vec.SignedSqrt, p) }

func (p plane) affine(scale, offset float32) plane {
	out := p.like()
	vec.Affine(out.v, p.v, scale, offset)
	return out
}

func (p plane) plus(x float32) plane  { return p.affine(1, x) }
func (p plane) times(x float32) plane { return p.affine(x, 0) }

// addScaled changes p in place.
func (p plane) addScaled(q plane, scale float32) plane {
	vec.AddScaled(p.v, q.v, scale)
	return p
}

func hypot(p, q plane) plane {
	out := p.mul(p).addScaled(q.mul(q), 1)
	vec.Map(vec.Sqrt, out.v, out.v, out.v)
	return out
}

// across is op(right, left) of the values step away. Edges repeat outward.
func (p plane) across(op vec.Op, step int) plane {
	out, n := p.like(), len(p.v)
	vec.Map(op, out.v[step:n-step], p.v[2*step:], p.v)
	sign := float32(1)
	if op == vec.Sub {
		sign = -1
	}
	for y := range p.h {
		in, to := p.row(y), out.row(y)
		for x, last := 0, p.w-1; x < min(step, p.w); x++ {
			to[x] = in[min(x+step, last)] + sign*in[0]
			to[last-x] = in[last] + sign*in[max(last-x-step, 0)]
		}
	}
	return out
}

// down is op(below, above) of the values step away. Edges repeat outward.
func (p plane) down(op vec.Op, step int) plane {
	out := p.like()
	if p.h > 2*step {
		vec.Map(op, out.v[step*p.w:(p.h-step)*p.w], p.v[2*step*p.w:], p.v)
	}
	for y, last := 0, p.h-1; y < min(step, p.h); y++ {
		vec.Map(op, out.row(y), p.row(min(y+step, last)), p.row(0))
		vec.Map(op, out.row(last-y), p.row(last), p.row(max(last-y-step, 0)))
	}
	return out
}

// blur applies the filter ¼ ½ ¼ along both axes, once for each spacing of its taps.
func (p plane) blur(steps ...int) plane {
	out := p.like()
	defer p.arena.scope()()
	for _, step := range steps {
		p = p.across(vec.Add, step).addScaled(p, 2)
		vec.Affine(out.v, p.down(vec.Add, step).addScaled(p, 2).v, 1.0/16, 0)
		p = out
	}
	return out
}

// pool averages squares of 1, 2 or 4 values a side.
func (p plane) pool(side int) plane {
	if side == 1 {
		return p
	}
	out := p.arena.plane(p.w/side, p.h/side)
	defer p.arena.scope()()
	sum := p.arena.plane(p.w, 1).v
	for y := range out.h {
		vec.Map(vec.Add, sum, p.row(side*y), p.row(side*y+1))
		to := out.row(y)
		if side == 2 {
			for x := range to {
				to[x] = (sum[2*x] + sum[2*x+1]) / 4
			}
			continue
		}
		vec.Map(vec.Add, sum, sum, p.row(4*y+2))
		vec.Map(vec.Add, sum, sum, p.row(4*y+3))
		for x := range to {
			s := sum[4*x:][:4]
			to[x] = ((s[0] + s[1]) + (s[2] + s[3])) / 16
		}
	}
	return out
}

// mean is the average of p, weighted by weights.
func (p plane) mean(weights plane) float32 {
	var sum, total float32
	for i, w := range weights.v {
		sum, total = sum+float32(w*p.v[i]), total+w
	}
	return sum / total
}

// coordinates returns the place of each value's centre, from 0 to 1.
func (p plane) coordinates() (x, y plane) {
	x, y = p.like(), p.like()
	for i := range p.w {
		x.v[i] = (float32(i) + 0.5) / float32(p.w)
	}
	for j := range p.h {
		copy(x.row(j), x.row(0))
		vec.Affine(y.row(j), x.row(0), 0, (float32(j)+0.5)/float32(p.h))
	}
	return x, y
}
