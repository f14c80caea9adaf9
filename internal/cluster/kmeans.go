// Package cluster is weighted k-means, seeded by k-means++ (Arthur and
// Vassilvitskii, 2007). The same samples always give the same clusters. For samples
// on the grid, with whole weights, they do so on every machine, since all the
// arithmetic is then exact.
package cluster

import (
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"github.com/semblance/semblance/internal/vec"
)

// Samples is a weighted set of vectors, stored by dimension.
type Samples = vec.Points

// Clusters is the result of k-means. A cluster may be empty, and there are fewer
// than k when the samples hold fewer distinct vectors.
type Clusters struct {
	// Centres are the means, rounded to whole numbers if the samples are on the grid.
	Centres *Samples
	// Masses holds the total weight of each cluster's samples.
	Masses []float64
	// Labels holds each sample's cluster.
	Labels []int32
}

// batch is how many centres meet the samples at a time.
const batch = 8

// KMeans is reusable scratch space. Its zero value is ready.
type KMeans struct {
	samples             *Samples
	centres, candidates Samples
	// distances has a row for each centre of a batch, from it to every sample.
	distances []float32

	// For each sample: its nearest centre, the squared distance to that, and the centre
	// in whose sums it is counted, or -1.
	labels  []int32
	nearest []float32
	counted []int32
	// cumulativeOdds is the running total, over the samples, of the odds of being drawn as a centre.
	cumulativeOdds []float64

	// For each centre: its samples' total weight, and a sum of weight × coordinate for each dimension.
	masses, sums []float64
}

// Run clusters samples, of which some have weight, with at most the given number
// of Lloyd's rounds after the seeding. The next call overwrites the result.
func (m *KMeans) Run(samples *Samples, k, rounds int) Clusters {
	m.samples = samples
	m.distances = vec.Resize(m.distances, batch*samples.Stride)
	m.nearest = vec.Resize(m.nearest, samples.Stride)
	m.labels = vec.Resize(m.labels, samples.Stride)
	m.seed(min(k, samples.N))

	m.sums = vec.Resize(m.sums, m.centres.N*samples.Dims)
	m.masses = vec.Resize(m.masses, m.centres.N)
	m.counted = vec.Resize(m.counted, samples.N)
	m.forgetCounts()
	changed := m.recentre()
	for round := 0; changed && round < rounds; round++ {
		m.assign()
		changed = m.recentre()
	}
	return Clusters{&m.centres, m.masses, m.labels[:samples.N]}
}

func (m *KMeans) forgetCounts() {
	clear(m.sums)
	clear(m.masses)
	for i := range m.counted {
		m.counted[i] = -1
	}
}

func (m *KMeans) forgetNearest() {
	nearest := m.nearest
	for i := range nearest {
		nearest[i] = math.MaxFloat32
	}
}

// seed draws each centre in proportion to weight × squared distance from the
// centres before it. It draws a batch at a time from distances that are out of date,
// and rejects each draw as often as its distance has fallen, which gives the same odds.
func (m *KMeans) seed(k int) {
	s := m.samples
	source := rand.NewPCG(1, 2)
	uniform := func() float64 { return float64(source.Uint64()>>11) * 0x1p-53 }
	m.centres.Reset(k, s.Dims)
	m.candidates.Reset(batch, s.Dims)
	m.forgetNearest()
	chosen := 0
	for chosen < k {
		total := m.sumOdds()
		if total == 0 {
			break // every sample is at a centre
		}
		var drawn [batch]int
		var leastDistance [batch]float64 // at which each draw still stands
		for c := range drawn {
			target := uniform() * total
			drawn[c] = sort.Search(s.N-1, func(i int) bool { return m.cumulativeOdds[i] > target })
			leastDistance[c] = uniform() * float64(m.nearest[drawn[c]])
			copyPoint(&m.candidates, c, s, drawn[c])
		}
		m.matchGrid(&m.candidates)
		vec.Distances(m.distances, &m.candidates, 0, batch, s, vec.L2Squared)
		for c, i := range drawn {
			if chosen < k && float64(m.nearest[i]) > leastDistance[c] {
				copyPoint(&m.centres, chosen, s, i)
				vec.KeepNearest(m.nearest, m.labels, m.distances[c*s.Stride:], int32(chosen))
				chosen++
			}
		}
	}
	m.centres.N = chosen
}

func (m *KMeans) sumOdds() (total float64) {
	m.cumulativeOdds = vec.Resize(m.cumulativeOdds, m.samples.N)
	cumulative := m.cumulativeOdds
	weights, nearest := m.samples.Weights[:len(cumulative)], m.nearest[:len(cumulative)]
	for i := range cumulative {
		total += float64(float64(weights[i]) * float64(nearest[i]))
		cumulative[i] = total
	}
	return total
}

func copyPoint(dst *Samples, to int, src *Samples, from int) {
	for d := range src.Dims {
		dst.Coords[d*dst.Stride+to] = src.Coords[d*src.Stride+from]
	}
}

func (m *KMeans) matchGrid(p *Samples) {
	if m.samples.Grid {
		p.MarkGrid()
	}
}

// assign labels each sample with its nearest centre.
func (m *KMeans) assign() {
	m.forgetNearest()
	for first := 0; first < m.centres.N; first += batch {
		rows := min(batch, m.centres.N-first)
		vec.Distances(m.distances, &m.centres, first, rows, m.samples, vec.L2Squared)
		for c := range rows {
			vec.KeepNearest(m.nearest, m.labels, m.distances[c*m.samples.Stride:], int32(first+c))
		}
	}
}

// recentre moves each centre to its samples' mean, and reports whether any sample has changed cluster.
func (m *KMeans) recentre() (changed bool) {
	s := m.samples
	changed = !slices.Equal(m.counted, m.labels[:s.N])
	if !s.Grid {
		m.forgetCounts() // only on the grid are sums exact, so that a sample can be taken out again
	}
	for i, was := range m.counted {
		now := m.labels[i]
		if now == was {
			continue
		}
		weight := float64(s.Weights[i])
		if was >= 0 {
			m.count(i, was, -weight)
		}
		m.count(i, now, weight)
		m.counted[i] = now
	}
	for c, mass := range m.masses {
		if mass <= 0 {
			continue
		}
		for d, sum := range m.sums[c*s.Dims:][:s.Dims] {
			mean := sum / mass
			if s.Grid {
				mean = math.Floor(mean + 0.5)
			}
			m.centres.Coords[d*m.centres.Stride+c] = float32(mean)
		}
	}
	m.matchGrid(&m.centres)
	return changed
}

// count adds sample i, with a weight, to the sums of a centre.
func (m *KMeans) count(i int, label int32, weight float64) {
	coords, stride, dims := m.samples.Coords, m.samples.Stride, m.samples.Dims
	m.masses[label] += weight
	sums := m.sums[int(label)*dims:][:dims]
	for d := range sums {
		sums[d] += weight * float64(coords[i])
		i += stride
	}
}
