package fit_test

import (
	"fmt"
	"math/rand/v2"

	"github.com/semblance/semblance/internal/feature"
	"github.com/semblance/semblance/internal/fit"
)

func ExampleFit() {
	// Members of a group agree in their first measure. Their second is noise.
	r, groups := rand.New(rand.NewPCG(1, 1)), make([][]fit.Example, 8)
	for i := range 32 {
		raw, noise := new(feature.Samples), 8*r.Float32()
		raw.Reset(16, 2)
		for j := range raw.N {
			raw.Row(0)[j], raw.Row(1)[j], raw.Weights[j] = float32(i%8)+r.Float32(), noise+r.Float32(), 1
		}
		groups[i%8] = append(groups[i%8], fit.Example{raw})
	}
	options := fit.Options{Dims: 2, K: 2, Power: 1, Steps: 150, Batch: 32, Rate: 0.05}
	m := fit.Fit([]fit.Set{{Groups: groups, Weight: 1}}, options)
	signal, noise := m.Rows[0][0], m.Rows[0][1]
	fmt.Println("the map ignores the noise:", signal*signal > 100*noise*noise)
	// Output: the map ignores the noise: true
}
