package detect

import (
	_ "embed"
	"math"

	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/internal/vec"
)

// A descriptor becomes a word through a network with one hidden layer, which sees both the descriptor
// and its mirror image. The low bits of the word are fed the sums of the two answers, which a mirror
// leaves as they are. The high bits are fed their differences, which it negates.
const (
	// Hidden is the number of units in the hidden layer.
	Hidden = 64
	// WordBits is the number of outputs. Their signs are the word.
	WordBits = 32
	// MirrorMask has the bits of a word that a mirror flips.
	MirrorMask = 0xffff0000
)

// fitted has a row for each hidden unit and then for each bit: the weights and then the bias, each a
// little-endian int16. `go run ./bench/copies/fit words` writes it.
//
//go:embed network.bin
var fitted string

// network makes the words of a batch of descriptors.
type network struct {
	first, mirrored [Hidden][Dims + 1]float32
	second          [WordBits][Hidden + 1]float32

	// These have a row for each unit, and a last one for the bias.
	sums, differences [(Hidden + 1) * batch]float32
	outputs           [WordBits * batch]float32
}

func (n *network) load() {
	rest := fitted
	read := func(row []float32) {
		for i := range row {
			row[i] = float32(int16(rest[0]) | int16(rest[1])<<8)
			rest = rest[2:]
		}
	}
	for unit := range n.first {
		read(n.first[unit][:])
		n.mirrored[unit] = n.first[unit]
		for i := range Dims {
			n.mirrored[unit][i] = n.first[unit][MirroredDim(i)]
		}
	}
	for bit := range n.second {
		read(n.second[bit][:])
	}
	fill(n.sums[Hidden*batch:], 1)
}

// run takes descriptors that have a last row of ones.
func (n *network) run(descriptors []float32) {
	var straight, mirrored [batch]float32
	for unit := range Hidden {
		vec.Convolve(straight[:], descriptors, batch, n.first[unit][:])
		vec.Convolve(mirrored[:], descriptors, batch, n.mirrored[unit][:])
		sums, differences := n.sums[unit*batch:][:batch], n.differences[unit*batch:][:batch]
		for lane := range batch {
			a, b := positive(straight[lane]), positive(mirrored[lane])
			sums[lane] = a + b
			differences[lane] = a - b
		}
	}
	for bit := range WordBits {
		units := n.sums[:]
		if MirrorMask>>bit&uint32(1) == 1 {
			units = n.differences[:]
		}
		vec.Convolve(n.outputs[bit*batch:][:batch], units, batch, n.second[bit][:])
	}
}

// positive is max(0, x), without a branch: as a whole number, the bits of a negative value are negative.
func positive(x float32) float32 {
	bits := int32(math.Float32bits(x))
	return math.Float32frombits(uint32(bits &^ (bits >> 31)))
}

// word returns the signs of a lane's outputs, and the bits that came nearest to the other sign.
func (n *network) word(lane int) (word, weak uint32) {
	// Each of these holds the high bits of an output's magnitude above the number of its bit.
	var nearest [fingerprint.MaxWeakBits]uint32
	for i := range nearest {
		nearest[i] = math.MaxUint32
	}
	for bit := range uint32(WordBits) {
		output := math.Float32bits(n.outputs[int(bit)*batch+lane])
		word |= output >> 31 << bit
		entry := output&math.MaxInt32&^(WordBits-1) | bit
		for i, held := range nearest {
			nearest[i] = min(held, entry)
			entry = max(held, entry)
		}
	}
	for _, entry := range nearest {
		weak |= 1 << (entry % WordBits)
	}
	return word, weak
}
