package emd

import (
	"math"

	"github.com/semblance/semblance/internal/vec"
)

// scaling is the memory of Sinkhorn's method, as Cuturi (2013) applies it to transport. It scales the rows
// and columns of e^(−cost/blur) in turn until their sums are the weights. The columns' factors then give
// prices that are near the best ones, and any prices give a valid bound.
type scaling struct {
	byRow, byColumn           []float32
	rowFactors, columnFactors []float32
}

const (
	// The blur is a distance divided by sharpness. A sharper one would need more rounds.
	sharpness = 15
	rounds    = 10
	// With fewer than fewestToScale points on a side, the simplex is as quick as scaling.
	fewestToScale = 20
)

// worthScaling reports whether better prices may be found for the loaded problem, given a bound on its distance.
func (s *Solver) worthScaling(bound float64) bool {
	return bound > 0 && s.rows.total >= s.columns.total*(1-1e-4) && min(s.rows.N, s.columns.N) >= fewestToScale
}

// improvePrices replaces the prices with better ones. It takes a lower bound on the distance, as a scale.
func (s *Solver) improvePrices(bound float64) {
	rows, columns, m := &s.rows.Points, &s.columns.Points, &s.scaling
	blur := bound / sharpness
	rate := float32(math.Log2E / blur)

	m.byRow = vec.Resize(m.byRow, len(s.costs))
	vec.Weigh(m.byRow, s.costs, 1, vec.Decay, rate)
	m.byColumn = vec.Resize(m.byColumn, columns.N*rows.Stride)
	for j := range columns.N {
		column := m.byColumn[j*rows.Stride:][:rows.Stride]
		for i := range column[:rows.N] {
			column[i] = m.byRow[i*columns.Stride+j]
		}
		for padding := rows.N; padding < rows.Stride; padding++ {
			column[padding] = 1
		}
	}

	m.rowFactors = vec.Resize(m.rowFactors, rows.Stride)
	m.columnFactors = append(m.columnFactors[:0], columns.Weights...)
	for range rounds {
		vec.Combine(m.rowFactors, m.byColumn, m.columnFactors[:columns.N], 0)
		vec.Map(vec.Div, m.rowFactors, rows.Weights, m.rowFactors)
		vec.Combine(m.columnFactors, m.byRow, m.rowFactors[:rows.N], 0)
		vec.Map(vec.Div, m.columnFactors, columns.Weights, m.columnFactors)
	}

	largest := float64(vec.Largest(m.columnFactors))
	prices := m.columnFactors[:columns.N]
	for j, factor := range prices {
		blurs := math.Log(largest / float64(factor))
		if !(blurs >= 0 && blurs < 100) {
			return // float32 has overflowed, or could not hold the costs beside such a price
		}
		prices[j] = float32(blur * blurs)
	}
	copy(s.duals.prices, prices)
}
