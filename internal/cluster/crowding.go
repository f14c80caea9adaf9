package cluster

import "github.com/semblance/semblance/internal/vec"

// Crowding returns, for each centre, the sum of the weights of all the centres, each
// faded by its distance as a Gaussian of width sigma would fade it. (1+x/8)⁻⁸ stands in for
// exp(−x), so that on the grid the result is the same on every machine.
func (m *KMeans) Crowding(weights []float64, sigma float64) []float64 {
	c := &m.centres
	m.distances = vec.Resize(m.distances, c.Stride*c.Stride)
	vec.Distances(m.distances, c, 0, c.N, c, vec.L2Squared)
	rate := 1 / (16 * sigma * sigma)
	crowding := make([]float64, c.N)
	for i := range crowding {
		for j, squared := range m.distances[i*c.Stride:][:c.N] {
			base := 1 + float64(float64(squared)*rate)
			second := base * base
			fourth := second * second
			crowding[i] += weights[j] / (fourth * fourth)
		}
	}
	return crowding
}
