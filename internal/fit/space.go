package fit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/semblance/semblance/internal/feature"
)

// space gives each raw measure a mean of 0 and a deviation of 1, so that one step
// size suits them all.
type space struct{ mean, deviation []float64 }

// sampleRows returns a few samples of every example, one a row.
func sampleRows(sets []Set) *mat.Dense {
	var values []float64
	var dims int
	for _, set := range sets {
		for _, example := range slices.Concat(set.Groups...) {
			raw := example[0]
			dims = raw.Dims
			for i := len(values) % 7; i < raw.N; i += 1 + raw.N/37 {
				for d := range dims {
					values = append(values, float64(raw.Row(d)[i]))
				}
			}
		}
	}
	return mat.NewDense(len(values)/dims, dims, values)
}

func newSpace(sets []Set) (s space) {
	rows := sampleRows(sets)
	for d := range rows.RawMatrix().Cols {
		mean, deviation := stat.MeanStdDev(mat.Col(nil, d, rows), nil)
		s.mean = append(s.mean, mean)
		s.deviation = append(s.deviation, deviation+1e-9)
	}
	return s
}

// whiten turns a weighted sum of raw measures into their whitened mean, in place.
func (s space) whiten(sum []float64, mass float64) []float64 {
	for d := range sum {
		sum[d] = (sum[d]/mass - s.mean[d]) / s.deviation[d]
	}
	return sum
}

// toMap turns parameters into a map of raw measures, whose results have a mean of 0.
func (s space) toMap(parameters []float64) *feature.Map {
	var rows [][]float32
	for whitened := range slices.Chunk(parameters, len(s.mean)) {
		row := make([]float32, 0, len(whitened)+1)
		var offset float64
		for d, x := range whitened {
			factor := x / s.deviation[d]
			row = append(row, float32(factor))
			offset -= factor * s.mean[d]
		}
		rows = append(rows, append(row, float32(offset)))
	}
	return &feature.Map{Rows: rows[:len(rows)-1], Salience: rows[len(rows)-1], Sigma: 1}
}

// gridDeviations is how many deviations of the widest dimension fit each side of
// the grid's middle.
const gridDeviations = 4

// toGrid turns the results after the kept ones to their principal axes, which changes no
// distance, and scales all to the grid.
func toGrid(m *feature.Map, samples *mat.Dense, kept int) {
	_, raw := samples.Dims()
	rows := mat.NewDense(len(m.Rows), raw+1, nil)
	rows.Apply(func(i, d int, _ float64) float64 { return float64(m.Rows[i][d]) }, rows)
	var mapped, axes, turned mat.Dense
	var pc stat.PC
	mapped.Mul(samples, rows.Slice(kept, len(m.Rows), 0, raw).T())
	pc.PrincipalComponents(&mapped, nil)
	pc.VectorsTo(&axes)
	turned.Mul(axes.T(), rows.Slice(kept, len(m.Rows), 0, raw+1))
	m.Sigma = math.Round(128 / (gridDeviations * math.Sqrt(pc.VarsTo(nil)[0])))
	for i, row := range m.Rows {
		for d := range row {
			if i >= kept {
				row[d] = float32(turned.At(i-kept, d))
			}
			row[d] *= float32(m.Sigma)
		}
		row[raw] += 128
	}
}
