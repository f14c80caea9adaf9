package detect

import (
	"math"

	"github.com/semblance/semblance/core/fingerprint"
)

// Package math's exponentials and angles differ between machines in their last bits, so these few
// are built from operations that IEEE 754 defines. Throughout the package, float32(…) around a
// product keeps the compiler from fusing it with a sum.

// exp is within a part in 10⁴ of eˣ for x from −10 to 10.
func exp(x float32) float32 {
	const squarings = 20
	y := 1 + float64(float64(x)/(1<<squarings))
	for range squarings {
		y *= y
	}
	return float32(y)
}

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

func abs(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }

// eighthsOfOctaves is 8·log₂ x, rounded to the nearest whole number.
func eighthsOfOctaves(x float32) int {
	y := float64(x)
	for range 3 {
		y *= y
	}
	_, exponent := math.Frexp(y * math.Sqrt2)
	return exponent - 1
}

// bell returns the weights of a Gaussian at n points that are one apart, and centred on the given one.
func bell(n int, centre, sigma float32) []float32 {
	weights := make([]float32, n)
	var total float32
	for i := range weights {
		distance := (float32(i) - centre) / sigma
		weights[i] = exp(distance * distance / -2)
		total += weights[i]
	}
	for i := range weights {
		weights[i] /= total
	}
	return weights
}

type direction struct{ x, y float32 }

// directions has the unit vector of each angle. Each is found halfway between two that are known.
var directions = func() (all [fingerprint.AngleSteps]direction) {
	const n = fingerprint.AngleSteps
	all[0], all[n/4], all[n/2], all[3*n/4] = direction{1, 0}, direction{0, 1}, direction{-1, 0}, direction{0, -1}
	for step := n / 8; step > 0; step /= 2 {
		for i := step; i < n; i += 2 * step {
			before, after := all[i-step], all[(i+step)%n]
			x, y := before.x+after.x, before.y+after.y
			length := sqrt(float32(x*x) + float32(y*y))
			all[i] = direction{x / length, y / length}
		}
	}
	return all
}()

// Direction is the unit vector of a mark's angle, which may be outside one turn.
func Direction(angle int) (x, y float32) {
	d := directions[angle&(fingerprint.AngleSteps-1)]
	return d.x, d.y
}
