package overlay

import (
	"bytes"
	"math"

	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/internal/raster"
)

// Comparison is what the pixels of two aligned pictures say.
type Comparison struct {
	// Relation is same or edited, or empty if they are not copies of one original.
	Relation fingerprint.Relation
	// Difference is the mean of what neither explains of the other, in grey levels.
	Difference float64
	// AreEqual says that no pixel differs in brightness.
	AreEqual bool
	Sides    [2]Side
}

// Side describes one picture beside the other.
type Side struct {
	Condition
	// OwnContent is what it shows of the original that the other has cut off or covered, as a share of
	// the area that they have in common.
	OwnContent float64
	// Surround is the area that it has outside the other's frame, likewise. A plain background that the other
	// only cut short is no surround, but its own content.
	Surround float64
	// HasPastedIn says that the other was set into it, and not cut out of it.
	HasPastedIn bool
	// IsEnlarged says that it has more pixels than the other, but no more detail.
	IsEnlarged bool
}

// Workspace compares pictures, reusing its memory. Its zero value is ready.
type Workspace struct {
	arena  raster.Arena
	blocks []block
	// width and height are those of the last overlay.
	width, height float64
}

// Whole is the region of all of a picture.
var Whole = fingerprint.Region{{0, 0}, {1, 0}, {1, 1}, {0, 1}}

// photoPixels is the most that a photograph is compared at. A document is compared at the size of the smaller side.
const photoPixels = 120_000

// Compare takes two pictures, the first of which was the query of the evidence. A document, unlike a
// photograph, is no copy of one that differs anywhere.
func (w *Workspace) Compare(first, second *Picture, e fingerprint.Evidence, isDocument bool) *Comparison {
	views := [2]view{viewOf(first, e.QueryRegion), viewOf(second, e.Region)}
	wholes := framesCoincide(views)
	if wholes {
		views = [2]view{viewOf(first, Whole), viewOf(second, Whole)}
	}
	t := tallyOf(w.compareBlocks(views, isDocument))
	// Marks align a copy only to about a pixel.
	const mostCorrections, wellAligned = 2, 0.1
	for i := 0; i < mostCorrections && t.shift > wellAligned*t.matching; i++ {
		views[1] = w.corrected(views[1])
		t = tallyOf(w.compareBlocks(views, isDocument))
	}
	c := &Comparison{}
	wholes = wholes || framesCoincide(views)
	if !t.isCopy(isDocument, wholes) {
		return c
	}
	c.Relation = fingerprint.Edited
	c.Difference = t.unexplained / t.all
	c.AreEqual = bytes.Equal(first.levels[0].values, second.levels[0].values)
	if wholes && t.isSame() && haveSameShape(first, second) && HaveSameColours(first, second) {
		c.Relation = fingerprint.Same
	}
	for i, v := range views {
		other := views[1-i]
		surround, detailed := v.beyond(other)
		side := Side{Condition: v.condition, Surround: surround, OwnContent: t.covered[1-i] / t.all}
		mayBeTrimmed := surround > 0.3 && t.matching < 0.98*t.textured
		side.HasPastedIn = v.hasPastedIn(other, mayBeTrimmed)
		if isPlain := detailed < surround/3; isPlain && v.continuesBeyond(other) {
			side.OwnContent += surround
			side.Surround = 0
		} else if !side.HasPastedIn {
			side.OwnContent += detailed
		}
		zoom := math.Sqrt(v.area() / other.area())
		side.IsEnlarged = zoom > 1.1 && side.Sharpness*zoom < other.condition.Sharpness*math.Pow(zoom, 0.35)
		c.Sides[i] = side
	}
	return c
}

// corrected moves the second view by the displacement that the last blocks showed.
func (w *Workspace) corrected(v view) view {
	inPicture := func(p point) point { return scaled(v.across, real(p)/w.width) + scaled(v.down, imag(p)/w.height) }
	middle, across, down := displacement(w.blocks)
	origin := v.origin + inPicture(middle-across/2-down/2)
	return view{v.Picture, origin, v.across + inPicture(across), v.down + inPicture(down)}
}

// framesCoincide reports whether the corners of one picture are those of the other, as nearly as marks can tell.
func framesCoincide(views [2]view) bool {
	const slack = 0.006 // of the diagonal
	a, b := views[0], views[1]
	for i, corner := range a.corners() {
		if !(length(b.pixelOf(a.sharedOf(corner))-b.corners()[i]) < slack*length(b.size())) {
			return false
		}
	}
	return true
}

