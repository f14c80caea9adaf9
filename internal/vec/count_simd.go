//go:build goexperiment.simd

package vec

import "simd"

// countAtLeast counts in floats, which is exact for up to 2²⁴ values.
func countAtLeast(values []float32, limit float32) int {
	var all vector
	var counts, zero simd.Float32s
	from, one, least := start(values), splat(1), splat(limit)
	for i := 0; i < len(values); i += lanes() {
		counts = counts.Add(one.IfElse(load(from, i).GreaterEqual(least), zero))
	}
	return int(total(counts, &all))
}
