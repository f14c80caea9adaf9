// Package raster is arithmetic on whole pictures: resampling, colour spaces, filters, and
// finding the part of a picture that is not border.
//
// Results are the same on every machine, to the bit: they come from whole numbers, tables, and
// single IEEE operations in a fixed order. In scalar code, a float32(…) around a product keeps
// the compiler from fusing it with a sum.
package raster

import "github.com/semblance/semblance/internal/vec"

// Plane is one value for each pixel or cell, row after row. Its methods return new planes
// from the same [Arena], unless they say otherwise.
type Plane struct {
	Width, Height int
	Values        []float32
	Arena         *Arena
}

// Arena hands out planes from memory that is reused for each picture. A function frees all
// the planes that it makes with
//
//	defer arena.Release(arena.Mark())
type Arena struct {
	memory []float32
	used   int
}

// Plane returns a plane with unspecified values.
func (a *Arena) Plane(width, height int) Plane {
	start := a.used
	a.used += vec.Padded(width * height)
	if a.used > len(a.memory) {
		a.memory = make([]float32, 2*a.used) // planes already out keep the old memory
	}
	return Plane{width, height, a.memory[start:][:width*height], a}
}

// Mark returns a point for [Arena.Release] to go back to.
func (a *Arena) Mark() int { return a.used }

// Release frees every plane made since a mark.
func (a *Arena) Release(mark int) { a.used = mark }

// Like returns a plane of p's size, with unspecified values.
func (p Plane) Like() Plane { return p.Arena.Plane(p.Width, p.Height) }

// Row returns the values of one row, in place.
func (p Plane) Row(y int) []float32 { return p.Values[y*p.Width:][:p.Width] }

func (p Plane) with(op vec.Op, q Plane) Plane {
	out := p.Like()
	vec.Map(op, out.Values, p.Values, q.Values)
	return out
}

// Add is p + q.
func (p Plane) Add(q Plane) Plane { return p.with(vec.Add, q) }

// Sub is p − q.
func (p Plane) Sub(q Plane) Plane { return p.with(vec.Sub, q) }

// Mul is p × q.
func (p Plane) Mul(q Plane) Plane { return p.with(vec.Mul, q) }

// Div is p ÷ q.
func (p Plane) Div(q Plane) Plane { return p.with(vec.Div, q) }

// Max is the greater of p and q, neither of which is negative.
func (p Plane) Max(q Plane) Plane { return p.with(vec.Max, q) }

// Abs is |p|.
func (p Plane) Abs() Plane { return p.with(vec.Abs, p) }

// Squared is p².
func (p Plane) Squared() Plane { return p.with(vec.Mul, p) }

// Sqrt is √|p|.
func (p Plane) Sqrt() Plane { return p.with(vec.Sqrt, p) }

// SignedSqrt is √|p| with the sign of p.
func (p Plane) SignedSqrt() Plane { return p.with(vec.SignedSqrt, p) }

// Affine is p × scale + offset.
func (p Plane) Affine(scale, offset float32) Plane {
	out := p.Like()
	vec.Affine(out.Values, p.Values, scale, offset)
	return out
}

// Plus is p + x.
func (p Plane) Plus(x float32) Plane { return p.Affine(1, x) }

// Times is p × x.
func (p Plane) Times(x float32) Plane { return p.Affine(x, 0) }

// Ones returns a plane of p's size in which every value is 1.
func (p Plane) Ones() Plane { return p.Affine(0, 1) }

// AddScaled adds q × scale to p in place, and returns p.
func (p Plane) AddScaled(q Plane, scale float32) Plane {
	vec.AddScaled(p.Values, q.Values, scale)
	return p
}

// Dot is the dot product of the vectors (ax, ay) and (bx, by).
func Dot(ax, ay, bx, by Plane) Plane { return ax.Mul(bx).AddScaled(ay.Mul(by), 1) }

// Hypot is the length of the vector (x, y).
func Hypot(x, y Plane) Plane {
	out := Dot(x, y, x, y)
	vec.Map(vec.Sqrt, out.Values, out.Values, out.Values)
	return out
}

// DoubleAngle returns the cosine of twice an angle, and half its sine. Opposite directions
// then agree.
func DoubleAngle(cos, sin Plane) (cos2, halfSin2 Plane) {
	return cos.Squared().Sub(sin.Squared()), cos.Mul(sin)
}

// Mean is the average of p under some weights.
func (p Plane) Mean(weights Plane) float32 {
	var sum, total float32
	for i, weight := range weights.Values {
		sum += float32(weight * p.Values[i])
		total += weight
	}
	return sum / total
}

// Centred is p less its [Plane.Mean].
func (p Plane) Centred(weights Plane) Plane { return p.Plus(-p.Mean(weights)) }

// Coordinates returns the place of each value's centre, from 0 to 1.
func (p Plane) Coordinates() (x, y Plane) {
	x, y = p.Like(), p.Like()
	for column := range p.Width {
		x.Values[column] = (float32(column) + 0.5) / float32(p.Width)
	}
	for row := range p.Height {
		copy(x.Row(row), x.Row(0))
		vec.Affine(y.Row(row), x.Row(0), 0, (float32(row)+0.5)/float32(p.Height))
	}
	return x, y
}

// Gather makes dst the samples that have planes of one size as their dimensions, each of weight 1.
func Gather(dst *vec.Points, planes []Plane) *vec.Points {
	dst.Reset(len(planes[0].Values), len(planes))
	for d, p := range planes {
		copy(dst.Row(d), p.Values)
	}
	for i := range dst.N {
		dst.Weights[i] = 1
	}
	return dst
}
