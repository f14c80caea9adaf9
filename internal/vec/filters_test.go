package vec

import (
	"math/rand/v2"
	"testing"
)

func TestFiltersMatchTheirPlainTwin(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for n := 1; n < 40; n++ {
		taps, signal := fill(n*Pad, r.Float32), fill(n+3, r.Float32)
		var got, want [Pad]float32
		Filters(&got, taps, signal)
		filtersPlain(want[:], taps, signal[:n])
		near(t, "filters", got[:], want[:], 1e-5)
	}
}
