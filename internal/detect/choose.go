package detect

import (
	"math"
	"slices"
)

var (
	crowdCells = T("CELLS", 6)
	crowding   = T("CROWD", 0.15)
	graphicCut = T("GCUT", 0.5)
	sizePower  = T("SIZEP", 1)
	strPower   = T("STRP", 0.5)
	spareSize  = T("SPARESIZE", 0.5)
)

func pow(x, p float32) float32 { return float32(math.Pow(float64(x), float64(p))) }

// chooser picks the spots that become marks.
type chooser struct {
	order   []uint64
	taken   []bool
	crowds  []int32
	details []detail
}

// choose returns the details to keep, and then the spare ones.
func (c *chooser) choose(spots []spot, width, height int, o Options) []detail {
	c.details = c.details[:0]
	var rivals []detail
	c.taken = append(c.taken[:0], make([]bool, len(spots))...)
	for _, key := range c.rank(spots, width, height, sizePower)[:min(o.Kept, len(spots))] {
		s := &spots[uint32(key)]
		c.taken[uint32(key)] = true
		best, rival := s.angles()
		c.details = append(c.details, detail{spot: s, angle: best})
		if rival >= 0 {
			rivals = append(rivals, detail{spot: s, angle: rival, spare: true})
		}
	}
	c.details = append(c.details, rivals[:min(len(rivals), int(float32(o.Spare)*rivalPart))]...)
	for _, key := range c.rank(spots, width, height, spareSize) {
		if len(c.details) >= o.Kept+o.Spare {
			break
		}
		if s := &spots[uint32(key)]; !c.taken[uint32(key)] {
			best, _ := s.angles()
			c.details = append(c.details, detail{spot: s, angle: best, spare: true})
		}
	}
	return c.details
}

var rivalPart = T("RIVALS", 0.2)

func (c *chooser) rank(spots []spot, width, height int, sizePower float32) []uint64 {
	c.order = c.order[:0]
	for i := range spots {
		s := &spots[i]
		s.priority = pow(s.strength, strPower) * pow(s.sigma*s.scale, sizePower)
		if s.graphic {
			s.priority *= graphicCut
		}
		c.order = append(c.order, sortKey(s.priority, i))
	}
	slices.Sort(c.order)
	perPixel := crowdCells / sqrt(float32(width*height))
	columns, rows := int(float32(width)*perPixel)+1, int(float32(height)*perPixel)+1
	c.crowds = append(c.crowds[:0], make([]int32, columns*rows)...)
	for at, key := range c.order {
		s := &spots[uint32(key)]
		cell := int(s.y*s.scale*float32(rows)/float32(height))*columns + int(s.x*s.scale*float32(columns)/float32(width))
		c.order[at] = sortKey(s.priority/(1+float32(crowding*float32(c.crowds[cell]))), int(uint32(key)))
		c.crowds[cell]++
	}
	slices.Sort(c.order)
	return c.order
}

// sortKey puts higher priorities first, and holds the spot's number in its low half.
func sortKey(priority float32, i int) uint64 {
	return uint64(^math.Float32bits(priority))<<32 | uint64(i)
}
