package index

import "github.com/semblance/semblance/internal/vec"

// matrix has Dims rows of N numbers, each padded with zeros. Its columns are the points.
type matrix = vec.Points

func newMatrix(rows, columns int) *matrix {
	m := new(matrix)
	m.Reset(columns, rows)
	return m
}

func transposed(m *matrix) *matrix {
	t := newMatrix(m.N, m.Dims)
	for i := range m.Dims {
		t.SetPoint(i, m.Row(i)[:m.N])
	}
	return t
}

// multiply sets dst to aᵀb, and reuses its memory.
func multiply(dst, a, b *matrix) {
	dst.Reset(b.N, vec.Padded(a.N))
	vec.Products(dst.Coords, a, b)
	dst.Dims = a.N
	dst.Coords = dst.Coords[:dst.Dims*dst.Stride]
}

// product returns aᵀb.
func product(a, b *matrix) *matrix {
	dst := new(matrix)
	multiply(dst, a, b)
	return dst
}
