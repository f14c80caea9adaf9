package detect

import (
	"math"
	"math/bits"

	"github.com/semblance/semblance/core/fingerprint"
)

// Ink and paper are a block's darkest and lightest shades, and a photograph has every shade between.
// So a block is taken for lettering or flat artwork if enough of its pixels are near its extremes.
const (
	// blocksASide is for a square picture.
	blocksASide = 24
	// blankRange is the contrast, in grey levels, below which a block says nothing.
	blankRange = 20
	// nearExtreme is a share of the block's contrast. It allows for JPEG's ringing.
	nearExtreme = 0.14
	// enoughExtremes is the share of the pixels that must be. It is less by up to boldAllowance as the
	// contrast nears black on white, since a caption has the photo between its letters.
	enoughExtremes, boldAllowance = 0.56, 0.32
	// ownWeight is how many times more a spot's own block counts than each neighbour.
	ownWeight = 3
)

// graphics says which blocks of a picture hold lettering or flat artwork.
type graphics struct {
	columns, rows int
	// scores is positive for a block of graphics, negative for one of a photograph, and 0 for a blank one.
	scores []float32
	total  float32
}

func (g *graphics) find(p *plane) {
	side := max(6, int(sqrt(float32(p.width*p.height))/blocksASide))
	g.columns, g.rows = max(1, p.width/side), max(1, p.height/side)
	g.scores, g.total = g.scores[:0], 0
	for row := range g.rows {
		top, bottom := row*p.height/g.rows, (row+1)*p.height/g.rows
		for column := range g.columns {
			left, right := column*p.width/g.columns, (column+1)*p.width/g.columns
			score := scoreBlock(p, left, top, right, bottom)
			g.scores = append(g.scores, score)
			g.total += score
		}
	}
}

// scoreBlock compares the shades' bits, which order as they do, to avoid branches.
func scoreBlock(p *plane, left, top, right, bottom int) float32 {
	step := 1 + (right-left)/12
	low, high := uint32(math.MaxUint32), uint32(0)
	for y := top; y < bottom; y += step {
		row := p.row(y)[:right]
		for x := left; x < len(row); x += step {
			shade := math.Float32bits(row[x])
			low, high = min(low, shade), max(high, shade)
		}
	}
	darkest, lightest := math.Float32frombits(low), math.Float32frombits(high)
	if lightest-darkest < blankRange {
		return 0
	}
	tolerance := float32((lightest - darkest) * nearExtreme)
	low, high = math.Float32bits(darkest+tolerance), math.Float32bits(lightest-tolerance)
	var middling, all uint32
	for y := top; y < bottom; y += step {
		row := p.row(y)[:right]
		for x := left; x < len(row); x += step {
			shade := math.Float32bits(row[x])
			middling += ((low - shade) & (shade - high)) >> 31
			all++
		}
	}
	contrast := (lightest - darkest) / 255
	extremes := 1 - float32(middling)/float32(all)
	return (extremes - enoughExtremes + float32(boldAllowance*contrast*contrast)) * contrast
}

// at reports whether the blocks round a point are mostly graphics. Its position and the reach of its
// detail are fractions of the picture. Where all is blank, the picture as a whole decides.
func (g *graphics) at(x, y, reach float32) bool {
	column, row := int(x*float32(g.columns)), int(y*float32(g.rows))
	radius := 1 + int(reach*blocksASide)
	total := float32(ownWeight * g.scores[row*g.columns+column])
	for j := max(0, row-radius); j <= min(g.rows-1, row+radius); j++ {
		for i := max(0, column-radius); i <= min(g.columns-1, column+radius); i++ {
			total += g.scores[j*g.columns+i]
		}
	}
	return total > 0 || total == 0 && g.total > 0
}

// flagRepeats takes a detail for graphics if the picture has it several times, at one size and angle.
// That finds small print, and a watermark that is tiled over a photograph.
func flagRepeats(marks []fingerprint.Mark) {
	const mostFlips, sizes, angles, leastRepeats = 4, 1, 4, 2
	repeats := make([]uint16, len(marks))
	for i := range marks {
		a := &marks[i]
		for j := range i {
			b := &marks[j]
			if bits.OnesCount32(a.Word^b.Word) > mostFlips {
				continue
			}
			if a.Size-b.Size+sizes <= 2*sizes && (a.Angle-b.Angle+angles)%fingerprint.AngleSteps <= 2*angles {
				repeats[i]++
				repeats[j]++
			}
		}
	}
	for i := range marks {
		marks[i].Graphic = marks[i].Graphic || repeats[i] >= leastRepeats
	}
}
