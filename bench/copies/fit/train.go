package main

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/semblance/semblance/internal/detect"
)

const (
	// A step takes batch pairs. Each of their details is a stranger to all but its partner.
	batch = 256
	// Descriptors are centred and scaled for training. The encoded weights undo that.
	typicalValue, inputScale = 0.075, 20
)

// train fits the network of package detect, with soft bits from −1 to 1.
func train(pairs []pair, steps int, repulsion float32, random *rand.Rand) network {
	n := network{newLayer(detect.Dims, detect.Hidden, random), newLayer(detect.Hidden, detect.WordBits, random)}
	for step := 1; step <= steps; step++ {
		inputs := sample(pairs, random)
		hidden, bits := n.forward(inputs)
		first, second := n.backward(inputs, hidden, bits, lossGradient(bits, repulsion))
		n.descend(first, second, step, steps)
	}
	return n
}

// sample returns a row for each of a batch of originals, then for their copies, and then for the
// mirror images of both. The last column is 1.
func sample(pairs []pair, random *rand.Rand) matrix {
	inputs := newMatrix(4*batch, detect.Dims+1)
	for i := range batch {
		p := &pairs[random.IntN(len(pairs))]
		for k, d := range []*descriptor{&p.original, &p.edited} {
			straight, mirrored := inputs.row(k*batch+i), inputs.row((2+k)*batch+i)
			for dim, value := range d {
				straight[dim] = (value - typicalValue) * inputScale
				mirrored[detect.MirroredDim(dim)] = straight[dim]
			}
			straight[detect.Dims], mirrored[detect.Dims] = 1, 1
		}
	}
	return inputs
}

// parity is what a mirror multiplies a bit's output by.
func parity(bit int) float32 { return 1 - 2*float32(uint32(detect.MirrorMask)>>bit&1) }

func (n network) forward(inputs matrix) (hidden, bits matrix) {
	hidden = rectified(inputs.times(n.first.matrix), 0.5) // each half gives half of the bias
	halves := hidden.times(n.second.matrix)
	bits = newMatrix(2*batch, detect.WordBits)
	for i := range bits.values {
		output := halves.values[i] + parity(i%detect.WordBits)*halves.values[len(bits.values)+i]
		bits.values[i] = float32(math.Tanh(float64(output)))
	}
	return hidden, bits
}

// lossGradient is by each soft bit. The loss pulls a pair's words to within about two bits, which a
// query's probes can bridge, and gives up on a pair that is far apart. It pushes strangers' words
// apart, the harder the nearer they are.
func lossGradient(bits matrix, repulsion float32) matrix {
	originals, copies := bits.slice(0, batch), bits.slice(batch, 2*batch)
	pulls := originals.times(copies.transposed())
	for i, product := range pulls.values {
		distance := float64(detect.WordBits-product) / 2
		switch {
		case i/batch == i%batch:
			pulls.values[i] = float32(logistic(distance-2) * (0.1 + logistic((9-distance)/2)))
		case distance < 14:
			pulls.values[i] = -2 * repulsion * float32(math.Exp(min(1, 4-distance)))
		default:
			pulls.values[i] = 0
		}
		pulls.values[i] /= -2 * batch
	}
	values := slices.Concat(pulls.times(copies).values, pulls.transposed().times(originals).values)
	return matrix{bits.rows, bits.columns, values}
}

func logistic(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

// backward returns the gradients of the two layers.
func (n network) backward(inputs, hidden, bits, byBits matrix) (first, second matrix) {
	byHalves := newMatrix(4*batch, detect.WordBits)
	for i, bit := range bits.values {
		byHalves.values[i] = byBits.values[i] * (1 - bit*bit)
		byHalves.values[len(bits.values)+i] = parity(i%detect.WordBits) * byHalves.values[i]
	}
	return n.gradients(inputs, hidden, byHalves)
}

// encode rounds the weights to small whole numbers, which compress well. Only the outputs' signs and
// order matter, so each layer may have any scale.
func (n network) encode() (data []byte) {
	write := func(value float32) (rounded float32) {
		data = appendRounded(data, value)
		return float32(math.Round(float64(value)))
	}
	first, second := n.first.transposed(), n.second.transposed()
	firstScale := 250 / largest(n.first.slice(0, detect.Dims).values)
	for unit := range first.rows {
		row := first.row(unit)
		bias := row[detect.Dims] * firstScale / inputScale
		for _, weight := range row[:detect.Dims] {
			bias -= typicalValue * write(weight*firstScale)
		}
		write(bias)
	}
	secondScale := 120 / largest(n.second.slice(0, detect.Hidden).values)
	for bit := range second.rows {
		row := second.row(bit)
		for _, weight := range row[:detect.Hidden] {
			write(weight * secondScale)
		}
		write(row[detect.Hidden] * secondScale * firstScale / inputScale * (1 + parity(bit)) / 2)
	}
	return data
}

func appendRounded(data []byte, value float32) []byte {
	whole := math.Round(float64(value))
	if math.Abs(whole) > math.MaxInt16 {
		panic("a weight does not fit in 16 bits")
	}
	return binary.LittleEndian.AppendUint16(data, uint16(int16(whole)))
}

func largest(values []float32) float32 { return max(slices.Max(values), -slices.Min(values)) }
