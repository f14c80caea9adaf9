package recipe

import (
	"cmp"
	"math"
	"slices"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/cluster"
	"github.com/semblance/semblance/internal/detect"
	"github.com/semblance/semblance/internal/feature"
	"github.com/semblance/semblance/internal/vec"
)

// Workspace is the memory that extraction reuses. Its zero value is ready.
type Workspace struct {
	Pictures feature.Pictures
	Detector detect.Detector
	// Samples holds features on their way to a signature.
	Samples feature.Samples
	kmeans  cluster.KMeans
}

// mediaRounds of Lloyd's algorithm are enough: more do not rank better.
const mediaRounds = 4

// Signature scales, clusters and rounds features from 0 to 255 with whole weights. It overwrites them.
func (w *Workspace) Signature(samples *feature.Samples, p profile.Profile) signature.Signature {
	toGrid(samples, p)
	return roundWeights(w.Cluster(samples, p, mediaRounds))
}

func toGrid(samples *feature.Samples, p profile.Profile) {
	for d, weight := range p.Weights {
		vec.Affine(samples.Row(d), samples.Row(d), float32(weight), 0)
	}
	vec.Round(samples.Coords, samples.Coords, 0, 255)
	samples.MarkGrid()
}

// Cluster returns the clusters of some samples, heaviest first, with weights that sum to 1.
func (w *Workspace) Cluster(samples *feature.Samples, p profile.Profile, rounds int) signature.Signature {
	clusters := w.kmeans.Run(samples, p.K, rounds)
	weights := make([]float64, len(clusters.Masses))
	for c, mass := range clusters.Masses {
		weights[c] = power(mass, p.Power)
	}
	if p.Spacing > 0 {
		for c, crowding := range w.kmeans.Crowding(weights, p.Spacing) {
			weights[c] /= math.Sqrt(crowding + 1e-9)
		}
	}
	return heaviestFirst(clusters.Centres, weights, p)
}

// heaviestFirst returns the points that have weight, with weights that sum to 1.
func heaviestFirst(points *feature.Samples, weights []float64, p profile.Profile) signature.Signature {
	var order []int
	var total float64
	for i, weight := range weights {
		if weight > 0 {
			order = append(order, i)
			total += weight
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(weights[b], weights[a]) })
	s := signature.Signature{Profile: p.SignatureName(), Dims: points.Dims}
	s.Points = make([]float32, 0, len(order)*s.Dims)
	for _, i := range order {
		s.Weights = append(s.Weights, float32(weights[i]/total))
		s.Points = points.AppendPoint(s.Points, i)
	}
	return s
}

// power takes square roots, since math.Pow differs between machines.
func power(x, exponent float64) float64 {
	switch exponent {
	case 0.25:
		return math.Sqrt(math.Sqrt(x))
	case 0.5:
		return math.Sqrt(x)
	case 0.75:
		return math.Sqrt(x * math.Sqrt(x))
	}
	return x
}

// roundWeights turns weights that sum to 1, heaviest first, into whole numbers that
// sum to profile.Total, by largest remainder. Points left with none are dropped.
func roundWeights(s signature.Signature) signature.Signature {
	remainders := make([]float32, s.Len())
	order := make([]int, s.Len())
	unshared := profile.Total
	for i, weight := range s.Weights {
		exact := float32(weight * profile.Total)
		whole := int(exact)
		s.Weights[i] = float32(whole)
		remainders[i] = exact - float32(whole)
		order[i] = i
		unshared -= whole
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(remainders[b], remainders[a]) })
	for _, i := range order[:unshared] {
		s.Weights[i]++
	}
	if n := slices.Index(s.Weights, 0); n >= 0 {
		s.Weights, s.Points = s.Weights[:n], s.Points[:n*s.Dims]
	}
	return s
}
