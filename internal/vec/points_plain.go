package vec

import "math"

func columnNormsPlain(dst, coords []float32, dims int) {
	clear(dst)
	for d := range dims {
		for j, x := range coords[d*len(dst):][:len(dst)] {
			dst[j] += x * x
		}
	}
}

func spreadBytesPlain(dst []float32, words []uint32, n, stride int) {
	clear(dst)
	for g := range len(words) / n {
		for i, word := range words[g*n:][:n] {
			for b := range 4 {
				dst[(4*g+b)*stride+i] = float32(uint8(word >> (8 * b)))
			}
		}
	}
}

func tileSquaredPlain(dst []float32, a *Points, first int, b *Points) {
	clear(dst)
	for r := range len(dst) / b.Stride {
		out := dst[r*b.Stride:][:b.Stride]
		for d := range a.Dims {
			x := a.Row(d)[first+r]
			for j, y := range b.Row(d) {
				out[j] += (x - y) * (x - y)
			}
		}
	}
}

func tileProductsPlain(dst []float32, a *Points, first int, b *Points, asDistances bool) {
	clear(dst)
	for r := range len(dst) / b.Stride {
		out := dst[r*b.Stride:][:b.Stride]
		for d := range a.Dims {
			x := a.Row(d)[first+r]
			for j, y := range b.Row(d) {
				out[j] += x * y
			}
		}
		if asDistances {
			for j := range out {
				out[j] = a.norms[first+r] + b.norms[j] - 2*out[j]
			}
		}
	}
}

func tileL1Plain(dst []float32, a *Points, first int, b *Points) {
	clear(dst)
	for r := range len(dst) / b.Stride {
		out := dst[r*b.Stride:][:b.Stride]
		for d := range a.Dims {
			x := a.Row(d)[first+r]
			for j, y := range b.Row(d) {
				out[j] += abs(x - y)
			}
		}
	}
}

func accumulatePlain(dst, tile, weights []float32, s Similarity, c float32) {
	for r, w := range weights {
		for j, delta := range tile[r*len(dst):][:len(dst)] {
			switch s {
			case Decay:
				dst[j] += w * float32(math.Exp2(-min(float64(c)*float64(delta), decayFloor)))
			case Inverse:
				dst[j] += w / (c + delta)
			case Minus:
				dst[j] -= w * delta
			}
		}
	}
}

func abs(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }
