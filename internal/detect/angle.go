package detect

import "github.com/semblance/semblance/core/fingerprint"

const (
	angleBins = 32
	// angleRadius is how far from a spot, in pixels of its level, gradients count towards its angle.
	angleRadius = 7
)

var (
	// angleReach is the σ of those gradients' weights, in units of the spot's.
	angleReach = T("AREACH", 1.8)
	// rivalShare is how strong a second direction must be, beside the first, for a copy to be likely to pick it.
	rivalShare = T("RIVAL", 0.75)
)

// angles returns the direction in which the picture most brightens round a spot, and a rival
// direction, or −1 if there is none.
func (s *spot) angles() (best, rival int) {
	votes := s.gradientVotes()
	for range 3 {
		before, first := votes[angleBins-1], votes[0]
		for i := range angleBins - 1 {
			before, votes[i] = votes[i], before+votes[i]+votes[i+1]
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
		bin := float32(i+angleBins) + summit(before, here, after)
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
	radius := min(angleRadius+2, int(float32(2*angleReach*s.sigma)+0.5))
	column, row := int(s.x+0.5), int(s.y+0.5)
	reach := float32(radius) + 0.5
	reach = 1 / float32(reach*reach)
	for y := max(1, row-radius); y <= min(p.height-2, row+radius); y++ {
		above, middle, below := p.row(y-1), p.row(y), p.row(y+1)
		down := float32(y) - s.y
		for x := max(1, column-radius); x <= min(p.width-2, column+radius); x++ {
			across := float32(x) - s.x
			weight := 1 - float32((float32(across*across)+float32(down*down))*reach)
			if weight <= 0 {
				continue
			}
			dx, dy := middle[x+1]-middle[x-1], below[x]-above[x]
			vote := float32(weight * sqrt(float32(dx*dx)+float32(dy*dy)))
			position := float32(turnsOf(dx, dy) * angleBins)
			bin := uint(int(position))
			next := float32(vote * (position - float32(int(position))))
			votes[bin%angleBins] += vote - next
			votes[(bin+1)%angleBins] += next
		}
	}
	return votes
}
