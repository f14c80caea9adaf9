package sqfd

import (
	"math"

	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/vec"
)

// Kind names the function that turns a ground distance δ into a similarity.
type Kind string

// The kinds of kernel.
const (
	Gaussian Kind = "gaussian" // exp(−δ/2σ²)
	Inverse  Kind = "inverse"  // 1/(α+δ)
	Minus    Kind = "minus"    // −δ; both signatures need the same total weight
)

// Kernel is a similarity between two points. Each kind reads its own parameter only.
type Kernel struct {
	Kind         Kind
	Ground       signature.Ground
	Sigma, Alpha float64
}

// Default returns the kernel for the user's own points.
func Default() Kernel {
	return Kernel{Kind: Gaussian, Ground: signature.L2Squared, Sigma: 1, Alpha: 1}
}

// The range of σ and α, within which float32 can follow the kernel.
const minParameter, maxParameter = 1e-9, 1e15

// Validate reports a kind, ground distance or parameter that is not allowed.
func (k Kernel) Validate() error {
	var err error
	switch k.Kind {
	case Gaussian:
		err = checkParameter("sigma", k.Sigma)
	case Inverse:
		err = checkParameter("alpha", k.Alpha)
	case Minus:
	default:
		err = signature.Invalid("kernel", "is %q; it must be gaussian, inverse or minus", string(k.Kind))
	}
	if err != nil {
		return err
	}
	return k.Ground.Validate()
}

func checkParameter(name string, value float64) error {
	if !(value >= minParameter && value <= maxParameter) {
		return signature.Invalid(name, "is %v; it must be from %g to %g", value, minParameter, maxParameter)
	}
	return nil
}

// At is the similarity of two points at ground distance delta.
func (k Kernel) At(delta float64) float64 {
	switch k.Kind {
	case Gaussian:
		return math.Exp(-delta / (2 * k.Sigma * k.Sigma))
	case Inverse:
		return 1 / (k.Alpha + delta)
	}
	return -delta
}

// Float32 gives the kernel as the vector kernels and shaders take it: the number
// of its kind (0 for 2^(−cδ), 1 for 1/(c+δ), 2 for −δ), and c.
func (k Kernel) Float32() (kind int, c float32) {
	switch k.Kind {
	case Gaussian:
		return int(vec.Decay), float32(math.Log2E / (2 * k.Sigma * k.Sigma))
	case Inverse:
		return int(vec.Inverse), float32(k.Alpha)
	}
	return int(vec.Minus), 0
}

// totalTolerance forgives totals that differ only by the rounding of their weights.
const totalTolerance = 1e-5

// CheckTotals reports total weights for which the kernel gives no distance.
func (k Kernel) CheckTotals(a, b float64) error {
	if k.Kind == Minus && math.Abs(a-b) > totalTolerance*max(a, b) {
		const problem = "sum to %.7g in one signature and %.7g in the other; the minus kernel needs equal totals"
		return signature.Invalid("weights", problem, a, b)
	}
	return nil
}
