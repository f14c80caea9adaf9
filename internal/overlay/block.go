package overlay

import (
	"math"

	"github.com/semblance/semblance/internal/raster"
	"github.com/semblance/semblance/internal/vec"
)

// blockSide is the side of the squares that are compared, in pixels of the overlay.
const blockSide = 16

// block is the comparison of one square of the overlay.
type block struct {
	// means and spreads are the mean and standard deviation of each side's brightness.
	means, spreads [2]float64
	// unexplained is the root mean square of what the plainer side fails to predict of the other, and
	// worst is the most at any pixel.
	unexplained, worst float64
	// at is the block's middle in the shared part, from −½ to ½.
	at point
	// flow says how the second side is displaced from the first, and shift how many pixels of that show.
	flow  flow
	shift float64
}

// flow is the normal equations of a small displacement d, as in Lucas and Kanade's method:
// (xx xy; xy yy)·d = (x, y).
type flow struct{ xx, xy, yy, x, y float64 }

// The terms from which one side predicts the other are its brightness, and the brightness's slopes
// and bend. They allow for a change of tone, a slight shift and a slight blur.
const terms = 4

// compareBlock takes the square whose top left is given. It must be a pixel clear of the planes' edges.
func compareBlock(planes [2]raster.Plane, left, top int) (b block) {
	const pixels = blockSide * blockSide
	var centred [2][pixels]float32
	for side, plane := range planes {
		for y := range blockSide {
			copy(centred[side][y*blockSide:], plane.Row(top + y)[left:left+blockSide])
		}
		b.means[side] = float64(centre(&centred[side]))
		b.spreads[side] = math.Sqrt(dot(&centred[side], &centred[side]) / pixels)
	}
	plainer := 0
	if b.spreads[1] < b.spreads[0] {
		plainer = 1
	}
	residual := &centred[1-plainer]
	if b.spreads[1-plainer] <= blank {
		vec.AddScaled(residual[:], centred[plainer][:], -1)
	} else {
		b.flow, b.shift = removePredictable(residual, termsOf(planes[plainer], left, top))
	}
	if plainer == 0 {
		b.flow.x, b.flow.y = -b.flow.x, -b.flow.y
	}
	b.unexplained = math.Sqrt(dot(residual, residual) / pixels)
	for _, value := range residual {
		if size := math.Abs(float64(value)); size > b.worst {
			b.worst = size
		}
	}
	return b
}

// blank is the spread, in grey levels, below which a block shows nothing.
const blank = 1

type square = [blockSide * blockSide]float32

func termsOf(p raster.Plane, left, top int) *[terms]square {
	var t [terms]square
	for y := range blockSide {
		above, middle, below := p.Row(top + y - 1)[left:], p.Row(top + y)[left-1:], p.Row(top + y + 1)[left:]
		for x := range blockSide {
			i := y*blockSide + x
			t[0][i] = middle[x+1]
			t[1][i] = (middle[x+2] - middle[x]) / 2
			t[2][i] = (below[x] - above[x]) / 2
			t[3][i] = middle[x] + middle[x+2] + above[x] + below[x] - 4*middle[x+1]
		}
	}
	return &t
}

// removePredictable takes from a square all that the terms can predict of it, by Gram and Schmidt's
// method. It returns what the slopes say of the terms' displacement from it.
func removePredictable(residual *square, t *[terms]square) (f flow, shift float64) {
	for i := range t {
		centre(&t[i])
	}
	// A picture and its negative are not alike.
	if dot(residual, &t[0]) <= 0 {
		return f, 0
	}
	gain := project(residual, &t[0])
	for i := 1; i < terms; i++ {
		project(&t[i], &t[0])
	}
	across, down := &t[1], &t[2]
	f = flow{
		xx: dot(across, across), xy: dot(across, down), yy: dot(down, down),
		x: dot(residual, across) / gain, y: dot(residual, down) / gain,
	}
	before := dot(residual, residual)
	project(down, across)
	project(residual, across)
	project(residual, down)
	// The slopes always explain a little noise.
	const noise = 0.2 * blockSide * blockSide
	explained := max(0, before-dot(residual, residual)-noise) / (gain * gain)
	project(&t[3], across)
	project(&t[3], down)
	project(residual, &t[3])
	return f, math.Sqrt(2 * explained / (f.xx + f.yy + 1))
}

// matches reports whether no more is unexplained than compression leaves.
func (b *block) matches() bool {
	spread := max(b.spreads[0], b.spreads[1])
	return b.unexplained < min(noiseLevels+noiseShare*spread, 0.6*spread)
}

// Compression leaves up to this many grey levels unexplained, and this share of a block's spread.
const noiseLevels, noiseShare = 1.5, 0.25

// displacement returns the affine map that best explains the flow of the blocks that match: how many pixels
// the second side is displaced at the middle, and how many more across and down the whole shared part.
func displacement(blocks []block) (middle, across, down point) {
	const unknowns, sweeps = 6, 40
	var matrix [unknowns][unknowns]float64
	var sums, solution [unknowns]float64
	for i := range blocks {
		b := &blocks[i]
		if !b.matches() {
			continue
		}
		// Every block with enough texture counts alike.
		weight := 1 / (b.flow.xx + b.flow.yy + 4*blockSide*blockSide)
		basis := [...]float64{1, real(b.at), imag(b.at)}
		moments := [2][2]float64{{b.flow.xx, b.flow.xy}, {b.flow.xy, b.flow.yy}}
		for row := range unknowns {
			sums[row] += weight * basis[row/2] * [...]float64{b.flow.x, b.flow.y}[row%2]
			for column := range unknowns {
				matrix[row][column] += weight * basis[row/2] * basis[column/2] * moments[row%2][column%2]
			}
		}
	}
	// Gauss and Seidel's method. A little is added to the diagonal, to hold what the blocks do not settle.
	for range sweeps {
		for row := range unknowns {
			rest := sums[row]
			for column := range unknowns {
				rest -= matrix[row][column] * solution[column]
			}
			solution[row] += rest / (matrix[row][row] + 0.01)
		}
	}
	return complex(solution[0], solution[1]), complex(solution[2], solution[3]), complex(solution[4], solution[5])
}

// project takes from a its multiple of b, and returns the factor.
func project(a, b *square) float64 {
	factor := dot(a, b) / (dot(b, b) + 1)
	vec.AddScaled(a[:], b[:], float32(-factor))
	return factor
}

func dot(a, b *square) float64 { return float64(vec.Dot(a[:], b[:])) }

// centre subtracts the mean, and returns it.
func centre(s *square) float32 {
	var sum float32
	for i := 0; i < len(s); i += 4 {
		sum += (s[i] + s[i+1]) + (s[i+2] + s[i+3])
	}
	mean := sum / float32(len(s))
	vec.Affine(s[:], s[:], 1, -mean)
	return mean
}
