// Package extract turns media into signatures: it samples features, scales and
// clusters them, and rounds the result as a profile says.
package extract

import (
	"cmp"
	"image"
	"math"
	"slices"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/cluster"
	"github.com/semblance/semblance/internal/feature"
	"github.com/semblance/semblance/internal/vec"
)

// Extractor makes signatures, reusing its memory. Its zero value is ready. It is not
// safe for concurrent use: give each goroutine its own.
type Extractor struct {
	feature.Pictures
	mapped feature.Samples
	kmeans cluster.KMeans
}

// LongestSide is the size to which a larger picture is shrunk before anything else.
// A host that does so itself, with [feature.Pictures.Shrink], gets the same signature.
const LongestSide = 768

// mediaRounds of Lloyd's algorithm are enough: more do not rank better.
const mediaRounds = 4

// Picture returns the item for an upright sRGB picture, with no ID.
func (e *Extractor) Picture(img *image.NRGBA, p profile.Profile) (signature.Item, error) {
	if img.Rect.Empty() {
		return signature.Item{}, signature.Invalid("picture", "has no pixels")
	}
	img = e.Shrink(img, LongestSide)
	switch p.Features {
	case profile.Image1:
		return signature.NewItem("", e.Samples(feature.Image1.Apply(&e.mapped, e.Appearance(img)), p))
	case profile.ImagePrivate1:
		return signature.NewItem("", e.Samples(feature.ImagePrivate1.Apply(&e.mapped, e.Appearance(img)), p))
	case profile.ImageCopy1:
		return e.views(img, p)
	case profile.ImageClassic1:
		return signature.NewItem("", e.Samples(e.Classic(img), p))
	}
	return signature.Item{}, wrongMedia(p, "pictures")
}

func wrongMedia(p profile.Profile, media string) error {
	return signature.Invalid("profile", "%q is not for %s", p.Name, media)
}

// Samples returns the signature of features from 0 to 255 with whole weights. It
// overwrites them.
func (e *Extractor) Samples(samples *feature.Samples, p profile.Profile) signature.Signature {
	toGrid(samples, p)
	return roundWeights(e.cluster(samples, p, mediaRounds))
}

func toGrid(samples *feature.Samples, p profile.Profile) {
	for d, w := range p.Weights {
		vec.Affine(samples.Row(d), samples.Row(d), float32(w), 0)
	}
	vec.Round(samples.Coords, samples.Coords, 0, 255)
	samples.MarkGrid()
}

// cluster returns the clusters, heaviest first, with weights that sum to 1.
func (e *Extractor) cluster(samples *feature.Samples, p profile.Profile, rounds int) signature.Signature {
	clusters := e.kmeans.Run(samples, p.K, rounds)
	weights := make([]float64, len(clusters.Masses))
	for c, mass := range clusters.Masses {
		weights[c] = power(mass, p.Power)
	}
	if p.Spacing > 0 {
		for c, crowding := range e.kmeans.Crowding(weights, p.Spacing) {
			weights[c] /= math.Sqrt(crowding + 1e-9)
		}
	}
	return weighted(clusters.Centres, weights, p)
}

// weighted returns the points that have weight, heaviest first, with weights that sum to 1.
func weighted(points *feature.Samples, weights []float64, p profile.Profile) signature.Signature {
	var order []int
	var total float64
	for c, weight := range weights {
		if weight > 0 {
			order, total = append(order, c), total+weight
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(weights[b], weights[a]) })
	s := signature.Signature{Profile: p.SignatureName(), Dims: points.Dims, Points: make([]float32, 0, len(order)*points.Dims)}
	for _, c := range order {
		s.Weights = append(s.Weights, float32(weights[c]/total))
		for d := range s.Dims {
			s.Points = append(s.Points, points.Row(d)[c])
		}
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
	remainders, order, left := make([]float32, s.Len()), make([]int, s.Len()), profile.Total
	for i, w := range s.Weights {
		exact := float32(w * profile.Total)
		whole := int(exact)
		s.Weights[i], remainders[i], order[i], left = float32(whole), exact-float32(whole), i, left-whole
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(remainders[b], remainders[a]) })
	for _, i := range order[:left] {
		s.Weights[i]++
	}
	if n := slices.Index(s.Weights, 0); n >= 0 {
		s.Weights, s.Points = s.Weights[:n], s.Points[:n*s.Dims]
	}
	return s
}

// views returns a window for each view. Its cells are the points, with no clustering.
func (e *Extractor) views(img *image.NRGBA, p profile.Profile) (it signature.Item, err error) {
	it.Profile = p.SignatureName()
	e.Views(img, func(view feature.View) {
		toGrid(view.Samples, p)
		weights := make([]float64, view.N)
		for i := range weights {
			weights[i] = power(float64(view.Weights[i]), p.Power)
		}
		packed, packErr := signature.Pack(roundWeights(weighted(view.Samples, weights, p)))
		it.Windows, err = append(it.Windows, signature.Window{Signature: packed, Part: view.Part}), cmp.Or(err, packErr)
	})
	return it, err
}
