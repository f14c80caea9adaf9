package index

import (
	"errors"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/lapack/lapack64"

	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/core/sqfd"
	"github.com/semblance/semblance/internal/cluster"
)

// Size says how much a basis keeps: more gives tighter bounds, at more cost.
type Size struct {
	Landmarks int
	// Directions is how many follow those of the head. [Train] rounds it up to whole stages.
	Directions int
}

const (
	// ridge is added to the landmarks' kernel matrix, as a share of its mean row sum.
	// That keeps the directions a projection, and bounds how far they magnify rounding.
	ridge = 1e-4

	pointsPerLandmark     = 24
	signaturesPerLandmark = 8
	// longestSteps is the length of the longest signature in training, as a coordinate. That
	// leaves 16 bits room for one twice as long.
	longestSteps = 1 << 14
)

// ErrDegenerate means that the signatures' kernel values overflow or vanish, so that
// no basis can be trained. A scan still gives the right answers.
var ErrDegenerate = errors.New("index: the signatures give no usable basis")

// Train returns a basis that suits the signatures, of which it reads a sample.
// Any basis gives exact answers; a good one gives them sooner.
func Train(k sqfd.Kernel, signatures []sqfd.Prepared, size Size) (*Basis, error) {
	stages := (size.Directions + StageDirections - 1) / StageDirections
	size.Directions = stages * StageDirections
	return train(k, signatures, size, stages)
}

// TrainVectors is [Train] for a basis that makes [Vectors].
func TrainVectors(k sqfd.Kernel, signatures []sqfd.Prepared, size Size) (*Basis, error) {
	return train(k, signatures, size, 0)
}

func train(k sqfd.Kernel, signatures []sqfd.Prepared, size Size, stages int) (*Basis, error) {
	random := rand.New(rand.NewPCG(uint64(len(signatures)), 0))
	b := &Basis{kernel: k}
	b.setLandmarks(chooseLandmarks(signatures, size.Landmarks, random))
	sample := make([]sqfd.Prepared, min(len(signatures), signaturesPerLandmark*size.Landmarks))
	for i, chosen := range random.Perm(len(signatures))[:len(sample)] {
		sample[i] = signatures[chosen]
	}
	if ok := b.fitDirections(sample, headDirections+size.Directions); !ok {
		return nil, ErrDegenerate
	}
	b.stages = b.fitStages(sample, stages)
	b.id = checksum(b.appendBody(nil))
	return b, nil
}

// chooseLandmarks clusters points that are drawn from the signatures.
func chooseLandmarks(signatures []sqfd.Prepared, count int, random *rand.Rand) signature.Packed {
	var samples cluster.Samples
	samples.Reset(count*pointsPerLandmark, signatures[0].Dims())
	allOnGrid := true
	for i := range samples.N {
		s := signatures[random.IntN(len(signatures))]
		point := random.IntN(s.Len())
		for d := range samples.Dims {
			samples.Row(d)[i] = s.Coordinate(point, d)
		}
		samples.Weights[i] = 1
		allOnGrid = allOnGrid && s.OnGrid()
	}
	if allOnGrid {
		samples.MarkGrid()
	}
	centres := new(cluster.KMeans).Run(&samples, count, 6).Centres
	landmarks := signature.Signature{Dims: samples.Dims}
	for c := range centres.N {
		landmarks.Points = centres.AppendPoint(landmarks.Points, c)
		landmarks.Weights = append(landmarks.Weights, 1)
	}
	packed, _ := signature.Pack(landmarks) // means of valid points are valid
	return packed
}

// fitDirections finds the directions along which a sample varies most, and reports whether it could.
func (b *Basis) fitDirections(sample []sqfd.Prepared, count int) bool {
	// With the kernel matrix LLᵀ, the coordinates L⁻¹·field are orthonormal.
	factor, ok := lapack64.Potrf(b.kernelMatrix())
	if !ok {
		return false
	}
	coordinates := b.measureFields(sample)
	blas64.Trsm(blas.Right, blas.Trans, 1, factor, coordinates)
	axes, ok := principalAxes(coordinates, count)
	if !ok || !(b.step > 1e-12 && b.step < 1e12) {
		return false
	}
	// Taken back through L⁻¹, the axes apply to a field directly.
	blas64.Trsm(blas.Right, blas.NoTrans, 1, factor, axes)
	b.directions = make([]float32, count*b.landmarks.Stride)
	for i, x := range axes.Data {
		axis, landmark := i/axes.Cols, i%axes.Cols
		b.directions[axis*b.landmarks.Stride+landmark] = float32(x)
	}
	return true
}

// measureFields returns a row for the kernel field of each signature, and sets step and shift to suit them.
func (b *Basis) measureFields(sample []sqfd.Prepared) blas64.General {
	fields := newMatrix(len(sample), b.landmarks.N)
	projector := b.NewProjector()
	for row, s := range sample {
		field, self, shift := projector.field(s)
		for j, x := range field[:fields.Cols] {
			fields.Data[row*fields.Cols+j] = float64(x)
		}
		b.step = max(b.step, math.Sqrt(self)/longestSteps)
		b.shift = max(b.shift, 1.5*shift)
	}
	return fields
}

func newMatrix(rows, columns int) blas64.General {
	return blas64.General{Rows: rows, Cols: columns, Stride: columns, Data: make([]float64, rows*columns)}
}

// kernelMatrix is the kernel between the landmarks, with the ridge.
func (b *Basis) kernelMatrix() blas64.Symmetric {
	n := b.landmarks.N
	matrix := blas64.Symmetric{N: n, Stride: n, Uplo: blas.Lower, Data: make([]float64, n*n)}
	var sum float64
	for i := range n {
		for j := range i + 1 {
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

// principalAxes returns count rows: the axes that hold most of the rows' squared
// length, best first, and then zeros if there are too few.
func principalAxes(rows blas64.General, count int) (axes blas64.General, ok bool) {
	n := rows.Cols
	moments := blas64.Symmetric{N: n, Stride: n, Uplo: blas.Upper, Data: make([]float64, n*n)}
	blas64.Syrk(blas.Trans, 1, rows, 0, moments)
	if sum := blas64.Asum(blas64.Vector{N: n * n, Inc: 1, Data: moments.Data}); !(sum < math.Inf(1)) {
		return axes, false
	}
	// LAPACK first says how much memory it needs. It leaves the eigenvectors as columns, the best last.
	eigenvalues := make([]float64, n)
	workSize := []float64{0}
	lapack64.Syev(lapack.EVCompute, moments, eigenvalues, workSize, -1)
	work := make([]float64, int(workSize[0]))
	ok = lapack64.Syev(lapack.EVCompute, moments, eigenvalues, work, len(work))
	axes = newMatrix(count, n)
	for axis := range min(count, n) {
		for j := range n {
			axes.Data[axis*n+j] = moments.Data[j*n+n-1-axis]
		}
	}
	return axes, ok
}
