package detect

import (
	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/internal/vec"
)

const (
	angleBins = 32
	// angleRadius is how far from a spot, in pixels of its level, gradients count towards its angle.
	angleRadius = 7
	// angleReach is the same in units of the spot's σ, where that is less.
	angleReach = 2.8
	// smoothings is the number of times that each bin's votes are shared with its neighbours.
	smoothings = 4
	// rivalShare is how strong a second direction must be, beside the first, for a copy to be likely to pick it.
	rivalShare = 0.75
)

// angles returns the direction in which the picture most brightens round a spot, and a rival
// direction, or −1 if there is none.
func (s *spot) angles() (best, rival int) {
	votes := s.gradientVotes()
	for range smoothings {
		before, first := votes[angleBins-1], votes[0]
		for i := range angleBins - 1 {
			here := votes[i]
			votes[i] = before + here + votes[i+1]
			before = here
		}
		votes[angleBins-1] += before + first
	}
	best, rival = 0, -1
	var bestVotes, rivalVotes float32
	for i, here := range votes {
		before, after := votes[(i+angleBins-1)%angleBins], votes[(i+1)%angleBins]
		if here <= before || here < after {
			continue
		}
		bin := float32(i+angleBins) + vec.Summit(before, here, after)
		angle := int(float32(bin*(fingerprint.AngleSteps/angleBins))+0.5) % fingerprint.AngleSteps
		if here > bestVotes {
			rival, rivalVotes = best, bestVotes
			best, bestVotes = angle, here
		} else if here > rivalVotes {
			rival, rivalVotes = angle, here
		}
	}
	if rivalVotes <= rivalShare*bestVotes {
		rival = -1
	}
	return best, rival
}

// gradientVotes sums the gradients round a spot by their direction.
func (s *spot) gradientVotes() (votes [angleBins]float32) {
	p := s.level
	radius := min(angleRadius, int(float32(angleReach*s.sigma)+0.5))
	column, row := int(s.x+0.5), int(s.y+0.5)
	left, right := max(1, column-radius), min(p.width-2, column+radius)
	top, bottom := max(1, row-radius), min(p.height-2, row+radius)
	var lengths, turns [(2*angleRadius + 1) * vec.Pad]float32
	vec.PolarGradients(lengths[:(bottom-top+1)*vec.Pad], turns[:], p.values[(top-1)*p.stride+left-1:], p.stride)

	// A gradient's weight falls as a parabola to nothing at the rim.
	rim := float32(radius) + 0.5
	var fallAcross [vec.Pad]float32
	for x := left; x <= right; x++ {
		fallAcross[x-left] = (float32(x) - s.x) * (float32(x) - s.x)
	}
	for y := top; y <= bottom; y++ {
		highest := float32(rim*rim) - float32((float32(y)-s.y)*(float32(y)-s.y))
		rowLengths, rowTurns := lengths[(y-top)*vec.Pad:][:vec.Pad], turns[(y-top)*vec.Pad:][:vec.Pad]
		for x, fall := range fallAcross[:right-left+1] {
			if fall < highest {
				bin := uint32(int32(float32(rowTurns[x]*angleBins) + 0.5))
				votes[bin%angleBins] += float32((highest - fall) * rowLengths[x])
			}
		}
	}
	return votes
}
