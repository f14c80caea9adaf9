package copy1

import (
	"cmp"
	"image"
	"math"
	"slices"

	"github.com/semblance/semblance/internal/raster"
	"github.com/semblance/semblance/internal/vec"
)

const (
	revealSide = 48 // pixels
	// cellSpread is the deviation of a cell's footprint, as a share of the width that its view reads.
	cellSpread = 0.114
	// fixedEdits is how many of the first edits are crops that do not depend on a picture's shape.
	fixedEdits = 62
	// The dimensions of a view's sample. The two colours follow the light.
	dimLight, dimEdgeAcross, dimEdgeDown = 2, 6, 7
)

// StoredView is the points of one [View], before any dimension weights.
type StoredView struct {
	Points [][]float32
	Part   bool
}

// RevealViews rebuilds a picture, as a square, from what [Views] gave, in that order.
//
// Each cell of each view is a blurred reading of one picture, but for its view's own level
// and contrast. The views overlap, so together they fix more detail than any one holds.
func RevealViews(views []StoredView) *image.NRGBA {
	// After the whole come its mirror image and three turns; then, if a plain background was
	// cut away, the uncut picture, which is what the crops are of; then one in grey.
	whole := views[0]
	crops := views[min(6, len(views)):]
	if len(crops) > 0 && !views[5].Part {
		whole = views[5]
		crops = crops[1:]
	}
	var channels [3][]float32 // light, red and yellow
	var aligned []*StoredView
	for c, scale := range [3]float32{1.0 / 100, 1.0 / 110, 1.0 / 110} {
		dim := dimLight + c
		channel := make([]float32, revealSide*revealSide)
		anchor := whole.read(wholeCut, dim)
		for range 10 {
			anchor.correct(channel, scale, 0.3)
		}
		if dim == dimLight {
			aligned = alignCrops(crops, channel)
		}
		levels, slopes := readCrops(aligned, dim)
		for range 40 {
			for _, r := range slopes {
				r.correct(channel, 0, 0.004)
			}
			for _, r := range levels {
				r.correct(channel, 0, 0.1)
			}
			anchor.correct(channel, scale, 0.3)
		}
		channels[c] = channel
	}
	img := image.NewNRGBA(image.Rect(0, 0, revealSide, revealSide))
	for i := range revealSide * revealSide {
		light, red, yellow := float64(channels[0][i]), float64(channels[1][i]), float64(channels[2][i])
		img.SetNRGBA(i%revealSide, i/revealSide, raster.FromOpponents(0.5+0.7*light, 0.6*red, 0.6*yellow))
	}
	return img
}

// readCrops returns what the aligned views say of one channel. Only the light has slopes.
func readCrops(aligned []*StoredView, dim int) (levels, slopes []reading) {
	cuts := edits(1)
	for i, view := range aligned {
		if view == nil {
			continue
		}
		levels = append(levels, view.read(cuts[i], dim))
		if dim == dimLight {
			slopes = append(slopes, view.read(cuts[i], dimEdgeAcross).and(view.read(cuts[i], dimEdgeDown)))
		}
	}
	return levels, slopes
}

// alignment is a view, or nil, for each of the first fixed crops.
type alignment struct {
	views []*StoredView
	score float32
}

func (a alignment) then(view *StoredView, score float32) alignment {
	return alignment{append(slices.Clip(a.views), view), a.score + score}
}

// alignCrops finds the view of each fixed crop, or nil. Views keep their order, but those that
// are not distinctive are left out, so it chooses the gaps that agree best with the light so far.
func alignCrops(views []StoredView, light []float32) []*StoredView {
	// best[g] is the best alignment so far that has left g gaps.
	best := []alignment{{}}
	mostGaps := max(0, len(edits(4.0/3))-len(views))
	for i, at := range edits(1)[:fixedEdits] {
		next := make([]alignment, min(len(best), mostGaps)+1)
		for gaps := range next {
			next[gaps].score = -math.MaxFloat32
			if gaps > 0 {
				next[gaps] = best[gaps-1].then(nil, 0)
			}
			if gaps >= len(best) || i-gaps >= len(views) {
				continue
			}
			view := &views[i-gaps]
			withView := best[gaps].then(view, view.read(at, dimLight).agreement(light))
			if withView.score > next[gaps].score {
				next[gaps] = withView
			}
		}
		best = next
	}
	return slices.MaxFunc(best, func(a, b alignment) int { return cmp.Compare(a.score, b.score) }).views
}

// reading is some measures of a view: a footprint on the picture, and a value, for each.
type reading struct {
	footprints [][]float32
	values     []float32
	// centred says that the values were taken from their own mean.
	centred bool
}

// read returns one dimension of a view of an upright cut. For the two dimensions that say
// which way edges face, the footprints are slopes.
func (v StoredView) read(at cut, dim int) reading {
	r := reading{centred: dim < dimEdgeAcross}
	for _, point := range v.Points {
		across := footprintAlong(0, at, point, dim == dimEdgeAcross)
		down := footprintAlong(1, at, point, dim == dimEdgeDown)
		footprint := make([]float32, revealSide*revealSide)
		for y, weight := range down {
			vec.AddScaled(footprint[y*revealSide:][:revealSide], across[:], weight)
		}
		r.footprints = append(r.footprints, footprint)
		r.values = append(r.values, point[dim]-128)
	}
	return r
}

// footprintAlong returns a Gaussian, or its slope, around a point's place on one axis.
func footprintAlong(axis int, at cut, point []float32, slope bool) (weights [revealSide]float32) {
	size := innerShare * float64(at.across[axis]+at.down[axis])
	centre := float64(at.centre[axis]) + size*float64(point[axis]-128)/placeSteps
	area := math.Sqrt(2*math.Pi) * cellSpread * size * revealSide
	for i := range weights {
		x := ((float64(i)+0.5)/revealSide - centre) / (cellSpread * size)
		weights[i] = float32(math.Exp(-x*x/2) / area)
		if slope {
			weights[i] *= float32(x)
		}
	}
	return weights
}

func (r reading) and(other reading) reading {
	return reading{slices.Concat(r.footprints, other.footprints), slices.Concat(r.values, other.values), r.centred}
}

// predicted is the values that a picture would give, but for their scale.
func (r reading) predicted(picture []float32) []float32 {
	values := make([]float32, len(r.values))
	var mean float32
	for i, footprint := range r.footprints {
		values[i] = vec.Dot(footprint, picture)
		mean += values[i] / float32(len(values))
	}
	if r.centred {
		vec.Affine(values, values, 1, -mean)
	}
	return values
}

// agreement is the cosine between the values and what a picture would give.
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
		shortfall := scale*r.values[i] - predicted[i]
		vec.AddScaled(picture, footprint, rate*shortfall/vec.Dot(footprint, footprint))
	}
}

// dot takes slices of any length, which [vec.Dot] does not.
func dot(a, b []float32) (sum float32) {
	for i, x := range a {
		sum += x * b[i]
	}
	return sum
}

func length(v []float32) float32 { return float32(math.Sqrt(float64(dot(v, v)))) + 1e-6 }
