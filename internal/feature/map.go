package feature

import "github.com/semblance/semblance/internal/vec"

// Map is a fitted linear map from raw measures to the grid. docs/features.md says
// how the built-in ones were fitted.
type Map struct {
	// Rows holds, for each result, a factor for each raw measure and then an offset.
	Rows [][]float32
	// Salience is one more such row. It gives the logarithm of a factor on the
	// sample's weight.
	Salience []float32
	// Sigma is the width of the Gaussian that the map was fitted for.
	Sigma float64
}

// The limits of a sample's weight, which is a whole number so that sums are exact.
const (
	plainWeight    = 256
	heaviestWeight = 1 << 16
	// MaxSalience is the largest size of a salience.
	MaxSalience = 4
)

// Apply writes the map of raw to dst, before any rounding to the grid.
func (m *Map) Apply(dst, raw *Samples) *Samples {
	dst.Reset(raw.N, len(m.Rows))
	for d, row := range m.Rows {
		vec.Combine(dst.Row(d), raw.Coords, row[:raw.Dims], row[raw.Dims])
	}
	m.weigh(dst.Weights, raw)
	clear(dst.Weights[dst.N:])
	return dst
}

// weigh sets weights to those of raw, times the exponential of their salience.
func (m *Map) weigh(weights []float32, raw *Samples) {
	const steps = 1024 // to which a salience of 1 is rounded
	vec.Combine(weights, raw.Coords, m.Salience[:raw.Dims], m.Salience[raw.Dims])
	vec.Affine(weights, weights, steps, 0)
	vec.Round(weights, weights, -steps*MaxSalience, steps*MaxSalience)

	// (1+x/16)¹⁶ stands in for the exponential, which differs between machines.
	vec.Affine(weights, weights, 1.0/(16*steps), 1)
	for range 4 {
		vec.Map(vec.Mul, weights, weights, weights)
	}

	vec.Map(vec.Mul, weights, weights, raw.Weights)
	vec.Affine(weights, weights, plainWeight, 0)
	vec.Round(weights, weights, 1, heaviestWeight)
}

// undo recovers raw measures from a point. Each of the map's first rows only scales one of them.
func (m *Map) undo(measures []int, point []float32) []float64 {
	values := make([]float64, len(measures))
	for d, measure := range measures {
		row := m.Rows[d]
		offset := row[len(row)-1]
		values[d] = float64((point[d] - offset) / row[measure])
	}
	return values
}
