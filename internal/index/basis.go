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
	"github.com/semblance/semblance/internal/vec"
)

// Basis is a set of orthonormal directions in a kernel's feature space, spanned by
// landmark points. It never changes.
type Basis struct {
	id        uint64
	kernel    sqfd.Kernel
	packed    signature.Packed // the landmarks
	landmarks vec.Points
	// fromOrigin is each landmark's ground distance from the first. With that point as
	// o, the minus kernel is indexed as δ(f,o)+δ(g,o)−δ(f,g), which gives the same SQFD
	// and has a feature space.
	fromOrigin []float32
	// directions has a row of landmarks.Stride for each coordinate. It maps a
	// signature's kernel field at the landmarks to its coordinates.
	directions []float32
	// step is the distance that one unit of a stored coordinate stands for.
	step float64
	// shift is the most that indexing the minus kernel may add to a signature's ⟨X,X⟩.
	// Most of it cancels, so its rounding needs slack of its own.
	shift float64
	// narrowing is nil unless the stages are bytes.
	narrowing *narrowing
}

// ID names the basis. A projection means nothing under any other.
func (b *Basis) ID() uint64 { return b.id }

// Dims is the number of dimensions of the signatures that it can project.
func (b *Basis) Dims() int { return b.packed.Dims() }

// Size says how much a basis keeps: more gives tighter bounds, at more cost.
type Size struct {
	Landmarks int
	// Stages is how many runs of stageCoordinates follow the head.
	Stages int
	// Narrow keeps exactly two stages in the room of one, for slightly looser bounds.
	Narrow bool
}

const (
	// A projection is a head and then stages. The last coordinate of each is the
	// length of all that the coordinates so far leave out.
	headCoordinates  = 32
	stageCoordinates = 64
	headWords        = headCoordinates / 2
	stageWords       = stageCoordinates / 2

	// ridge is added to the landmarks' kernel matrix, as a share of its mean row sum.
	// That keeps the directions a projection, and bounds how far they magnify rounding.
	ridge = 1e-4
	// slack covers that rounding, as a share of ⟨X,X⟩.
	slack = 1e-3

	pointsPerLandmark     = 24
	signaturesPerLandmark = 8
)

// directionsFor is how many true coordinates a projection with some stages has.
func directionsFor(stages int) int { return headCoordinates - 1 + stages*(stageCoordinates-1) }

func (b *Basis) stages() int {
	return (len(b.directions)/b.landmarks.Stride - directionsFor(0)) / (stageCoordinates - 1)
}

// Words is the length of a projection.
func (b *Basis) Words() int {
	if b.narrowing != nil {
		return headWords + stageWords
	}
	return headWords + b.stages()*stageWords
}

// ErrDegenerate means that the signatures' kernel values overflow or vanish, so that
// no basis can be trained. A scan still gives the right answers.
var ErrDegenerate = errors.New("index: the signatures give no usable basis")

// Train returns a basis that suits the signatures, of which it reads a sample.
// Any basis gives exact answers; a good one gives them sooner.
func Train(k sqfd.Kernel, signatures []sqfd.Prepared, size Size) (*Basis, error) {
	random := rand.New(rand.NewPCG(uint64(len(signatures)), 0))
	b := &Basis{kernel: k}
	b.chooseLandmarks(signatures, size.Landmarks, random)
	m := b.landmarks.N

	// With the kernel matrix LLᵀ, the coordinates L⁻¹·field are orthonormal.
	factor, ok := lapack64.Potrf(b.kernelMatrix())
	if !ok {
		return nil, ErrDegenerate
	}
	sample := random.Perm(len(signatures))[:min(len(signatures), signaturesPerLandmark*size.Landmarks)]
	coordinates := general(len(sample), m)
	projector, longest := b.NewProjector(), 0.0
	for row, i := range sample {
		field, self, shift := projector.field(signatures[i])
		longest, b.shift = max(longest, math.Sqrt(self)), max(b.shift, 1.5*shift)
		for j, x := range field[:m] {
			coordinates.Data[row*m+j] = float64(x)
		}
	}
	blas64.Trsm(blas.Right, blas.Trans, 1, factor, coordinates)

	axes, ok := principalAxes(coordinates, directionsFor(size.Stages))
	if b.step = longest / (1 << 14); !ok || !(b.step > 1e-12 && b.step < 1e12) {
		return nil, ErrDegenerate
	}
	blas64.Trsm(blas.Right, blas.NoTrans, 1, factor, axes)
	b.directions = make([]float32, axes.Rows*b.landmarks.Stride)
	for i, x := range axes.Data {
		b.directions[i/m*b.landmarks.Stride+i%m] = float32(x)
	}
	if size.Narrow && size.Stages == 2 {
		b.narrow(signatures, sample)
	}
	b.id = checksum(b.appendBody(nil))
	return b, nil
}

