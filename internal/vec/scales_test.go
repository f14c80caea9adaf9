package vec

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestDetectorKernelsEqualTheirPlainTwins(t *testing.T) {
	const n, stride = 5 * Pad, 7 * Pad
	r := rand.New(rand.NewPCG(1, 0))
	for trial := range 20 {
		// Few levels give ties and flat areas, where the twins could choose differently.
		levels := 3 + trial%2*1000
		src := fill(9*stride, func() float32 { return float32(r.IntN(levels)) / 7 })
		row := func(y int) []float32 { return src[y*stride:][:n] }
		same := func(name string, length int, kernel, twin func(dst []float32)) {
			got, want := make([]float32, length), make([]float32, length)
			kernel(got)
			twin(want)
			if !slices.Equal(got, want) {
				t.Errorf("%s: got %v, want %v", name, got, want)
			}
		}
		weights := fill(5, r.Float32)
		same("convolve", n,
			func(dst []float32) { Convolve(dst, src, stride, weights) },
			func(dst []float32) { convolvePlain(dst, src, stride, weights) })
		same("hessian", n,
			func(dst []float32) { Hessian(dst, src, stride, 1.3) },
			func(dst []float32) { hessianPlain(dst, src, stride, 1.3) })
		same("polar gradients", 2*n,
			func(dst []float32) { PolarGradients(dst[:n], dst[n:], src, stride) },
			func(dst []float32) { polarGradientsPlain(dst[:n], dst[n:], src, stride) })
		same("spread gradients", Directions*n,
			func(dst []float32) { SpreadGradients(dst, row(0), row(1), row(2), row(3)) },
			func(dst []float32) { spreadGradientsPlain(dst, row(0), row(1), row(2), row(3)) })

		got, want := make([]int32, n), make([]int32, n)
		Peaks(got, src, row(4), row(5), stride, 0.1)
		peaksPlain(want, src, row(4), row(5), stride, 0.1)
		if !slices.Equal(got, want) {
			t.Errorf("peaks: got %v, want %v", got, want)
		}
	}
}
