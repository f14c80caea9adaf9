package extract

import (
	"fmt"
	"math"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
)

// vectorRounds lets the user's own vectors, of which nothing is known, converge.
const vectorRounds = 100

// Vectors clusters the user's own feature vectors, with a profile whose features are
// [profile.Points]. Nothing is rounded, and the weights sum to 1.
func (e *Extractor) Vectors(vectors [][]float32, p profile.Profile) (signature.Item, error) {
	if p.Features != profile.Points {
		return signature.Item{}, wrongMedia(p, "vectors")
	}
	if err := checkShape(vectors, p); err != nil {
		return signature.Item{}, err
	}
	samples := &e.workspace.Samples
	samples.Reset(len(vectors), len(vectors[0]))
	for i, vector := range vectors {
		samples.Weights[i] = 1
		for d, x := range vector {
			if len(p.Weights) > 0 {
				x *= float32(p.Weights[d])
			}
			if !(math.Abs(float64(x)) <= signature.MaxValue) {
				field := fmt.Sprintf("vectors[%d][%d]", i, d)
				const problem = "is %v; it must be finite and within ±%g"
				return signature.Item{}, signature.Invalid(field, problem, x, signature.MaxValue)
			}
			samples.Row(d)[i] = x
		}
	}
	return signature.NewItem("", e.workspace.Cluster(samples, p, vectorRounds))
}

func checkShape(vectors [][]float32, p profile.Profile) error {
	if len(vectors) == 0 {
		return signature.Invalid("vectors", "is empty")
	}
	dims := len(vectors[0])
	if dims < 1 || dims > signature.MaxDims {
		return signature.Invalid("vectors", "have %d dimensions; the limit is 1 to %d", dims, signature.MaxDims)
	}
	if p.Dims() > 0 && p.Dims() != dims {
		return signature.Invalid("vectors", "have %d dimensions, but there are %d dimension weights", dims, p.Dims())
	}
	for i, vector := range vectors {
		if len(vector) != dims {
			field := fmt.Sprintf("vectors[%d]", i)
			return signature.Invalid(field, "has %d dimensions, but vectors[0] has %d", len(vector), dims)
		}
	}
	return nil
}
