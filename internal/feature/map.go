package feature

import "github.com/semblance/semblance/internal/vec"

// Map is a fitted linear map from raw measures to the grid. docs/profiles.md says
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
	// (1+x/16)¹⁶ stands in for the exponential, which differs between machines.
	w := dst.Weights
	vec.Combine(w, raw.Coords, m.Salience[:raw.Dims], m.Salience[raw.Dims])
	vec.Affine(w, w, 1024, 0)
	vec.Round(w, w, -1024*MaxSalience, 1024*MaxSalience)
	vec.Affine(w, w, 1.0/(16*1024), 1)
	for range 4 {
		vec.Map(vec.Mul, w, w, w)
	}
	vec.Map(vec.Mul, w, w, raw.Weights)
	vec.Affine(w, w, plainWeight, 0)
	vec.Round(w, w, 1, heaviestWeight)
	clear(w[dst.N:])
	return dst
}

// kept undoes row d, which only scales one raw measure.
func (m *Map) kept(d, measure int, point []float32) float64 {
	row := m.Rows[d]
	return float64((point[d] - row[len(row)-1]) / row[measure])
}
