package evidence

import (
	"math/bits"

	"github.com/semblance/semblance/core/fingerprint"
)

// The least variety of what agrees in a pair of frames, and in a run. Without places, more agrees by chance.
const (
	leastInFrame, leastInPrivateFrame = 5, 6
	leastInRun, leastInPrivateRun     = 11, 13
)

// variety is some details that are all unlike each other. A horizon or a striped sea gives many marks that
// face one way and have nearly one word. That they agree with another sea's is one coincidence, not many.
type variety []detailKind

type detailKind struct {
	word uint32
	// direction is the nearest of eight lines through the middle of a compass.
	direction uint8
}

func kindOf(m fingerprint.Mark) detailKind {
	const directions = 8
	const step = fingerprint.AngleSteps / 2 / directions
	return detailKind{m.Word, (m.Angle + step/2) / step % directions}
}

func varietyOf(stored *frame, pairs []pair) (v variety) {
	for _, p := range pairs {
		v = v.with(kindOf(stored.points[p.stored].Mark))
	}
	return v
}

// with adds a detail if it is new.
func (v variety) with(d detailKind) variety {
	const likeBits, mostParallel = 7, 4
	parallel := 0
	for _, other := range v {
		if other.direction == d.direction {
			parallel++
		}
		if parallel == mostParallel || bits.OnesCount32(d.word^other.word) <= likeBits {
			return v
		}
	}
	return append(v, d)
}

// confidence is 0 if a pair of frames has too little variety, and rises to 1 at twice enough.
func (v variety) confidence(private bool) float64 {
	least := leastInFrame
	if private {
		least = leastInPrivateFrame
	}
	if len(v) < least {
		return 0
	}
	const start = 2
	return min(1, float64(len(v)-least+start)/float64(least+start))
}

// beyondChance reports whether enough different details agree in some pairs of frames. Their number does not
// tell: what agrees by chance in one frame of a still scene does so in all of them.
func beyondChance(pairs []*framePair, private bool) bool {
	var all variety
	var mostAgreed int32
	var plainMarks float32
	for _, found := range pairs {
		for _, kind := range found.variety {
			all = all.with(kind)
		}
		mostAgreed = max(mostAgreed, found.agreed())
		if found.isPlain {
			plainMarks += found.marks
		}
	}
	if private {
		return len(all) >= leastInPrivateRun
	}
	// Marks that are alike still say a little, if each is in its own place.
	const alikeForOne = 6
	return len(all)+int(mostAgreed)/alikeForOne >= leastInRun || plainMarks >= leastInRun
}
