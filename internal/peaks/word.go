package peaks

import (
	"math"

	"github.com/semblance/semblance/core/fingerprint"
)

// Shape is what a word describes. It is the word's top two bits.
type Shape uint32

// The shapes.
const (
	// Quad is four peaks. Few other sounds have its word, so it finds a copy in the largest collection.
	Quad Shape = iota
	// Tone is the pitches of a steady sound, which has no peaks. Its time is only that of a regular look.
	Tone
	// Brief is three of the strongest peaks of a whole sound of a few seconds at most, as they are.
	Brief
	// Triplet is three peaks. More of them outlast noise, but their words are common. They sort last.
	Triplet

	shapeShift = 30
)

// ShapeOf returns the shape of a word.
func ShapeOf(word uint32) Shape { return Shape(word >> shapeShift) }

// PitchSteps is how many steps of a mark's Pitch make a semitone. Its Span is in ticks.
const PitchSteps = 4

// field is how one measure goes into a word.
type field struct {
	// The measure is cut into cells of the width step. Their numbers wrap around to fit in bits.
	step float64
	bits int
	// doubt is how far a copy's measure may be from the original's.
	doubt float64
}

// take removes a field from the lowest bits of a word, and returns the middle of its cell: of those
// that wrap around to the same number, the one nearest to a guess.
func (f field) take(word *uint32, guess float64) float64 {
	var cell uint32
	for code := *word & (1<<f.bits - 1); code != 0; code >>= 1 {
		cell ^= code
	}
	*word >>= f.bits
	period := f.step * float64(int(1)<<f.bits)
	return guess + math.Remainder(float64(cell)*f.step-guess, period)
}

// wordBuilder makes a word and its weak bits. Cells are numbered in Gray's code, in which neighbours
// differ in one bit. So the weak bit of a measure near its cell's edge leads to the cell beyond.
type wordBuilder struct {
	word uint32
	used int
	// weak has the bits of the measures that are nearest an edge. A margin is a share of the doubt.
	weak    [fingerprint.MaxWeakBits]uint32
	margins [fingerprint.MaxWeakBits]float64
}

func newWord(shape Shape) wordBuilder {
	return wordBuilder{word: uint32(shape) << shapeShift, margins: [...]float64{1, 1, 1, 1}}
}

func (w *wordBuilder) add(f field, measure float64) {
	// Cells are centred on whole steps, where the intervals and the beats of most music lie.
	cell := math.Floor(measure/f.step + 0.5)
	offset := measure - float64(cell*f.step)
	own := w.code(f, int(cell))
	beyond := w.code(f, int(cell+math.Copysign(1, offset)))
	w.word |= own
	w.used += f.bits

	bit, margin := own^beyond, (f.step/2-math.Abs(offset))/f.doubt
	for i := range w.margins {
		if margin < w.margins[i] {
			margin, w.margins[i] = w.margins[i], margin
			bit, w.weak[i] = w.weak[i], bit
		}
	}
}

func (w *wordBuilder) code(f field, cell int) uint32 {
	wrapped := uint32(cell & (1<<f.bits - 1))
	return (wrapped ^ wrapped>>1) << w.used
}

// mark returns the word as a mark that begins at one peak and ends at another.
func (w *wordBuilder) mark(first, last *peak) fingerprint.Mark {
	m := fingerprint.Mark{
		Word:  w.word,
		Time:  ticks(first.seconds),
		Span:  uint8(min(ticks(last.seconds)-ticks(first.seconds), math.MaxUint8)),
		Pitch: uint8(math.Round(float64(first.pitch * PitchSteps))),
	}
	for _, bit := range w.weak {
		m.Weak |= bit
	}
	return m
}
