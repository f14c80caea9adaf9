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

// shareOutside is the share of a picture's marks that are of a photograph, and outside a region.
func shareOutside(f fingerprint.Fingerprint, region fingerprint.Region) float64 {
	outside := 0
	for _, m := range f.All() {
		if !m.Graphic && !holds(region, positionOf(m)) {
			outside++
		}
	}
	return float64(outside) / float64(f.Len())
}

// holdsMostOfOne reports whether what two pictures have in common is most of either, or all of its
// photograph. Two collages with a tile in common each have other photographs, and so do not pass.
func holdsMostOfOne(query, stored fingerprint.Fingerprint, e fingerprint.Evidence) bool {
	const leastRegion, half, strayMarks = 0.3, 0.5, 0.05
	if max(regionArea(e.QueryRegion), regionArea(e.Region)) < leastRegion {
		return false
	}
	isMost := max(e.QueryCoverage, e.Coverage) >= half
	return isMost || min(shareOutside(query, e.QueryRegion), shareOutside(stored, e.Region)) <= strayMarks
}
