// Package cluster is weighted k-means, seeded by k-means++ (Arthur and
// Vassilvitskii, 2007). The same samples always give the same clusters. For samples
// on the grid, with whole weights, they do so on every machine, since all the
// arithmetic is then exact.
package cluster

import (
	"math"
	"math/rand/v2"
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
	samples, centres *Samples
	candidates       Samples
	tile, nearest    []float32
	labels, counted  []int32
	sums, masses     []float64
	cumulative       []float64
}

// Run clusters samples, of which some have weight, with at most the given number
// of Lloyd's rounds after the seeding. The next call overwrites the result.
func (m *KMeans) Run(samples *Samples, k, rounds int) Clusters {
	if m.centres == nil {
		m.centres = new(Samples)
	}
	m.samples = samples
	m.tile, m.nearest = vec.Resize(m.tile, batch*samples.Stride), vec.Resize(m.nearest, samples.Stride)
	m.labels, m.counted = vec.Resize(m.labels, samples.Stride), vec.Resize(m.counted, samples.N)
	m.seed(min(k, samples.N))
	m.sums, m.masses = vec.Resize(m.sums, m.centres.N*samples.Dims), vec.Resize(m.masses, m.centres.N)
	clear(m.sums)
	clear(m.masses)
	for i := range m.counted {
		m.counted[i] = -1
	}
	for round := 0; m.recentre() && round < rounds; round++ {
		m.assign()
	}
	return Clusters{m.centres, m.masses, m.labels[:samples.N]}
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
	s, chosen := m.samples, 0
	source := rand.NewPCG(1, 2)
	uniform := func() float64 { return float64(source.Uint64()>>11) * 0x1p-53 }
	m.centres.Reset(k, s.Dims)
	m.candidates.Reset(batch, s.Dims)
	m.cumulative = vec.Resize(m.cumulative, s.N)
	m.forgetNearest()
	for chosen < k {
		var total float64
		cumulative := m.cumulative
		weights, nearest := s.Weights[:len(cumulative)], m.nearest[:len(cumulative)]
		for i := range cumulative {
			total += float64(float64(weights[i]) * float64(nearest[i]))
			cumulative[i] = total
		}
		if total == 0 {
			break
		}
		var drawn [batch]int
		var odds [batch]float64
		for c := range drawn {
			target := uniform() * total
			drawn[c] = sort.Search(s.N-1, func(i int) bool { return m.cumulative[i] > target })
			odds[c] = uniform() * float64(m.nearest[drawn[c]])
			copyPoint(&m.candidates, c, s, drawn[c])
		}
		m.matchGrid(&m.candidates)
		vec.Distances(m.tile, &m.candidates, 0, batch, s, vec.L2Squared)
		for c, i := range drawn {
			if chosen < k && odds[c] < float64(m.nearest[i]) {
				copyPoint(m.centres, chosen, s, i)
				vec.KeepNearest(m.nearest, m.labels, m.tile[c*s.Stride:], int32(chosen))
				chosen++
			}
		}
	}
	m.centres.N = chosen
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

func (m *KMeans) assign() {
	m.forgetNearest()
	for first := 0; first < m.centres.N; first += batch {
		rows := min(batch, m.centres.N-first)
		vec.Distances(m.tile, m.centres, first, rows, m.samples, vec.L2Squared)
		for c := range rows {
			vec.KeepNearest(m.nearest, m.labels, m.tile[c*m.samples.Stride:], int32(first+c))
		}
	}
}

// recentre moves each centre to its samples' mean, and reports whether any sample
// has changed cluster. On the grid, sums are exact, so only those samples are read.
func (m *KMeans) recentre() (changed bool) {
	s := m.samples
	if !s.Grid {
		clear(m.sums)
		clear(m.masses)
	}
	for i, was := range m.counted {
		now, weight := m.labels[i], float64(s.Weights[i])
		changed = changed || now != was
		if now != was && was >= 0 && s.Grid {
			m.count(i, was, -weight)
		}
		if now != was || !s.Grid {
			m.count(i, now, weight)
		}
		m.counted[i] = now
	}
	for c, mass := range m.masses {
		for d := 0; d < s.Dims && mass > 0; d++ {
			mean := m.sums[c*s.Dims+d] / mass
			if s.Grid {
				mean = math.Floor(mean + 0.5)
			}
			m.centres.Coords[d*m.centres.Stride+c] = float32(mean)
		}
	}
	m.matchGrid(m.centres)
	return changed
}

func (m *KMeans) count(i int, label int32, weight float64) {
	coords, stride, dims := m.samples.Coords, m.samples.Stride, m.samples.Dims
	m.masses[label] += weight
	sums := m.sums[int(label)*dims:][:dims]
	for d := range sums {
		sums[d] += weight * float64(coords[i])
		i += stride
	}
}
