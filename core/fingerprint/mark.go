package fingerprint

import "cmp"

// The units of a mark's place.
const (
	// PositionSteps divides the width of a picture for X, and its height for Y.
	PositionSteps = 512
	// SizeSteps is the number of sizes. Each SizeStepsPerOctave of them double a detail's width.
	SizeSteps          = 64
	SizeStepsPerOctave = 8
	// AngleSteps divides a whole turn.
	AngleSteps = 128
	// TicksPerSecond divides time.
	TicksPerSecond = 100
	// MaxWeakBits is the most bits that [Mark.Weak] may have set.
	MaxWeakBits = 4
)

// Mark is one local detail: a word for what it is like, and its place. The fields that
// a fingerprint's [Kind] and [Form] have no use for are zero.
type Mark struct {
	Word uint32
	// Weak has the bits of Word that a copy is most likely to flip. Only a query has it.
	Weak uint32
	// Time is in ticks from the start of a recording.
	Time uint32
	// X and Y are from the top left of the upright picture.
	X, Y uint16
	// Size is the logarithm of the detail's width, as a share of the root of the picture's area.
	Size uint8
	// Angle is the direction that the detail faces, clockwise from the right.
	Angle uint8
	// Pitch is the logarithm of a sound's frequency.
	Pitch uint8
	// Span says how long a detail of a recording lasts, in units that its profile defines.
	Span uint8
	// Graphic says that the detail lies in lettering or flat artwork, and not in a photograph.
	Graphic bool
	// Moving says that the detail of a video is of something that passes, and not of its backdrop.
	Moving bool
	// Spare says that only a query holds the mark: [Fingerprint.Stored] drops it.
	Spare bool
}

// compareMarks gives marks their one order, which is by time and then by word. It reads
// only what the mark holds, so the order of a private query tells nothing more.
func compareMarks(a, b Mark) int {
	if a.Time != b.Time {
		return cmp.Compare(a.Time, b.Time)
	}
	if a.Word != b.Word {
		return cmp.Compare(a.Word, b.Word)
	}
	return cmp.Or(cmp.Compare(a.packedPlace(), b.packedPlace()), cmp.Compare(a.Weak, b.Weak))
}

// packedPlace holds every field but the word, its weak bits and the time.
func (m Mark) packedPlace() uint64 {
	place := uint64(m.Size)<<56 | uint64(m.Angle)<<48 | uint64(m.Pitch)<<40 | uint64(m.Span)<<32
	return place | bit(m.Moving)<<31 | uint64(m.X)<<18 | uint64(m.Y)<<2 | bit(m.Graphic)<<1 | bit(m.Spare)
}

func bit(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}
