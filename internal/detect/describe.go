package detect

import (
	"github.com/semblance/semblance/internal/vec"
)

const (
	// cells is the number of cells along a side of the square patch that is described.
	cells = 4
	// Dims is the length of a descriptor: by row of cells, by column, and by direction of gradient.
	Dims = cells * cells * vec.Directions

	// gradientSide is the number of gradients along a side of the patch, and gradientsWidth their
	// extent in units of a detail's σ.
	gradientSide, gradientsWidth = 12, 10
	// PatchSide is the number of samples along a side: the gradients take one more all round.
	PatchSide = gradientSide + 2
	// PatchRadius is the distance from the middle to the last of them, in units of σ.
	PatchRadius = (PatchSide - 1) / 2.0 * gradientsWidth / gradientSide
	// batch details are described together, one to each lane of the vectors.
	batch = 32
)

// A cell pools cellSpan gradients along each side, from its start on, under a bell of σ cellBlur.
const (
	cellSpan = 6
	cellBlur = 1.8
)

var cellStarts = [cells]int{0, 2, 4, 6}

var cellWeights = func() (weights [cells][]float32) {
	const width = gradientSide / cells
	for cell, first := range cellStarts {
		centre := float32(cell*width-first) + (width-1)/2.0
		weights[cell] = bell(cellSpan, centre, cellBlur)
	}
	return weights
}()

// describer makes the descriptors and words of a batch of details. In each of its arrays, the
// last index is the detail.
type describer struct {
	samples   [PatchSide * PatchSide * batch]float32
	gradients [gradientSide * vec.Directions * batch]float32
	rows      [gradientSide * cells * vec.Directions * batch]float32
	// descriptors has a last row of ones, for the network's biases.
	descriptors [(Dims + 1) * batch]float32
	network
}

func newDescriber() *describer {
	d := new(describer)
	d.load()
	fill(d.descriptors[Dims*batch:], 1)
	return d
}

// sample reads the patch round a detail, turned to face right, into a lane.
func (d *describer) sample(lane int, of detail) {
	const half = (PatchSide - 1) / 2.0
	p := of.level
	spacing := of.sigma * gradientsWidth / gradientSide
	stepX, stepY := float32(directions[of.angle].x*spacing), float32(directions[of.angle].y*spacing)
	right, bottom := float32(p.width)-1.01, float32(p.height)-1.01
	reach := float32((abs(stepX)+abs(stepY))*half) + 0.01
	inside := of.x > reach && of.y > reach && of.x+reach < right && of.y+reach < bottom
	values, stride := p.values, p.stride
	for row := range PatchSide {
		down := float32(row) - half
		nextX := of.x - float32(half*stepX) - float32(down*stepY)
		nextY := of.y - float32(half*stepY) + float32(down*stepX)
		to := d.samples[row*PatchSide*batch+lane:]
		for column := range PatchSide {
			x, y := nextX, nextY
			nextX += stepX
			nextY += stepY
			if !inside {
				x, y = clamp(x, right), clamp(y, bottom)
			}
			left, top := int32(x), int32(y)
			i := int(top)*stride + int(left)
			upper := between(values[i], values[i+1], x-float32(left))
			lower := between(values[i+stride], values[i+stride+1], x-float32(left))
			to[column*batch] = between(upper, lower, y-float32(top))
		}
	}
}

func between(a, b, share float32) float32 { return a + float32(share*(b-a)) }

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
		perRow      = cells * perGradient
	)
	at := func(x, y int) []float32 { return d.samples[(y*PatchSide+x)*batch:][:batch] }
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
	shares := d.descriptors[:Dims*batch]
	vec.Map(vec.Sqrt, shares, shares, shares)
}

// MirroredDim is the element of a descriptor that takes the place of element i when the picture is mirrored.
func MirroredDim(i int) int {
	direction, column, row := i%vec.Directions, i/vec.Directions%cells, i/(vec.Directions*cells)
	return ((cells-1-row)*cells+column)*vec.Directions + (vec.Directions-direction)%vec.Directions
}
