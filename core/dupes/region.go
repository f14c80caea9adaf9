package dupes

import (
	"math"

	"github.com/semblance/semblance/core/fingerprint"
)

// A position is an x and a y as fractions of a picture. A region is a parallelogram.

func positionOf(m fingerprint.Mark) [2]float64 {
	return [2]float64{float64(m.X) / fingerprint.PositionSteps, float64(m.Y) / fingerprint.PositionSteps}
}

func middleOf(r fingerprint.Region) [2]float64 {
	return [2]float64{(r[0][0] + r[2][0]) / 2, (r[0][1] + r[2][1]) / 2}
}

// turn is positive if a path through three positions turns one way, and negative if the other.
func turn(a, b, c [2]float64) float64 { return (b[0]-a[0])*(c[1]-a[1]) - (b[1]-a[1])*(c[0]-a[0]) }

func regionArea(r fingerprint.Region) float64 { return math.Abs(turn(r[0], r[1], r[3])) }

func holds(r fingerprint.Region, position [2]float64) bool {
	for i := range r {
		if turn(r[i], r[(i+1)%len(r)], position)*turn(r[0], r[1], r[2]) < 0 {
			return false
		}
	}
	return true
}
