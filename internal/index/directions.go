package index

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack/lapack64"

	"github.com/semblance/semblance/core/sqfd"
	"github.com/semblance/semblance/internal/vec"
)

const (
	// ridge is added to the landmarks' kernel matrix, as a share of its mean row sum.
	// That keeps the directions a projection, and bounds how far they magnify rounding.
	ridge = 1e-4

	// longestSteps is the length of the longest signature in training, as a coordinate. That
	// leaves 16 bits room for one twice as long.
	longestSteps = 1 << 14

	// signaturesAtOnce is how many are added to the moments by one matrix product.
	signaturesAtOnce = 240

	// iterations is how often the axes are improved. Bounds hold after any number.
	iterations = 6
)

// fitDirections finds the directions along which a sample varies most, and reports whether it could.
func (b *Basis) fitDirections(sample []sqfd.Prepared, count int, random *rand.Rand) bool {
	// With the kernel matrix UᵀU, the coordinates field·U⁻¹ are orthonormal.
	factor, ok := lapack64.Potrf(b.kernelMatrix())
	if !ok || !lapack64.Trtri(factor) {
		return false
	}
	toCoordinates := newMatrix(factor.N, factor.N)
	for i := range factor.N {
		for j := i; j < factor.N; j++ {
			toCoordinates.Row(i)[j] = float32(factor.Data[i*factor.Stride+j])
		}
	}
	moments := b.measureMoments(sample, toCoordinates)
	if !(b.step > 1e-12 && b.step < 1e12) {
		return false
	}
	axes := principalAxes(moments, min(count, factor.N), random)

	// Taken back through U⁻¹, the axes apply to a field directly.
	directions := product(transposed(axes), transposed(toCoordinates))
	b.directions = make([]float32, count*b.landmarks.Stride)
	for axis := range directions.Dims {
		copy(b.directions[axis*b.landmarks.Stride:], directions.Row(axis)[:directions.N])
	}
	return vec.Dot(b.directions, b.directions) < math.MaxFloat32
}

// kernelMatrix is the kernel between the landmarks, with the ridge.
func (b *Basis) kernelMatrix() blas64.Symmetric {
	n := b.landmarks.N
	matrix := blas64.Symmetric{N: n, Stride: n, Uplo: blas.Upper, Data: make([]float64, n*n)}
	var sum float64
	for i := range n {
		for j := i; j < n; j++ {
			value := b.kernel.At(b.landmarkDistance(i, j))
			if b.kernel.Kind == sqfd.Minus {
				value += float64(b.fromOrigin[i]) + float64(b.fromOrigin[j])
			}
			matrix.Data[i*n+j] = value
			sum += 2 * value
		}
	}
	for i := range n {
		matrix.Data[i*n+i] += ridge * sum / float64(n)
	}
	return matrix
}

// measureMoments returns the sums of the products of every two coordinates, over signatures that are
// scaled to length 1. It sets step and shift to suit the signatures.
func (b *Basis) measureMoments(sample []sqfd.Prepared, toCoordinates *matrix) *matrix {
	landmarks := b.landmarks.N
	projector := &Projector{basis: b} // with no directions yet, it can give only fields
	moments := newMatrix(landmarks, landmarks)
	var coordinates, products matrix
	for first := 0; first < len(sample); first += signaturesAtOnce {
		fields := newMatrix(landmarks, signaturesAtOnce)
		for i, s := range sample[first:min(first+signaturesAtOnce, len(sample))] {
			field, self, shift := projector.field(s)
			b.step = max(b.step, math.Sqrt(self)/longestSteps)
			b.shift = max(b.shift, 1.5*shift)
			if self > 0 {
				vec.Affine(field, field, float32(1/math.Sqrt(self)), 0)
				fields.SetPoint(i, field[:landmarks])
			}
		}
		multiply(&coordinates, fields, toCoordinates)
		multiply(&products, &coordinates, &coordinates)
		vec.Map(vec.Add, moments.Coords, moments.Coords, products.Coords)
	}
	return moments
}

// principalAxes returns count orthonormal rows that hold most of some moments, the best first, by
// orthogonal iteration (Golub and Van Loan, section 8.2.4). A row is zero if nothing is left for it.
func principalAxes(moments *matrix, count int, random *rand.Rand) *matrix {
	axes := newMatrix(count, moments.N)
	for axis := range count {
		for j := range moments.N {
			axes.Row(axis)[j] = random.Float32() - 0.5
		}
	}
	for range iterations {
		axes = product(transposed(axes), moments)
		orthonormalize(axes, 0)
	}
	// A second pass removes the rounding of the first, and a row that was nothing but that.
	orthonormalize(axes, 0.5)
	return axes
}

// orthonormalize is the modified Gram-Schmidt process. It clears a row of which no more than some length is left.
func orthonormalize(rows *matrix, negligible float64) {
	for i := range rows.Dims {
		row := rows.Row(i)
		for earlier := range i {
			vec.AddScaled(row, rows.Row(earlier), -vec.Dot(row, rows.Row(earlier)))
		}
		length := math.Sqrt(float64(vec.Dot(row, row)))
		if length > max(negligible, 1e-15) {
			vec.Affine(row, row, float32(1/length), 0)
		} else {
			clear(row)
		}
	}
}
