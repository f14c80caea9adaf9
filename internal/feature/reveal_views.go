package feature

import (
	"image"
	"math"
	"slices"

	"github.com/semblance/semblance/internal/vec"
)

// Each cell of each view is a blurred reading of one picture, but for its view's own level
// and contrast. The views overlap, so together they fix more detail than any one holds.

const (
	revealSide = 48 // pixels
	// cellSpread is the deviation of a cell's footprint, as a share of the width that its view reads.
	cellSpread = 0.114
	// fixedEdits is how many of the first edits are crops that do not depend on a picture's shape.
	fixedEdits = 62
	// The dimensions of a view's sample.
	viewLight, viewAcross, viewDown = 2, 6, 7
)

// RevealedView is the points of one [View], before any dimension weights.
type RevealedView struct {
	Points [][]float32
	Part   bool
}

// reading is some measures of a view: a footprint on the picture, and a value, for each.
type reading struct {
	footprints [][]float32
	values     []float32
	// level says that the values were taken from their own mean.
	level bool
}

// read returns dimension d of a view of an upright cut. For the two dimensions that say
// which way edges face, the footprints are slopes.
func (v RevealedView) read(at cut, d int) (r reading) {
	r.level = d < viewAcross
	profileAlong := func(axis int, point []float32) (weights [revealSide]float32) {
		size := inner * float64(at.across[axis]+at.down[axis])
		centre := float64(at.centre[axis]) + size*float64(point[axis]-128)/340
		for i := range weights {
			x := ((float64(i)+0.5)/revealSide - centre) / (cellSpread * size)
			if weights[i] = float32(math.Exp(-x*x/2) / (math.Sqrt(2*math.Pi) * cellSpread * size * revealSide)); d == viewAcross+axis {
				weights[i] *= float32(x)
			}
		}
		return weights
	}
	for _, point := range v.Points {
		across, footprint := profileAlong(0, point), make([]float32, revealSide*revealSide)
		for y, weight := range profileAlong(1, point) {
			vec.AddScaled(footprint[y*revealSide:][:revealSide], across[:], weight)
		}
		r.footprints, r.values = append(r.footprints, footprint), append(r.values, point[d]-128)
	}
	return r
}

func (r reading) and(other reading) reading {
	return reading{slices.Concat(r.footprints, other.footprints), slices.Concat(r.values, other.values), r.level}
}

func dot(a, b []float32) (sum float32) {
	for i, x := range a {
		sum += x * b[i]
	}
	return sum
}

func length(v []float32) float32 { return float32(math.Sqrt(float64(dot(v, v)))) + 1e-6 }

// predicted is the values that a picture would give, but for their scale.
func (r reading) predicted(picture []float32) []float32 {
	values, mean := make([]float32, len(r.values)), float32(0)
	for i, footprint := range r.footprints {
		values[i] = vec.Dot(footprint, picture)
		mean += values[i] / float32(len(values))
	}
	if r.level {
		vec.Affine(values, values, 1, -mean)
	}
	return values
}

func (r reading) agreement(picture []float32) float32 {
	predicted := r.predicted(picture)
	return dot(predicted, r.values) / (length(predicted) * length(r.values))
}

// correct moves a picture some way towards the reading, as Kaczmarz's method does. With a
// scale of 0 the values take on that of the picture as it is.
func (r reading) correct(picture []float32, scale, rate float32) {
	predicted := r.predicted(picture)
	if scale == 0 {
		scale = length(predicted) / length(r.values)
	}
	for i, footprint := range r.footprints {
		vec.AddScaled(picture, footprint, rate*(scale*r.values[i]-predicted[i])/vec.Dot(footprint, footprint))
	}
}

// alignCrops finds the view of each fixed crop, or nil. Views keep their order, but those that
// are not telling are left out, so it chooses the gaps that agree best with the light so far.
func alignCrops(views []RevealedView, light []float32) (chosen []*RevealedView) {
	type choice struct {
		score float32
		views []*RevealedView
	}
	// best[g] is the best choice so far that has left g gaps.
	best := []choice{{}}
	mostGaps := max(0, len(edits(4.0/3))-len(views))
	for i, at := range edits(1)[:fixedEdits] {
		next := make([]choice, min(len(best), mostGaps)+1)
		for gaps := range next {
			next[gaps].score = -math.MaxFloat32
			if gaps > 0 {
				next[gaps] = choice{best[gaps-1].score, append(slices.Clip(best[gaps-1].views), nil)}
			}
			if gaps < len(best) && i-gaps < len(views) {
				view := &views[i-gaps]
				if score := best[gaps].score + view.read(at, viewLight).agreement(light); score > next[gaps].score {
					next[gaps] = choice{score, append(slices.Clip(best[gaps].views), view)}
				}
			}
		}
		best = next
	}
	top := best[0]
	for _, c := range best {
		if c.score > top.score {
			top = c
		}
	}
	return top.views
}

// RevealViews rebuilds a picture, as a square, from what [Pictures.Views] gave, in that order.
func RevealViews(views []RevealedView) *image.NRGBA {
	// After the whole come its mirror image and three turns; then, if a plain background was
	// cut away, the uncut picture, which is what the crops are of; then one in grey.
	whole, crops := views[0], views[min(6, len(views)):]
	if len(crops) > 0 && !views[5].Part {
		whole, crops = views[5], crops[1:]
	}
	var planes [3][]float32
	scales := [3]float32{1.0 / 100, 1.0 / 110, 1.0 / 110}
	for k := range planes {
		planes[k] = make([]float32, revealSide*revealSide)
		for r, round := whole.read(wholeCut, viewLight+k), 0; round < 10; round++ {
			r.correct(planes[k], scales[k], 0.3)
		}
	}
	aligned, cuts := alignCrops(crops, planes[0]), edits(1)
	for k, picture := range planes {
		var readings, slopes []reading
		for i, view := range aligned {
			if view == nil {
				continue
			}
			if readings = append(readings, view.read(cuts[i], viewLight+k)); k == 0 {
				slopes = append(slopes, view.read(cuts[i], viewAcross).and(view.read(cuts[i], viewDown)))
			}
		}
		anchor := whole.read(wholeCut, viewLight+k)
		for range 40 {
			for _, r := range slopes {
				r.correct(picture, 0, 0.004)
			}
			for _, r := range readings {
				r.correct(picture, 0, 0.1)
			}
			anchor.correct(picture, scales[k], 0.3)
		}
	}
	img := image.NewNRGBA(image.Rect(0, 0, revealSide, revealSide))
	for i, light := range planes[0] {
		img.SetNRGBA(i%revealSide, i/revealSide, fromOpponents(0.5+0.7*float64(light), 0.6*float64(planes[1][i]), 0.6*float64(planes[2][i])))
	}
	return img
}
