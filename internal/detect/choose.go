package detect

import (
	"math"
	"slices"
)

const (
	// graphicPriority scales the priority of a spot in lettering, whose contrast would otherwise leave
	// no marks for the photo in a screenshot.
	graphicPriority = 0.45
	// A spot weaker than faint is as likely noise as detail, so it is taken only until there are fewMarks.
	faint, fewMarks = 1.0, 64
	// To spread marks out, the picture is divided into about crowdCells² cells. Each better spot in
	// a spot's cell adds crowding to the divisor of its priority.
	crowdCells = 6
	crowding   = 0.05
	// One in rivalsIn of the spare marks may be a kept spot with its rival angle.
	rivalsIn = 6
)

// detail is a spot with a direction.
type detail struct {
	*spot
	angle int
	spare bool
}

// chooser picks the spots that become marks.
type chooser struct {
	// order has each spot's number in the low half, below a key that sorts the best first.
	order   []uint64
	crowds  []int32
	details []detail
}

// choose returns the details to keep, best first, and then the spare ones.
func (c *chooser) choose(spots []spot, width, height int, o Options) []detail {
	c.rank(spots, width, height)
	c.details = c.details[:0]
	var rivals []detail
	for _, key := range c.order {
		if len(c.details)+len(rivals) == o.Kept+o.Spare {
			break
		}
		s := &spots[uint32(key)]
		if s.strength < faint && len(c.details) >= fewMarks {
			continue
		}
		spare := len(c.details) >= o.Kept
		best, rival := s.angles()
		c.details = append(c.details, detail{s, best, spare})
		if rival >= 0 && !spare && len(rivals) < o.Spare/rivalsIn {
			rivals = append(rivals, detail{s, rival, true})
		}
	}
	c.details = append(c.details, rivals...)
	return c.details
}

// priority favours what is strong and large, since that survives shrinking and compression.
func (s *spot) priority() float32 {
	priority := sqrt(s.strength * s.sigma * s.scale)
	if s.graphic {
		return priority * graphicPriority
	}
	return priority
}

func (c *chooser) rank(spots []spot, width, height int) {
	c.order = c.order[:0]
	for i := range spots {
		c.order = append(c.order, sortKey(spots[i].priority(), uint32(i)))
	}
	slices.Sort(c.order)

	perPixel := crowdCells / sqrt(float32(width*height))
	columns, rows := int(float32(width)*perPixel)+1, int(float32(height)*perPixel)+1
	c.crowds = append(c.crowds[:0], make([]int32, columns*rows)...)
	for at, key := range c.order {
		s := &spots[uint32(key)]
		column, row := int(s.x*s.scale)*columns/width, int(s.y*s.scale)*rows/height
		crowd := &c.crowds[row*columns+column]
		c.order[at] = sortKey(s.priority()/(1+float32(crowding*float32(*crowd))), uint32(key))
		*crowd++
	}
	slices.Sort(c.order)
}

func sortKey(priority float32, spot uint32) uint64 {
	return uint64(^math.Float32bits(priority))<<32 | uint64(spot)
}
