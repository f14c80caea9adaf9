package collection

import (
	"context"
	"math"
	"slices"
)

// Matrix returns the SQFD from each item of rows to each of columns, by their IDs.
// Nothing is computed again in float64, so each is within [sqfd.Margin].
func (o *Offload) Matrix(ctx context.Context, rows, columns []string) ([]float32, error) {
	var from []*window
	var rowOf []int
	for row, id := range rows {
		e, err := o.collection.find(id)
		if err != nil {
			return nil, err
		}
		for i := range e.windows {
			from = append(from, &e.windows[i])
			rowOf = append(rowOf, row)
		}
	}
	o.collection.sorting.RLock()
	defer o.collection.sorting.RUnlock()
	if err := o.hold(o.collection.state.Load()); err != nil {
		return nil, err
	}
	columnOf, err := o.columnsOfHeld(columns)
	if err != nil {
		return nil, err
	}
	matrix := slices.Repeat([]float32{float32(math.Inf(1))}, len(rows)*len(columns))
	return matrix, o.eachProducts(ctx, signaturesOf(from), func(i int, products []float32) {
		row := matrix[rowOf[i]*len(columns):]
		for place, w := range o.windows {
			bothParts := from[i].Part && w.Part
			if column := columnOf[place]; column >= 0 && !bothParts {
				row[column] = min(row[column], distanceFromProduct(from[i], w, products[place]))
			}
		}
	})
}

// columnsOfHeld returns the column of each window that the device holds, or -1.
func (o *Offload) columnsOfHeld(ids []string) ([]int, error) {
	columnOf := make(map[*entry]int, len(ids))
	for column, id := range ids {
		e, err := o.collection.find(id)
		if err != nil {
			return nil, err
		}
		columnOf[e] = column
	}
	columns := slices.Repeat([]int{-1}, len(o.windows))
	for place, w := range o.windows {
		if column, ok := columnOf[w.item]; ok {
			columns[place] = column
		}
	}
	return columns, nil
}

func distanceFromProduct(a, b *window, product float32) float32 {
	if a.Self == b.Self && a.Equal(b.Packed) {
		return 0
	}
	return float32(math.Sqrt(max(0, a.Self+b.Self-2*float64(product))))
}
