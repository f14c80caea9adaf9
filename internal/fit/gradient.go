package fit

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/semblance/semblance/internal/feature"
	"github.com/semblance/semblance/internal/vec"
)

// While fitting, σ is 1.
const decay = math.Log2E / 2

func (t *trainer) row(values []float64, d int) []float64 {
	return values[d*len(t.space.mean):][:len(t.space.mean)]
}

func (t *trainer) salience(mean []float64) float64 {
	return min(max(floats.Dot(t.row(t.parameters, t.Dims), mean), -feature.MaxSalience), feature.MaxSalience)
}

// placed is a summary under the current map.
type placed struct {
	points vec.Points
	// turned is the transpose of points, with a last coordinate of 1.
	turned vec.Points
}

func (t *trainer) place(p *placed, s *summary) {
	p.points.Reset(len(s.means), t.Dims)
	p.turned.Reset(t.Dims+1, len(s.means))
	var total float32
	for c, mean := range s.means {
		for d := range t.Dims {
			x := float32(floats.Dot(t.row(t.parameters, d), mean))
			p.points.Row(d)[c], p.turned.Row(c)[d] = x, x
		}
		p.turned.Row(c)[t.Dims] = 1
		p.points.Weights[c] = float32(math.Pow(s.masses[c]*math.Exp(t.salience(mean)), t.Power))
		total += p.points.Weights[c]
	}
	vec.Affine(p.points.Weights, p.points.Weights, 1/total, 0)
}

// pairs is scratch space for one batch.
type pairs struct {
	placed []placed
	field  vec.Field
	// The squared distances and the weighted kernel between the points of two examples.
	distances []float32
	kernel    vec.Points
	// pull is that of one example on another's points, and pulls the sum over the batch.
	pull, pulls []float32
}

// backward adds the gradient of one batch's loss, and returns its slope in the
// logarithm of the softmax's sharpness.
func (t *trainer) backward(gradient []float64, batch []*summary, groups []int, sharpness, weight float64) float64 {
	n := len(batch)
	p := &t.pairs
	p.placed = vec.Resize(p.placed, n)
	products := make([]float64, n*n)
	for a, s := range batch {
		t.place(&p.placed[a], s)
		for b := range a + 1 {
			x, y := &p.placed[a].points, &p.placed[b].points
			products[a*n+b] = float64(vec.Dot(p.field.At(x, y, vec.L2Squared, vec.Decay, decay), y.Weights))
			products[b*n+a] = products[a*n+b]
		}
	}
	slopes, sharpnessSlope := lossSlopes(products, groups, sharpness)
	for b, s := range batch {
		slopes[b*n+b] -= 2 * t.Compactness / products[b*n+b]
		t.pullOn(b, slopes[b*n:][:n])
		t.addGradient(gradient, s, &p.placed[b].points, weight/float64(n))
	}
	return sharpnessSlope
}

// lossSlopes returns the loss's slope in each ⟨X,Y⟩, taking both orders of a pair as one.
func lossSlopes(products []float64, groups []int, sharpness float64) (slopes []float64, sharpnessSlope float64) {
	n := len(groups)
	slopes = make([]float64, n*n)
	// For each example b, as seen from a: SQFD², and the softmax's odds of picking it.
	squared, odds := make([]float64, n), make([]float64, n)
	for a := range n {
		var strangerOdds, mates float64
		for b := range n {
			squared[b] = max(products[a*n+a]+products[b*n+b]-2*products[a*n+b], 0) + 1e-4*products[a*n+a]
			odds[b] = math.Pow(squared[b], -sharpness)
			if groups[b] != groups[a] {
				strangerOdds += odds[b]
			} else if b != a {
				mates++
			}
		}
		if mates == 0 {
			continue
		}
		// push adds the slope in the logarithm of one squared distance.
		push := func(b int, slope float64) {
			sharpnessSlope += slope * math.Log(squared[b])
			slope /= squared[b]
			slopes[a*n+a] += 2 * slope
			slopes[b*n+b] += 2 * slope
			slopes[a*n+b] -= 2 * slope
			slopes[b*n+a] -= 2 * slope
		}
		// Each mate competes with all the strangers, and not with other mates.
		var lossPerOdds float64 // of any stranger
		for b := range n {
			if b != a && groups[b] == groups[a] {
				push(b, sharpness*strangerOdds/(odds[b]+strangerOdds)/mates)
				lossPerOdds += 1 / (odds[b] + strangerOdds) / mates
			}
		}
		for b := range n {
			// Most strangers matter too little to be worth a pass over their points.
			if share := odds[b] * lossPerOdds; groups[b] != groups[a] && share > 0.03/float64(n) {
				push(b, -sharpness*share)
			}
		}
	}
	return slopes, sharpnessSlope
}

// pullOn sets pulls to Σ slope·weight·kernel·(point, 1) over the batch's points, for
// each point of example b.
func (t *trainer) pullOn(b int, slopes []float64) {
	p := &t.pairs
	y := &p.placed[b].points
	p.pull = vec.Resize(p.pull, vec.Padded(t.Dims+1)*y.Stride)
	p.pulls = vec.Resize(p.pulls, (t.Dims+1)*y.Stride)
	clear(p.pulls)
	for a, slope := range slopes {
		if slope == 0 {
			continue
		}
		x := &p.placed[a]
		p.distances = vec.Resize(p.distances, x.points.Stride*y.Stride)
		vec.Distances(p.distances, &x.points, 0, x.points.N, y, vec.L2Squared)
		p.kernel.Reset(y.N, x.points.N)
		for i := range x.points.N {
			vec.Weigh(p.kernel.Row(i), p.distances[i*y.Stride:], x.points.Weights[i], vec.Decay, decay)
		}
		vec.Products(p.pull, &x.turned, &p.kernel)
		vec.AddScaled(p.pulls, p.pull, float32(slope))
	}
}

// addGradient carries the pulls on an example's points back to the map and to the salience.
func (t *trainer) addGradient(gradient []float64, s *summary, y *vec.Points, scale float64) {
	pulls := t.pairs.pulls
	field := pulls[t.Dims*y.Stride:]
	average := vec.Dot(field, y.Weights)
	for c, mean := range s.means {
		w := scale * float64(y.Weights[c])
		for d := range t.Dims {
			floats.AddScaled(t.row(gradient, d), w*float64(pulls[d*y.Stride+c]-field[c]*y.Row(d)[c]), mean)
		}
		floats.AddScaled(t.row(gradient, t.Dims), w*t.Power*float64(field[c]-average), mean)
	}
}
