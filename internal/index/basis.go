package index

import (
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/core/sqfd"
	"github.com/semblance/semblance/internal/vec"
)

// Basis is a set of orthonormal directions in a kernel's feature space, spanned by
// landmark points. It never changes.
type Basis struct {
	id     uint64
	kernel sqfd.Kernel
	// These are the kernel as internal/vec takes it.
	ground     vec.Ground
	similarity vec.Similarity
	parameter  float32

	packed    signature.Packed // the landmarks
	landmarks vec.Points
	// fromOrigin is each landmark's ground distance from the first. With that point as
	// o, the minus kernel is indexed as δ(f,o)+δ(g,o)−δ(f,g), which gives the same SQFD
	// and has a feature space.
	fromOrigin []float32
	// directions has a row of landmarks.Stride for each coordinate. It maps a
	// signature's kernel field at the landmarks to its coordinates.
	directions []float32
	// step is the distance that a coordinate of 1 stands for.
	step float64
	// shift is the most that indexing the minus kernel may add to a signature's ⟨X,X⟩.
	// Most of it cancels, so its rounding needs slack of its own.
	shift float64
	// stages has a scale for each stage of a [Projection]. A basis for [Vectors] has none.
	stages []stageScale
}

// ID names the basis. A projection means nothing under any other.
func (b *Basis) ID() uint64 { return b.id }

// Dims is the number of dimensions of the signatures that it can project.
func (b *Basis) Dims() int { return b.packed.Dims() }

// Landmarks are the points that span the basis. Each is the mean of some points that it was trained on.
func (b *Basis) Landmarks() signature.Packed { return b.packed }

// Words is the length of a projection.
func (b *Basis) Words() int { return headWords + len(b.stages)*stageWords }

// Stored returns the projection in words that were stored under b, or nil if they are not one.
// Under an outdated basis, that is their head.
func (b *Basis) Stored(words []int32) Projection {
	if len(words) == b.Words() || b.Outdated() && len(words) > b.Words() {
		return words[:b.Words()]
	}
	return nil
}

// Outdated reports whether b has directions that its projections leave unused, so that it is
// worth training again. The first release stored such bases, for stages of 16-bit coordinates.
func (b *Basis) Outdated() bool { return len(b.stages) == 0 && b.directionCount() > headDirections }

func (b *Basis) directionCount() int { return len(b.directions) / b.landmarks.Stride }

// field returns the kernel field of some points of a at each point of another set, in the memory of values.
func (b *Basis) field(values *vec.Field, a *vec.Points, start, end int, at *vec.Points) []float32 {
	return values.OfPart(a, start, end, at, b.ground, b.similarity, b.parameter)
}

func newBasis(k sqfd.Kernel) *Basis {
	kind, parameter := k.Float32()
	return &Basis{kernel: k, ground: vec.GroundOf(k.Ground), similarity: vec.Similarity(kind), parameter: parameter}
}

func (b *Basis) setLandmarks(p signature.Packed) {
	b.packed = p
	b.landmarks.Load(p)
	b.fromOrigin = make([]float32, b.landmarks.Stride)
	for j := range b.landmarks.N {
		b.fromOrigin[j] = float32(b.landmarkDistance(0, j))
	}
}

func (b *Basis) landmarkDistance(i, j int) float64 {
	return vec.Distance(&b.landmarks, i, &b.landmarks, j, b.ground)
}
