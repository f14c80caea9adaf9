package vec

import "math"

func wideDistancesPlain(dst, coords, point []float64, g Ground) {
	clear(dst)
	for d, x := range point {
		for j, y := range coords[d*len(dst):][:len(dst)] {
			if g == L1 {
				dst[j] += math.Abs(x - y)
			} else {
				dst[j] += (x - y) * (x - y)
			}
		}
	}
	for j := 0; j < len(dst) && g == L2; j++ {
		dst[j] = math.Sqrt(dst[j])
	}
}

func wideSumPlain(deltas, weights []float64, s Similarity, c float64) (sum float64) {
	for j, delta := range deltas {
		switch s {
		case Decay:
			sum += weights[j] * math.Exp2(c*delta)
		case Inverse:
			sum += weights[j] / (c + delta)
		case Minus:
			sum -= weights[j] * delta
		}
	}
	return sum
}
