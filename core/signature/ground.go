package signature

import (
	"slices"

	"github.com/semblance/semblance/internal/vec"
)

// Ground names a distance between two points.
type Ground string

// The ground distances.
const (
	L2Squared Ground = "l2sq"
	L2        Ground = "l2"
	L1        Ground = "l1"
)

var grounds = []Ground{vec.L2Squared: L2Squared, vec.L2: L2, vec.L1: L1}

// Validate reports a name that is no ground distance.
func (g Ground) Validate() error {
	if !slices.Contains(grounds, g) {
		return Invalid("ground", "is %q; it must be l2sq, l2 or l1", string(g))
	}
	return nil
}

// Code is the number of a valid ground distance in the vector kernels and shaders.
func (g Ground) Code() vec.Ground { return vec.Ground(slices.Index(grounds, g)) }
