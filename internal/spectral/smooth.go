package spectral

import "github.com/semblance/semblance/internal/vec"

// smooth sets dst, which may be src, to the mean of the frames within reach.
func (d *describer) smooth(dst, src []float32, reach int) {
	d.sums = vec.Resize(d.sums, len(src)+1)
	sums := d.sums // of the first i frames
	sums[0] = 0
	var sum float64
	for i, x := range src {
		sum += float64(x)
		sums[i+1] = sum
	}
	if width := 2*reach + 1; width <= len(src) {
		share := 1 / float64(width)
		middle := dst[reach : len(dst)-reach]
		before, after := sums[:len(middle)], sums[width:][:len(middle)]
		for i := range middle {
			middle[i] = float32((after[i] - before[i]) * share)
		}
	}
	nearEnds(len(src), reach, func(i, from, to int) {
		dst[i] = float32(sums[to+1]-sums[from]) / float32(to+1-from)
	})
}

func (d *describer) smoothRoot(dst, src []float32, reach int) {
	d.smooth(dst, src, reach)
	vec.Map(vec.SignedSqrt, dst, dst, dst)
}

// slope sets dst to the rise of src from reach frames before to reach frames after.
func slope(dst, src []float32, reach int) {
	if 2*reach < len(src) {
		vec.Map(vec.Sub, dst[reach:len(dst)-reach], src[2*reach:], src)
	}
	nearEnds(len(src), reach, func(i, from, to int) { dst[i] = src[to] - src[from] })
}

// nearEnds visits each of n frames whose reach passes an end, with the first and last within it.
func nearEnds(n, reach int, visit func(i, from, to int)) {
	for i := range min(reach, (n+1)/2) {
		visit(i, 0, min(i+reach, n-1))
		visit(n-1-i, max(n-1-i-reach, 0), n-1)
	}
}
