package main

import (
	"math"
	"math/rand/v2"

	"github.com/semblance/semblance/internal/vec"
)

// matrix is stored by row.
type matrix struct {
	rows, columns int
	values        []float32
}

func newMatrix(rows, columns int) matrix { return matrix{rows, columns, make([]float32, rows*columns)} }

func (m matrix) row(i int) []float32 { return m.values[i*m.columns:][:m.columns] }

// slice shares the rows from first up to end.
func (m matrix) slice(first, end int) matrix {
	return matrix{end - first, m.columns, m.values[first*m.columns : end*m.columns]}
}

// times needs n's columns to fill whole vectors. Its result is the same on every machine.
func (m matrix) times(n matrix) matrix {
	product := newMatrix(m.rows, n.columns)
	for i := range m.rows {
		vec.Convolve(product.row(i), n.values, n.columns, m.row(i))
	}
	return product
}

func (m matrix) transposed() matrix {
	t := newMatrix(m.columns, m.rows)
	for i := range m.rows {
		for j, value := range m.row(i) {
			t.values[j*t.columns+i] = value
		}
	}
	return t
}

// layer is weights with a row for each input and a last row of biases, and Adam's running means of
// their gradients and of the gradients' squares.
type layer struct {
	matrix
	means, squares []float32
}

func newLayer(inputs, outputs int, random *rand.Rand) *layer {
	l := &layer{matrix: newMatrix(inputs+1, outputs)}
	l.means = make([]float32, len(l.values))
	l.squares = make([]float32, len(l.values))
	for i := range inputs * outputs {
		l.values[i] = float32(0.1 * random.NormFloat64())
	}
	return l
}

// descend takes a step of Adam (Kingma and Ba, 2015). The first step is number 1.
func (l *layer) descend(gradient matrix, step int, rate float64) {
	warmed := 1 - math.Pow(0.99, float64(step))
	for i, g := range gradient.values {
		l.means[i] += 0.1 * (g - l.means[i])
		l.squares[i] += 0.01 * (g*g - l.squares[i])
		l.values[i] -= float32(rate * float64(l.means[i]) / (math.Sqrt(float64(l.squares[i])/warmed) + 1e-9))
	}
}

// network has one hidden layer.
type network struct{ first, second *layer }

// rectified returns the hidden units for their sums, with a last column for the next layer's biases.
func rectified(sums matrix, forBias float32) matrix {
	hidden := newMatrix(sums.rows, sums.columns+1)
	for i := range sums.rows {
		row := hidden.row(i)
		for unit, sum := range sums.row(i) {
			row[unit] = max(0, sum)
		}
		row[sums.columns] = forBias
	}
	return hidden
}

// gradients returns those of the two layers, from that of the outputs.
func (n network) gradients(inputs, hidden, byOutputs matrix) (first, second matrix) {
	units := n.first.columns
	bySums := byOutputs.times(n.second.slice(0, units).transposed())
	for i := range bySums.rows {
		row := bySums.row(i)
		for unit, value := range hidden.row(i)[:units] {
			if value == 0 {
				row[unit] = 0
			}
		}
	}
	return inputs.transposed().times(bySums), hidden.transposed().times(byOutputs)
}

// descend takes a step at a rate that rises quickly, and falls to 0 at the last.
func (n network) descend(first, second matrix, step, steps int) {
	rate := 0.006 * min(1, float64(step)/50) * (1 - float64(step)/float64(steps))
	n.first.descend(first, step, rate)
	n.second.descend(second, step, rate)
}
