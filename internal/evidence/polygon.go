package evidence

import "math"

// box is a rectangle along a picture's axes.
type box struct{ low, high vector }

// corners runs clockwise from the top left.
func (b box) corners() [4]vector {
	return [4]vector{b.low, {b.high.x, b.low.y}, b.high, {b.low.x, b.high.y}}
}

// boxOf returns the smallest box round some positions.
func boxOf(positions []vector) box {
	b := box{vector{math.Inf(1), math.Inf(1)}, vector{math.Inf(-1), math.Inf(-1)}}
	for _, v := range positions {
		b.low = vector{min(b.low.x, v.x), min(b.low.y, v.y)}
		b.high = vector{max(b.high.x, v.x), max(b.high.y, v.y)}
	}
	return b
}

// clip returns the part of a convex polygon that is within a picture's frame, by Sutherland and Hodgman's method.
func clip(polygon []vector, corner vector) []vector {
	for edge := range 4 {
		depth := func(v vector) float64 { return [4]float64{v.x, v.y, corner.x - v.x, corner.y - v.y}[edge] }
		var kept []vector
		for i, from := range polygon {
			to := polygon[(i+1)%len(polygon)]
			if depth(from) >= 0 {
				kept = append(kept, from)
			}
			if (depth(from) >= 0) != (depth(to) >= 0) {
				share := depth(from) / (depth(from) - depth(to))
				kept = append(kept, vector{from.x + share*(to.x-from.x), from.y + share*(to.y-from.y)})
			}
		}
		polygon = kept
	}
	return polygon
}

func areaOf(polygon []vector) float64 {
	var twice float64
	for i, from := range polygon {
		to := polygon[(i+1)%len(polygon)]
		twice += from.x*to.y - from.y*to.x
	}
	return math.Abs(twice) / 2
}

func (b box) holds(v vector) bool {
	return v.x >= b.low.x && v.y >= b.low.y && v.x <= b.high.x && v.y <= b.high.y
}