// compareBlocks lays the views over each other, and compares the blocks that lie within both pictures.
func (w *Workspace) compareBlocks(views [2]view, isDocument bool) []block {
	width := min(length(views[0].across), length(views[1].across), real(views[0].size())+imag(views[0].size()))
	height := min(length(views[0].down), length(views[1].down), real(views[0].size())+imag(views[0].size()))
	zoom := 1.0
	if !isDocument {
		zoom = min(1, math.Sqrt(photoPixels/(width*height)))
	}
	// The blocks fill the planes, but for a rim.
	const rim = 2
	columns, rows := int(width*zoom-2*rim)/blockSide, int(height*zoom-2*rim)/blockSide
	w.blocks = w.blocks[:0]
	if columns < 1 || rows < 1 {
		return nil
	}
	defer w.arena.Release(w.arena.Mark())
	var planes [2]raster.Plane
	for i, v := range views {
		planes[i] = w.arena.Plane(columns*blockSide+2*rim, rows*blockSide+2*rim)
		v.sample(planes[i])
		planes[i] = planes[i].Blur(1)
	}
	w.width, w.height = float64(planes[0].Width), float64(planes[0].Height)
	for i := range columns * rows {
		left, top := rim+i%columns*blockSide, rim+i/columns*blockSide
		shared := func(x, y int) point { return complex(float64(left+x)/w.width, float64(top+y)/w.height) }
		within := true
		for corner := range 4 {
			at := shared(corner%2*blockSide, corner/2*blockSide)
			within = within && views[0].holds(views[0].pixelOf(at), 0) && views[1].holds(views[1].pixelOf(at), 0)
		}
		if within {
			b := compareBlock(planes, left, top)
			b.at = shared(blockSide/2, blockSide/2) - (0.5 + 0.5i)
			w.blocks = append(w.blocks, b)
		}
	}
	return w.blocks
}

// tally sums up the blocks.
type tally struct {
	// all, textured and matching count blocks. Only those with texture can match.
	all, textured, matching float64
	// shift is the sum over the matching blocks.
	shift float64
	// unexplained is the sum over all blocks.
	unexplained float64
	// covered counts the blocks in which each side has been painted or written over.
	covered [2]float64
	// worstInk is the greatest unexplained difference at a pixel, as a share of the greatest spread of a block.
	worstInk float64
	// roughest is the most that is unexplained in a block, beyond what compression does.
	roughest float64
	// tone is the sum of the differences in blocks' mean brightness, and mostTone the greatest.
	tone, mostTone float64
}

func tallyOf(blocks []block) (t tally) {
	// These are spreads.
	const flat, textured, bold = 2, 4, 20
	var strongest, worst float64
	for _, b := range blocks {
		least, most := min(b.spreads[0], b.spreads[1]), max(b.spreads[0], b.spreads[1])
		strongest, worst = max(strongest, most), max(worst, b.worst)
		t.all++
		t.unexplained += b.unexplained
		t.tone += math.Abs(b.means[0] - b.means[1])
		t.mostTone = max(t.mostTone, math.Abs(b.means[0]-b.means[1]))
		t.roughest = max(t.roughest, b.unexplained-noiseShare*most)
		if most < textured {
			continue
		}
		t.textured++
		if b.matches() {
			t.matching++
			t.shift += min(1, b.shift)
			continue
		}
		for side, spread := range b.spreads {
			isPainted := spread == least && least < flat && most > 2*textured
			isWritten := spread == most && least >= flat && most > max(bold, 1.5*least)
			if isPainted || isWritten {
				t.covered[side]++
			}
		}
	}
	t.worstInk = worst / max(bold, strongest)
	return t
}

// isCopy asks that half of the texture matches, and lies where one transform puts it. Two shots of a
// scene fail that by parallax. Heavy compression also moves edges a little, but leaves the frames together.
func (t tally) isCopy(isDocument, framesCoincide bool) bool {
	const changedLetter = 0.7
	if isDocument && t.worstInk > changedLetter {
		return false
	}
	mostShift := 0.2 // pixels
	if framesCoincide {
		mostShift = 0.4
	}
	return t.all > 0 && t.matching >= 0.5*t.textured && t.shift <= mostShift*t.matching
}

// isSame allows what resizing and compression do, in grey levels.
func (t tally) isSame() bool {
	return t.roughest < 5 && t.tone < 4*t.all && t.mostTone < 10
}

// haveSameShape allows for resizing, which rounds each side to a whole pixel.
func haveSameShape(a, b *Picture) bool {
	const stretch = 0.02
	ratio := real(a.size()) * imag(b.size()) / (imag(a.size()) * real(b.size()))
	return math.Abs(ratio-1) < stretch
}

// HaveSameColours reports whether two pictures of one framing differ in colour by no more than the few
// levels that heavy compression changes.
func HaveSameColours(a, b *Picture) bool {
	const levels = 5
	var difference float64
	for i := range a.tints {
		difference += length(a.tints[i]-b.tints[i]) / float64(len(a.tints))
	}
	return difference < levels
}
