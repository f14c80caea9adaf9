// Package regions finds which parts of two pictures answer to each other.
//
// The EMD moves weight from the points of one signature to those of the other. Moves that start
// and end alike are gathered into a few pairs, and each cell of each picture joins the pair
// whose end it is most like.
package regions

import (
	"cmp"
	"image"
	"math"
	"slices"

	"github.com/semblance/semblance/core/emd"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/cluster"
	"github.com/semblance/semblance/internal/feature"
	"github.com/semblance/semblance/internal/recipe"
)

const (
	mostPairs = 6
	rounds    = 10
)

// Pair is a part of each picture.
type Pair struct {
	A, B Area
	// Distance is the mean length of the moves between them, in the units of the EMD.
	Distance float64
}

// Pairs returns up to six pairs, the most alike first. The pictures are upright sRGB.
func Pairs(p profile.Profile, a, b *image.NRGBA) ([]Pair, error) {
	sampler, ok := recipe.Of(p).(recipe.Sampler)
	if !ok {
		return nil, signature.Invalid("profile", "%q does not describe the parts of a picture", p.Name)
	}
	if a.Rect.Empty() || b.Rect.Empty() {
		return nil, signature.Invalid("picture", "has no pixels")
	}
	first := sample(sampler, p, a)
	second := sample(sampler, p, b)
	plan, err := emd.Transport(first.signature, second.signature, p.EMDGround)
	if err != nil {
		return nil, err
	}
	groups := gather(plan, first.signature, second.signature)
	for {
		pairs := lay(groups, first, second)
		// Groups that start or end alike compete for cells. One that wins none leaves its cells to the rest.
		empty := slices.IndexFunc(pairs, func(pair Pair) bool { return pair.A.Share == 0 || pair.B.Share == 0 })
		if empty < 0 {
			slices.SortStableFunc(pairs, func(a, b Pair) int { return cmp.Compare(a.Distance, b.Distance) })
			return pairs, nil
		}
		groups = slices.Delete(groups, empty, empty+1)
	}
}

// lay shares the cells of both pictures out among groups.
func lay(groups []group, first, second sampled) (pairs []Pair) {
	var starts, ends [][]float32
	for _, g := range groups {
		starts = append(starts, g.start)
		ends = append(ends, g.end)
	}
	firstLabels := first.label(starts)
	secondLabels := second.label(ends)
	for i, g := range groups {
		pairs = append(pairs, Pair{firstLabels.area(i), secondLabels.area(i), g.distance})
	}
	return pairs
}

// sampled is a picture's signature, with the cells that it sums up.
type sampled struct {
	signature signature.Signature
	cells     *feature.Samples
	grid      feature.Grid
	bounds    image.Rectangle
}

func sample(sampler recipe.Sampler, p profile.Profile, img *image.NRGBA) sampled {
	var w recipe.Workspace
	img = w.Pictures.Shrink(img, p.LongestSide())
	cells := sampler.Cells(&w, img)
	s := w.Signature(cells, p) // which leaves the cells on the scale of the signature
	return sampled{s, cells, w.Pictures.Grid, img.Rect}
}

// label gives each cell the number of the centre that it is nearest to.
func (s sampled) label(centres [][]float32) labels {
	numbers := make([]int, s.grid.Columns*s.grid.Rows)
	for cell := range numbers {
		least := math.Inf(1)
		for number, centre := range centres {
			var squared float64
			for d, x := range centre {
				gap := float64(x - s.cells.Row(d)[cell])
				squared += gap * gap
			}
			if squared < least {
				least = squared
				numbers[cell] = number
			}
		}
	}
	return labels{s.grid, s.bounds, numbers}.smoothed().smoothed()
}

// group is some moves that start and end alike.
type group struct {
	start, end []float32
	distance   float64
}

func gather(plan emd.Plan, a, b signature.Signature) []group {
	var moves cluster.Samples
	moves.Reset(len(plan.Flow), a.Dims+b.Dims)
	for i, m := range plan.Flow {
		moves.SetPoint(i, slices.Concat(a.Point(m.From), b.Point(m.To)))
		moves.Weights[i] = float32(math.Round(m.Weight))
	}
	var kmeans cluster.KMeans
	clusters := kmeans.Run(&moves, mostPairs, rounds)

	work := make([]float64, len(clusters.Masses))
	for i, m := range plan.Flow {
		// Where weight moves, the dual values sum to the ground distance.
		work[clusters.Labels[i]] += m.Weight * max(0, plan.From[m.From]+plan.To[m.To])
	}
	var groups []group
	for i, mass := range clusters.Masses {
		if mass > 0 {
			centre := clusters.Centres.AppendPoint(nil, i)
			groups = append(groups, group{centre[:a.Dims], centre[a.Dims:], work[i] / mass})
		}
	}
	return groups
}
