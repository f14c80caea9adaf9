package evidence

import (
	"math"

	"github.com/semblance/semblance/internal/detect"

	"github.com/semblance/semblance/core/fingerprint"
)

// vector is a position in a picture, in units of the root of its area.
type vector struct{ x, y float64 }

func (v vector) minus(w vector) vector { return vector{v.x - w.x, v.y - w.y} }
func (v vector) squared() float64      { return v.x*v.x + v.y*v.y }

// point is a mark with its position.
type point struct {
	fingerprint.Mark
	at vector
}

// picture is a picture's marks, unpacked.
type picture struct {
	points []point
	// corner is the bottom right one.
	corner vector
}

func pictureOf(f fingerprint.Fingerprint) picture {
	return newPicture(f.Header(), f.Marks())
}

// newPicture takes the proportions from h. A private query, which has none, is taken to be square.
func newPicture(h fingerprint.Header, marks []fingerprint.Mark) picture {
	width := math.Sqrt(float64(max(1, h.Width)) / float64(max(1, h.Height)))
	p := picture{points: make([]point, len(marks)), corner: vector{width, 1 / width}}
	for i, m := range marks {
		x, y := (float64(m.X)+0.5)/fingerprint.PositionSteps, (float64(m.Y)+0.5)/fingerprint.PositionSteps
		p.points[i] = point{m, vector{x * p.corner.x, y * p.corner.y}}
	}
	return p
}

func (p *picture) holds(v vector) bool {
	return v.x >= 0 && v.y >= 0 && v.x <= p.corner.x && v.y <= p.corner.y
}

// transform is an affine map from one picture to another.
type transform struct {
	xx, xy, yx, yy float64
	shift          vector
}

func (t transform) turn(v vector) vector { return vector{t.xx*v.x + t.xy*v.y, t.yx*v.x + t.yy*v.y} }

func (t transform) apply(v vector) vector {
	turned := t.turn(v)
	return vector{turned.x + t.shift.x, turned.y + t.shift.y}
}

func (t transform) determinant() float64 { return t.xx*t.yy - t.xy*t.yx }

// zoom is the factor by which t enlarges, on average over directions.
func (t transform) zoom() float64 { return math.Sqrt(math.Abs(t.determinant())) }

// stretch is the ratio of the most that t enlarges in any direction to the least.
func (t transform) stretch() float64 {
	half := (t.xx*t.xx + t.xy*t.xy + t.yx*t.yx + t.yy*t.yy) / (2 * math.Abs(t.determinant()))
	return half + math.Sqrt(max(0, half*half-1))
}

func (t transform) inverse() transform {
	d := t.determinant()
	return transform{xx: t.yy / d, xy: -t.xy / d, yx: -t.yx / d, yy: t.xx / d}.through(t.shift, vector{})
}

// through returns t shifted so that it takes one position to another.
func (t transform) through(from, to vector) transform {
	t.shift = to.minus(t.turn(from))
	return t
}

// pose is how a pair of marks says that the stored picture is enlarged and turned from the query, in
// the steps of a mark's size and angle. If the pair is mirrored, the query is first flipped left to right.
type pose struct {
	size, angle int
	mirrored    bool
}

func poseOf(query, stored fingerprint.Mark, mirrored bool) pose {
	angle := int(query.Angle)
	if mirrored {
		angle = fingerprint.AngleSteps/2 - angle
	}
	return pose{int(stored.Size) - int(query.Size), int(stored.Angle) - angle, mirrored}
}

// near reports whether two poses are within the given steps. Sizes wrap round, as a private query's do.
func (p pose) near(other pose, sizes, angles int) bool {
	return p.mirrored == other.mirrored &&
		(p.size-other.size+sizes)&(fingerprint.SizeSteps-1) <= 2*sizes &&
		(p.angle-other.angle+angles)&(fingerprint.AngleSteps-1) <= 2*angles
}

// directionOf is the unit vector of an angle.
func directionOf(angle int) vector {
	x, y := detect.Direction(angle)
	return vector{float64(x), float64(y)}
}

func (p pose) transform() transform {
	zoom, d := math.Exp2(float64(p.size)/fingerprint.SizeStepsPerOctave), directionOf(p.angle)
	t := transform{xx: zoom * d.x, xy: -zoom * d.y, yx: zoom * d.y, yy: zoom * d.x}
	if p.mirrored {
		t.xx, t.yx = -t.xx, -t.yx
	}
	return t
}

// fitTransform returns the least-squares map from the pairs' query positions to their stored ones.
// Where they do not settle it, as when they lie on a line, it stays near the guess.
func fitTransform(query, stored *picture, pairs []pair, guess transform) transform {
	var from, to vector
	share := 1 / float64(len(pairs))
	for _, p := range pairs {
		q, s := query.points[p.query].at, stored.points[p.stored].at
		from = vector{from.x + share*q.x, from.y + share*q.y}
		to = vector{to.x + share*s.x, to.y + share*s.y}
	}
	// The guess counts as two more pairs, this far from the middle.
	const guessReach = 0.02
	weight := guessReach * guessReach / max(1, math.Abs(guess.determinant()))
	xx, xy, yy := weight, 0.0, weight
	sums := transform{xx: weight * guess.xx, xy: weight * guess.xy, yx: weight * guess.yx, yy: weight * guess.yy}
	for _, p := range pairs {
		q, s := query.points[p.query].at.minus(from), stored.points[p.stored].at.minus(to)
		xx += q.x * q.x
		xy += q.x * q.y
		yy += q.y * q.y
		sums.xx += s.x * q.x
		sums.xy += s.x * q.y
		sums.yx += s.y * q.x
		sums.yy += s.y * q.y
	}
	spread := transform{xx: xx, xy: xy, yx: xy, yy: yy}.inverse()
	x, y := spread.turn(vector{sums.xx, sums.xy}), spread.turn(vector{sums.yx, sums.yy})
	return transform{xx: x.x, xy: x.y, yx: y.x, yy: y.y}.through(from, to)
}
