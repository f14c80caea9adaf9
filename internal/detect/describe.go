package detect

import (
	"math"

	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/internal/vec"
)

const (
	// Cells is the number of cells along a side of the square patch that is described.
	Cells = 4
	// Dims is the length of a descriptor: by row of cells, by column, and by direction of gradient.
	Dims = Cells * Cells * vec.Directions
	// WordBits is the number of projections of a descriptor whose signs are its word.
	WordBits = 32

	// gradientSide is the number of gradients along a side of the patch, which take one more sample all round.
	gradientSide = 12
	sampleSide   = gradientSide + 2
	// batch details are described together, one to each lane of the vectors.
	batch = 32
)

// PatchWidth is the side of the patch, in units of a detail's σ.
var PatchWidth = T("PATCH", 14)

// cellWeights pools the gradients along a side into each cell. A cell reads cellSpan of them.
const cellSpan = 6

var cellStarts = [Cells]int{0, 2, 4, 6}

var cellWeights = func() (weights [Cells][]float32) {
	const width = gradientSide / Cells
	for cell, first := range cellStarts {
		centre := float32(cell*width-first) + (width-1)/2.0
		weights[cell] = bell(cellSpan, centre, T("POOL", 1.5))
	}
	return weights
}()

// detail is a spot with a direction.
type detail struct {
	*spot
	angle int
	spare bool
}

// describer makes the descriptors and words of a batch of details. In each of its arrays, the
// last index is the detail.
type describer struct {
	samples     [sampleSide * sampleSide * batch]float32
	gradients   [gradientSide * vec.Directions * batch]float32
	rows        [gradientSide * Cells * vec.Directions * batch]float32
	descriptors [Dims * batch]float32
	sums        [WordBits * batch]float32
	projections [WordBits]projection
}

// sample reads the patch round a detail, turned to face right, into a lane.
func (d *describer) sample(lane int, of detail) {
	const half = (sampleSide - 1) / 2.0
	p := of.level
	spacing := of.sigma * (PatchWidth / gradientSide)
	stepX, stepY := float32(directions[of.angle].x*spacing), float32(directions[of.angle].y*spacing)
	right, bottom := float32(p.width)-1.01, float32(p.height)-1.01
	reach := float32((abs(stepX)+abs(stepY))*half) + 0.01
	inside := of.x > reach && of.y > reach && of.x+reach < right && of.y+reach < bottom
	for row := range sampleSide {
		down := float32(row) - half
		x := of.x - float32(half*stepX) - float32(down*stepY)
		y := of.y - float32(half*stepY) + float32(down*stepX)
		to := d.samples[row*sampleSide*batch+lane:]
		for column := range sampleSide {
			if inside {
				to[column*batch] = p.at(x, y)
			} else {
				to[column*batch] = p.at(clamp(x, right), clamp(y, bottom))
			}
			x += stepX
			y += stepY
		}
	}
}

func clamp(x, highest float32) float32 {
	if x < 0 {
		return 0
	}
	if x > highest {
		return highest
	}
	return x
}

var ones = func() (all [Dims]float32) {
	fill(all[:], 1)
	return all
}()

// describe sums each patch's gradients by cell and direction. A descriptor is the roots of the
// sums' shares, as in Arandjelović and Zisserman's RootSIFT.
func (d *describer) describe() {
	const (
		perGradient = vec.Directions * batch
		perRow      = Cells * perGradient
	)
	at := func(x, y int) []float32 { return d.samples[(y*sampleSide+x)*batch:][:batch] }
	for y := range gradientSide {
		for x := range gradientSide {
			vec.SpreadGradients(d.gradients[x*perGradient:], at(x, y+1), at(x+2, y+1), at(x+1, y), at(x+1, y+2))
		}
		for cell, first := range cellStarts {
			sums := d.rows[y*perRow+cell*perGradient:][:perGradient]
			vec.Convolve(sums, d.gradients[first*perGradient:], perGradient, cellWeights[cell])
		}
	}
	for cell, first := range cellStarts {
		vec.Convolve(d.descriptors[cell*perRow:][:perRow], d.rows[first*perRow:], perRow, cellWeights[cell])
	}
	var totals [batch]float32
	vec.Convolve(totals[:], d.descriptors[:], batch, ones[:])
	vec.Affine(totals[:], totals[:], 1, 1e-6)
	for i := range Dims {
		row := d.descriptors[i*batch:][:batch]
		vec.Map(vec.Div, row, row, totals[:])
	}
	vec.Map(vec.Sqrt, d.descriptors[:], d.descriptors[:], d.descriptors[:])
}

// project takes the projections of the descriptors.
func (d *describer) project() {
	for bit := range WordBits {
		vec.Convolve(d.sums[bit*batch:][:batch], d.descriptors[:], batch, d.projections[bit].weights[:])
	}
}

// word returns the signs of a lane's projections, and the bits that came nearest to the other sign.
func (d *describer) word(lane int) (word, weak uint32) {
	var nearest [fingerprint.MaxWeakBits]uint32 // a margin's high bits above the number of its bit, in order
	for i := range nearest {
		nearest[i] = math.MaxUint32
	}
	for bit := range uint32(WordBits) {
		margin := d.sums[int(bit)*batch+lane] - d.projections[bit].cut
		if margin > 0 {
			word |= 1 << bit
		}
		entry := math.Float32bits(abs(margin))&^(WordBits-1) | bit
		for i, held := range nearest {
			nearest[i], entry = min(held, entry), max(held, entry)
		}
	}
	for _, entry := range nearest {
		weak |= 1 << (entry % WordBits)
	}
	return word, weak
}

// MirroredDim is the element of a descriptor that takes the place of element i when the picture is mirrored.
func MirroredDim(i int) int {
	direction, column, row := i%vec.Directions, i/vec.Directions%Cells, i/(vec.Directions*Cells)
	return ((Cells-1-row)*Cells+column)*vec.Directions + (vec.Directions-direction)%vec.Directions
}
