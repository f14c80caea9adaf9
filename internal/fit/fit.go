// Package fit learns a [feature.Map] from labelled media, by gradient descent on
// the SQFD between their signatures.
//
// Each step draws a batch from one set, and asks that every example be nearer to its
// group mates than to the rest (a softmax over the logarithm of SQFD²). Clusters are
// held fixed within a step: a point is then the map of its cluster's raw mean, and
// the gradient is exact.
package fit

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/semblance/semblance/internal/cluster"
	"github.com/semblance/semblance/internal/feature"
)

// Example is one object in several variants, such as crops, of which a step sees one.
type Example []*feature.Samples

// Set is groups of examples that belong together.
type Set struct {
	Groups [][]Example
	// Weight is the set's share of the gradient.
	Weight float64
}

// Options says what to fit.
type Options struct {
	Dims, K int
	// Power is applied to each cluster's share to give its weight.
	Power        float64
	Steps, Batch int
	Rate, Decay  float64
	// Compactness is the cost of spreading one signature's points, in kernel widths.
	// A wider kernel gives the index tighter bounds.
	Compactness float64
	// Spacing is as in a profile, in kernel widths.
	Spacing float64
	// Kept lists raw measures that become the first results, each only scaled, and by at least
	// keptScale. They keep a signature drawable, and sensible on media unlike the sets.
	Kept []int
	Seed uint64
}

type trainer struct {
	Options
	random *rand.Rand
	space  space
	// parameters is Dims rows for the map, then one for salience, over whitened measures.
	parameters []float64
	summaries  map[*feature.Samples]*summary
	mapped     feature.Samples
	kmeans     cluster.KMeans
	pairs      pairs
}

// Fit returns a map for the sets. It is the same for the same arguments on one machine.
func Fit(sets []Set, o Options) *feature.Map {
	t := newTrainer(sets, o)
	mapping := newAdam(t.parameters)
	// Each set has its own sharpness of the softmax, which is fitted as a logarithm.
	logSharpness := newAdam(slices.Repeat([]float64{math.Log(4)}, len(sets)))
	for step := range o.Steps {
		t.restoreKeptRows()
		current := t.space.toMap(t.parameters)
		for i, set := range sets {
			batch, groups := t.draw(set, current)
			sharpness := math.Exp(logSharpness.values[i])
			logSharpness.gradient[i] = t.backward(mapping.gradient, batch, groups, sharpness, set.Weight)
		}
		for i, parameter := range t.parameters {
			mapping.gradient[i] += o.Decay * parameter
		}
		// The rate falls to 0 along a cosine.
		mapping.step(o.Rate * (1 + math.Cos(math.Pi*float64(step)/float64(o.Steps))) / 2)
		logSharpness.step(0.02)
	}
	t.restoreKeptRows()
	m := t.space.toMap(t.parameters)
	toGrid(m, sampleRows(sets), len(o.Kept))
	return m
}

// newTrainer starts from a random map, with no salience.
func newTrainer(sets []Set, o Options) *trainer {
	t := &trainer{
		Options:   o,
		random:    rand.New(rand.NewPCG(o.Seed, 0)),
		space:     newSpace(sets),
		summaries: map[*feature.Samples]*summary{},
	}
	measures := len(t.space.mean)
	t.parameters = make([]float64, (o.Dims+1)*measures)
	for i := range o.Dims * measures {
		t.parameters[i] = t.random.NormFloat64() / math.Sqrt(float64(o.Dims*measures))
	}
	return t
}

// keptScale is in kernel widths for each deviation of the measure.
const keptScale = 0.14

// restoreKeptRows makes each row for a kept measure only a scale again, after a step.
func (t *trainer) restoreKeptRows() {
	for d, measure := range t.Kept {
		row := t.row(t.parameters, d)
		scale := max(row[measure], keptScale)
		clear(row)
		row[measure] = scale
	}
}

// draw returns a batch of whole groups, or of as much of each as fits.
func (t *trainer) draw(set Set, current *feature.Map) (batch []*summary, groups []int) {
	perGroup := max(4, t.Batch/len(set.Groups))
	for _, g := range t.random.Perm(len(set.Groups)) {
		members := t.random.Perm(len(set.Groups[g]))
		for _, i := range members[:min(perGroup, len(members))] {
			variants := set.Groups[g][i]
			variant := variants[t.random.IntN(len(variants))]
			batch = append(batch, t.summarize(variant, current))
			groups = append(groups, g)
		}
		if len(batch) >= t.Batch {
			break
		}
	}
	return batch, groups
}

// summary is one example's clusters, as means of whitened measures.
type summary struct {
	means [][]float64
	// masses are without the salience of the means, so that they outlast a step.
	masses []float64
}

// summarize clusters an example afresh now and then: the map moves slowly.
func (t *trainer) summarize(raw *feature.Samples, current *feature.Map) *summary {
	if s := t.summaries[raw]; s != nil && t.random.IntN(8) > 0 {
		return s
	}
	mapped := current.Apply(&t.mapped, raw)
	clusters := t.kmeans.Run(mapped, t.K, 4)
	sums := make([]float64, raw.Dims*t.K)
	for d := range raw.Dims {
		for i, x := range raw.Row(d)[:raw.N] {
			sums[int(clusters.Labels[i])*raw.Dims+d] += float64(mapped.Weights[i] * x)
		}
	}
	s := new(summary)
	spaced := t.spacedMasses(clusters.Masses)
	for c, mass := range clusters.Masses {
		if mass > 0 {
			mean := t.space.whiten(sums[c*raw.Dims:][:raw.Dims], mass)
			s.means = append(s.means, mean)
			s.masses = append(s.masses, spaced[c]/math.Exp(t.salience(mean)))
		}
	}
	t.summaries[raw] = s
	return s
}

// spacedMasses lowers the masses of the last clusters so that their weights come out as a
// profile's spacing would make them.
func (t *trainer) spacedMasses(masses []float64) []float64 {
	if t.Spacing <= 0 {
		return masses
	}
	weights := make([]float64, len(masses))
	for c, mass := range masses {
		weights[c] = math.Pow(mass, t.Power)
	}
	spaced := make([]float64, len(masses))
	for c, crowding := range t.kmeans.Crowding(weights, t.Spacing) {
		spaced[c] = masses[c] / math.Pow(crowding, 0.5/t.Power)
	}
	return spaced
}

// adam is the optimizer of Kingma and Ba (2015).
type adam struct {
	values, gradient, mean, square []float64
	steps                          float64
}

func newAdam(values []float64) *adam {
	n := len(values)
	return &adam{values: values, gradient: make([]float64, n), mean: make([]float64, n), square: make([]float64, n)}
}

func (a *adam) step(rate float64) {
	a.steps++
	rate *= math.Sqrt(1-math.Pow(0.99, a.steps)) / (1 - math.Pow(0.9, a.steps))
	for i, g := range a.gradient {
		a.mean[i] = 0.9*a.mean[i] + 0.1*g
		a.square[i] = 0.99*a.square[i] + 0.01*g*g
		a.values[i] -= rate * a.mean[i] / (math.Sqrt(a.square[i]) + 1e-9)
	}
	clear(a.gradient)
}
