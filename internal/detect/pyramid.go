package detect

import (
	"math"
	"math/bits"

	"github.com/semblance/semblance/internal/vec"
)

const (
	// levelsPerOctave blurs are searched for peaks before the picture is halved. The search
	// also reads one level below them and one above.
	levelsPerOctave = 3
	levelCount      = levelsPerOctave + 2
	// smallestSide is that of the last octave, in pixels.
	smallestSide = 12
	// firstBlur is the σ of an octave's first level, in its pixels, and ownBlur what resampling leaves.
	firstBlur, ownBlur = 1.3, 0.5
	// differenceBlur is the variance that taking second differences adds. If it were not allowed
	// for, a detail's size would depend on where in an octave it fell.
	differenceBlur = 0.2
	// edgeMargin is the least distance of a detail from the edge, in units of its σ.
	edgeMargin = 3
	// faintest is the least strength of a detail. A spot one grey level deep has about 0.25.
	faintest = 0.2
)

// blurAt is the σ of a level, which need not be whole.
func blurAt(level float32) float32 { return firstBlur * exp(level*(math.Ln2/levelsPerOctave)) }

// levelFilters has the blur that makes each level from the one before.
var levelFilters = func() (filters [levelCount][]float32) {
	before := float32(ownBlur)
	for level := range filters {
		after := blurAt(float32(level))
		sigma := sqrt(float32(after*after) - float32(before*before))
		radius := int(float32(2.7*sigma) + 0.7)
		filters[level] = bell(2*radius+1, float32(radius), sigma)
		before = after
	}
	return filters
}()

// octave is a picture at one size, ever more blurred.
type octave [levelCount]plane

// spot is a peak of the Hessian's determinant over position and blur: a blob or a saddle.
type spot struct {
	level    *plane
	x, y     float32 // in the level's pixels
	sigma    float32 // likewise
	scale    float32 // pixels of the first octave to one of the level
	strength float32
	graphic  bool
}

// pyramid finds the spots of a picture.
type pyramid struct {
	blurrer
	octaves   []*octave
	responses [levelCount]plane
	isPeak    []int32
	spots     []spot
}

// findSpots returns the spots of a picture. They point into the pyramid.
func (p *pyramid) findSpots(picture *plane) []spot {
	p.spots = p.spots[:0]
	for i := 0; min(picture.width, picture.height)>>i >= smallestSide; i++ {
		if i == len(p.octaves) {
			p.octaves = append(p.octaves, new(octave))
		}
		levels := p.octaves[i]
		if i == 0 {
			p.blur(&levels[0], picture, levelFilters[0])
		} else {
			levels[0].halve(&p.octaves[i-1][levelsPerOctave])
		}
		for level := 1; level < levelCount; level++ {
			p.blur(&levels[level], &levels[level-1], levelFilters[level])
		}
		for level := range levels {
			p.respond(&p.responses[level], &levels[level], blurAt(float32(level)))
		}
		for level := 1; level <= levelsPerOctave; level++ {
			p.findPeaks(levels, level, float32(int(1)<<i))
		}
	}
	return p.spots
}

// respond sets dst to the Hessian's determinant, scaled so that levels can be compared. Its
// outermost pixels are left unspecified.
func (p *pyramid) respond(dst, level *plane, sigma float32) {
	dst.resize(level.width, level.height)
	inner := dst.values[dst.stride+1:][:dst.stride*(dst.height-2)]
	variance := float32(sigma*sigma) + differenceBlur
	vec.Hessian(inner, level.values, level.stride, variance*variance)
}

func (p *pyramid) findPeaks(levels *octave, level int, scale float32) {
	response := &p.responses[level]
	margin := max(2, int(edgeMargin*blurAt(float32(level))))
	width := response.width - 2*margin
	if width <= 0 {
		return
	}
	p.isPeak = vec.Resize(p.isPeak, vec.Padded(width))
	for y := margin; y < response.height-margin; y++ {
		first := y*response.stride + margin
		finer, coarser := p.responses[level-1].values[first:], p.responses[level+1].values[first:]
		around := response.values[first-response.stride-1:]
		vec.Peaks(p.isPeak, around, finer, coarser, response.stride, faintest*faintest)
		for x := 0; x < width; x += 8 {
			run := p.isPeak[x:][:8]
			found := run[0] | run[1]<<1 | run[2]<<2 | run[3]<<3 | run[4]<<4 | run[5]<<5 | run[6]<<6 | run[7]<<7
			for ; found != 0; found &= found - 1 {
				if column := x + bits.TrailingZeros32(uint32(found)); column < width {
					p.addSpot(levels, level, margin+column, y, scale)
				}
			}
		}
	}
}

// addSpot adds a peak of one level, unless the level above or below has a greater one there.
func (p *pyramid) addSpot(levels *octave, level, x, y int, scale float32) {
	stride := levels[level].stride
	i := y*stride + x
	here := p.responses[level].values
	peak := here[i]
	finer, coarser := p.responses[level-1].values, p.responses[level+1].values
	finest, coarsest := greatestAround(finer, i, stride), greatestAround(coarser, i, stride)
	if finest >= peak || coarsest > peak {
		return
	}
	p.spots = append(p.spots, spot{
		level:    &levels[level],
		x:        float32(x) + vec.Summit(here[i-1], peak, here[i+1]),
		y:        float32(y) + vec.Summit(here[i-stride], peak, here[i+stride]),
		sigma:    blurAt(float32(level) + vec.Summit(finest, peak, coarsest)),
		scale:    scale,
		strength: sqrt(peak),
	})
}

// greatestAround compares bits, which order as values that are not negative do, and more quickly.
func greatestAround(values []float32, centre, stride int) float32 {
	var greatest uint32
	for i := centre - stride; i <= centre+stride; i += stride {
		row := values[i-1 : i+2]
		greatest = max(greatest, math.Float32bits(row[0]), math.Float32bits(row[1]), math.Float32bits(row[2]))
	}
	return math.Float32frombits(greatest)
}
