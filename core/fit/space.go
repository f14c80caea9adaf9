package fit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/semblance/semblance/core/feature"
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
		s.mean, s.deviation = append(s.mean, mean), append(s.deviation, deviation+1e-9)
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

// gridDeviations is how many deviations of the widest dimension fit each side of
// the grid's middle.
const gridDeviations = 4

// toMap turns parameters into a map of raw measures. Given sets, it also turns the
// result to their principal axes, which changes no distance, and scales it to the grid.
func (s space) toMap(parameters []float64, sets []Set) *feature.Map {
	raw := len(s.mean)
	all := mat.NewDense(len(parameters)/raw, raw, slices.Clone(parameters))
	all.Apply(func(_, d int, x float64) float64 { return x / s.deviation[d] }, all)
	dims := all.RawMatrix().Rows - 1
	linear, m, middle := all.Slice(0, dims, 0, raw).(*mat.Dense), &feature.Map{Sigma: 1}, 0.0
	if sets != nil {
		var mapped, axes, turned mat.Dense
		var pc stat.PC
		mapped.Mul(sampleRows(sets), linear.T())
		pc.PrincipalComponents(&mapped, nil)
		pc.VectorsTo(&axes)
		turned.Mul(axes.T(), linear)
		m.Sigma, middle = math.Round(128/(gridDeviations*math.Sqrt(pc.VarsTo(nil)[0]))), 128
		linear.Scale(m.Sigma, &turned)
	}
	withOffset := func(factors []float64, middle float64) (row []float32) {
		for _, x := range factors {
			row = append(row, float32(x))
		}
		return append(row, float32(middle-floats.Dot(factors, s.mean)))
	}
	for d := range dims {
		m.Rows = append(m.Rows, withOffset(linear.RawRowView(d), middle))
	}
	m.Salience = withOffset(all.RawRowView(dims), 0)
	return m
}

// shownRows fits, by least squares, some raw measures to the results of m.
func shownRows(m *feature.Map, sets []Set, measures []int) (shown [][]float32) {
	raw := sampleRows(sets)
	n, dims := raw.Dims()
	mapped := mat.NewDense(n, len(m.Rows)+1, nil)
	mapped.Apply(func(i, d int, _ float64) float64 {
		if d == len(m.Rows) {
			return 1
		}
		sum := float64(m.Rows[d][dims])
		for k, x := range raw.RawRowView(i) {
			sum += float64(m.Rows[d][k]) * x
		}
		return sum
	}, mapped)
	for _, measure := range measures {
		var solution mat.VecDense
		_ = solution.SolveVec(mapped, raw.ColView(measure)) // an ill-conditioned answer still draws
		row := make([]float32, solution.Len())
		for d := range row {
			row[d] = float32(solution.AtVec(d))
		}
		shown = append(shown, row)
	}
	return shown
}
