package vec

import "math"

func mapOpPlain(op Op, dst, a, b []float32) {
	for i, x := range a {
		switch y := b[i]; op {
		case Add:
			dst[i] = x + y
		case Sub:
			dst[i] = x - y
		case Mul:
			dst[i] = x * y
		case Div:
			dst[i] = x / y
		case Max:
			dst[i] = max(x, y)
		case Min:
			dst[i] = min(x, y)
		case Sqrt:
			dst[i] = float32(math.Sqrt(float64(abs(x))))
		case SignedSqrt:
			dst[i] = float32(math.Copysign(math.Sqrt(float64(abs(x))), float64(x)))
		case Abs:
			dst[i] = abs(x)
		}
	}
}

func affinePlain(dst, a []float32, scale, offset float32) {
	for i, x := range a {
		dst[i] = float32(x*scale) + offset
	}
}

func addScaledPlain(dst, a []float32, scale float32) {
	for i, x := range a {
		dst[i] += float32(x * scale)
	}
}

func roundPlain(dst, a []float32, low, high float32) {
	for i, x := range a {
		dst[i] = float32(min(max(x, low), high)+rounder) - rounder
	}
}

func dotPlain(a, b []float32) float32 {
	var sum float64
	for i, x := range a {
		sum += float64(x * b[i])
	}
	return float32(sum)
}

func fourDotsPlain(first, second *[4]float32, firstRow, secondRow, vectors []float32) {
	for k := range first {
		first[k] = dotPlain(firstRow, vectors[k*len(firstRow):])
		second[k] = dotPlain(secondRow, vectors[k*len(secondRow):])
	}
}

func keepNearestPlain(best []float32, labels []int32, distances []float32, label int32) {
	for j, d := range distances {
		if d < best[j] {
			best[j], labels[j] = d, label
		}
	}
}

func combinePlain(dst, rows, factors []float32, offset float32) {
	for i := range dst {
		dst[i] = offset
	}
	for d, factor := range factors {
		addScaledPlain(dst, rows[d*len(dst):][:len(dst)], factor)
	}
}