func general(rows, columns int) blas64.General {
	return blas64.General{Rows: rows, Cols: columns, Stride: columns, Data: make([]float64, rows*columns)}
}

// chooseLandmarks clusters points that are drawn from the signatures.
func (b *Basis) chooseLandmarks(signatures []sqfd.Prepared, count int, random *rand.Rand) {
	var samples cluster.Samples
	samples.Reset(count*pointsPerLandmark, signatures[0].Dims())
	grid := true
	for i := range samples.N {
		s := signatures[random.IntN(len(signatures))]
		point := random.IntN(s.Len())
		samples.Weights[i], grid = 1, grid && s.OnGrid()
		for d := range samples.Dims {
			samples.Row(d)[i] = s.Coordinate(point, d)
		}
	}
	if grid {
		samples.MarkGrid()
	}
	centres := new(cluster.KMeans).Run(&samples, count, 6).Centres
	s := signature.Signature{Dims: samples.Dims}
	for c := range centres.N {
		s.Weights = append(s.Weights, 1)
		for d := range s.Dims {
			s.Points = append(s.Points, centres.Row(d)[c])
		}
	}
	packed, _ := signature.Pack(s) // means of valid points are valid
	b.setLandmarks(packed)
}

func (b *Basis) setLandmarks(p signature.Packed) {
	b.packed = p
	b.landmarks.Load(p)
	b.fromOrigin = make([]float32, b.landmarks.Stride)
	for j := range b.landmarks.N {
		b.fromOrigin[j] = float32(vec.Distance(&b.landmarks, 0, &b.landmarks, j, vec.GroundOf(b.kernel.Ground)))
	}
}

// kernelMatrix is the kernel between the landmarks, with the ridge.
func (b *Basis) kernelMatrix() blas64.Symmetric {
	m, z := b.landmarks.N, &b.landmarks
	matrix := blas64.Symmetric{N: m, Stride: m, Uplo: blas.Lower, Data: make([]float64, m*m)}
	var sum float64
	for i := range m {
		for j := range i + 1 {
			value := b.kernel.At(vec.Distance(z, i, z, j, vec.GroundOf(b.kernel.Ground)))
			if b.kernel.Kind == sqfd.Minus {
				value += float64(b.fromOrigin[i]) + float64(b.fromOrigin[j])
			}
			matrix.Data[i*m+j], sum = value, sum+2*value
		}
	}
	for i := range m {
		matrix.Data[i*m+i] += ridge * sum / float64(m)
	}
	return matrix
}

// principalAxes returns count rows: the axes that hold most of the rows' squared
// length, best first, and then zeros if there are too few.
func principalAxes(rows blas64.General, count int) (axes blas64.General, ok bool) {
	m := rows.Cols
	moments := blas64.Symmetric{N: m, Stride: m, Uplo: blas.Upper, Data: make([]float64, m*m)}
	blas64.Syrk(blas.Trans, 1, rows, 0, moments)
	if sum := blas64.Asum(blas64.Vector{N: m * m, Inc: 1, Data: moments.Data}); !(sum < math.Inf(1)) {
		return axes, false
	}
	values, work := make([]float64, m), []float64{0}
	lapack64.Syev(lapack.EVCompute, moments, values, work, -1)
	work = make([]float64, int(work[0]))
	ok = lapack64.Syev(lapack.EVCompute, moments, values, work, len(work))
	axes = general(count, m)
	for a := range min(count, m) {
		for j := range m {
			axes.Data[a*m+j] = moments.Data[j*m+m-1-a]
		}
	}
	return axes, ok
}

// Landmarks are the points that span the basis. Each is the mean of some points that it was trained on.
func (b *Basis) Landmarks() signature.Packed { return b.packed }
