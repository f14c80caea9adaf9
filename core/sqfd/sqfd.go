// Package sqfd computes the Signature Quadratic Form Distance of Beecks, Uysal and
// Seidl (2010). With a kernel s and ⟨X,Y⟩ = Σ_f Σ_g X(f)·Y(g)·s(f,g),
//
//	SQFD(X,Y) = √(⟨X,X⟩ + ⟨Y,Y⟩ − 2⟨X,Y⟩)
//
// which is Euclidean distance in the kernel's feature space.
//
// [Distance] compares one pair. To compare one signature with many, keep each
// one's ⟨X,X⟩ in a [Prepared], select with [Workspace.Estimate] in float32, and
// compute the finalists with [Workspace.Exact].
package sqfd

import (
	"math"

	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/vec"
)

// Distance is the SQFD between a and b, in float64. It is never NaN, and is exactly
// 0 for identical signatures.
func Distance(a, b signature.Signature, k Kernel) (float64, error) {
	p, q, err := signature.PackPair(a, b)
	if err != nil {
		return 0, err
	}
	w, err := NewWorkspace(k)
	if err != nil {
		return 0, err
	}
	if err := k.CheckTotals(p.Total(), q.Total()); err != nil {
		return 0, err
	}
	w.SetQuery(w.Prepare(p))
	return w.Exact(w.Prepare(q)), nil
}

// Prepared is a signature with its ⟨X,X⟩ under one kernel.
type Prepared struct {
	signature.Packed
	Self float64
}

// Workspace compares one query with many signatures and allocates nothing for
// each. They must have the query's dimensions, and pass [Kernel.CheckTotals].
// It is not safe for concurrent use.
type Workspace struct {
	kernel     Kernel
	ground     vec.Ground
	similarity vec.Similarity
	parameter  float32

	query              Prepared
	queryTotal         float64
	queryPoints, other vec.Points
	field              vec.Field
	wide               vec.Wide
	tile               []float32
	gaussians          *[3][256]float64
}

// NewWorkspace returns a workspace for a kernel, if that is valid.
func NewWorkspace(k Kernel) (*Workspace, error) {
	if err := k.Validate(); err != nil {
		return nil, err
	}
	kind, parameter := k.Float32()
	ground := vec.GroundOf(k.Ground)
	return &Workspace{kernel: k, ground: ground, similarity: vec.Similarity(kind), parameter: parameter}, nil
}

// Prepare computes p's ⟨X,X⟩.
func (w *Workspace) Prepare(p signature.Packed) Prepared {
	w.other.Load(p)
	return Prepared{p, w.product(&w.other, &w.other)}
}

// SetQuery sets the signature that later calls compare with.
func (w *Workspace) SetQuery(q Prepared) {
	w.query = q
	w.queryTotal = q.Total()
	w.queryPoints.Load(q.Packed)
}

// Exact is the SQFD from the query to p, in float64.
func (w *Workspace) Exact(p Prepared) float64 {
	if p.Equal(w.query.Packed) {
		return 0
	}
	w.other.Load(p.Packed)
	cross := w.product(&w.other, &w.queryPoints)
	return math.Sqrt(max(0, w.query.Self+p.Self-2*cross))
}

// Product is ⟨query, p⟩ in float32, on vector instructions.
func (w *Workspace) Product(p signature.Packed) float32 {
	w.other.Load(p)
	field := w.field.At(&w.other, &w.queryPoints, w.ground, w.similarity, w.parameter)
	return vec.Dot(field, w.queryPoints.Weights)
}

// Estimate returns a range that holds the SQFD from the query to p.
func (w *Workspace) Estimate(p Prepared) (low, high float64) {
	return w.Range(p, w.Product(p.Packed))
}

// Range is Estimate for a float32 ⟨query, p⟩ that was computed elsewhere, as on a GPU.
func (w *Workspace) Range(p Prepared, product float32) (low, high float64) {
	cross := float64(product)
	if math.IsInf(cross, 0) || math.IsNaN(cross) {
		return 0, math.Inf(1)
	}
	squared := w.query.Self + p.Self - 2*cross
	magnitude := math.Abs(w.query.Self) + math.Abs(p.Self) + 2*math.Abs(cross)
	margin := Margin(p.Dims(), max(p.Len(), w.query.Len())) * magnitude
	margin += 1e-30 + 1e-17*w.queryTotal*w.queryTotal // what underflow can hide
	return math.Sqrt(max(0, squared-margin)), math.Sqrt(max(0, squared+margin))
}

// Margin bounds the float32 path's error in SQFD², as a share of
// |⟨X,X⟩| + |⟨Y,Y⟩| + 2|⟨X,Y⟩|. A ground distance rounds once a dimension, the
// exponential magnifies that by its argument, and the sum rounds once a point.
func Margin(dims, points int) float64 { return 1e-6*float64(dims+8) + 6e-8*float64(points) }
