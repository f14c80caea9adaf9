package dupes

import (
	"cmp"
	"math"

	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/internal/overlay"
)

// prefer is positive if the keeper is more worth keeping than its copy, and negative if it is less. The one
// with more content of the original wins, then the one with more real detail, then the one in better
// condition. Only files that are alike in all that are told apart as files, or else by their IDs.
func (g *grower) prefer(keeper int, m member) int {
	larger := g.largerOf(keeper, m.item)
	last := cmp.Or(g.betterFile(keeper, m), cmp.Compare(m.item, keeper))
	if m.pixels == nil {
		return cmp.Or(g.moreContent(keeper, m), larger, last)
	}
	first, second := &m.pixels.Sides[0], &m.pixels.Sides[1]
	if larger > 0 && first.IsEnlarged || larger < 0 && second.IsEnlarged {
		larger = -larger
	}
	// Brightening clips pixels. Compression does the opposite, when it ripples a white background.
	lessClipped := 0
	if m.relation != fingerprint.Same {
		lessClipped = byMargin(second.Clipped, first.Clipped, 0.01)
	}
	const moreColourful = 3
	return cmp.Or(
		byMargin(first.OwnContent, second.OwnContent, 0.025),
		byMargin(second.Surround, first.Surround, 0.025),
		larger,
		byRatio(first.Colour+1, second.Colour+1, moreColourful),
		lessCompressed(first.Condition, second.Condition),
		lessClipped,
		last,
	)
}

// betterFile goes by the files' formats, sizes and ages.
func (g *grower) betterFile(keeper int, m member) int {
	ours, theirs := g.factsOf(keeper), g.factsOf(m.item)
	fuller := onlyFirst(ours.HoldsMore, theirs.HoldsMore)
	older := cmp.Compare(theirs.Modified, ours.Modified)
	moreBytes := cmp.Compare(ours.Bytes, theirs.Bytes)

	const asGoodAsEqual = 0.15 // grey levels
	switch {
	case m.pixels == nil || m.pixels.Difference >= asGoodAsEqual:
		return cmp.Or(fuller, onlyFirst(ours.IsLossless, theirs.IsLossless), moreBytes, older)
	case m.pixels.AreEqual && !ours.IsLossless && !theirs.IsLossless:
		// The smaller was stripped of something, such as its date and place.
		return cmp.Or(fuller, moreBytes, older)
	}
	// One was saved again from the other, and its further bytes hold nothing more.
	return cmp.Or(fuller, older, -moreBytes)
}

// onlyFirst is positive if only the first holds, and negative if only the second does.
func onlyFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

// largerOf is positive if the first item has clearly more pixels, and negative if the second has.
func (g *grower) largerOf(first, second int) int {
	a, b := g.factsOf(first), g.factsOf(second)
	return byRatio(float64(a.Width)*float64(a.Height), float64(b.Width)*float64(b.Height), 1.1)
}

// lessCompressed is positive if the first is sharper or less blocky. If one is the sharper and the other
// the less blocky it cannot tell: JPEG's blocks have sharp edges, and other formats smooth them away.
func lessCompressed(a, b overlay.Condition) int {
	const lessBlocky, slightlySharper, sharper = 1.12, 1.01, 1.15
	smoother := byRatio(b.Blockiness, a.Blockiness, lessBlocky)
	if smoother*byRatio(a.Sharpness, b.Sharpness, slightlySharper) < 0 {
		return 0
	}
	return cmp.Or(smoother, byRatio(a.Sharpness, b.Sharpness, sharper))
}

// factsOf falls back on the size that a fingerprint was made at.
func (g *grower) factsOf(item int) (facts Facts) {
	if g.Facts != nil {
		facts = g.Facts(g.items[item].ID)
	}
	if facts.Width == 0 {
		h := g.stored[item].Header()
		facts.Width, facts.Height = int(h.Width), int(h.Height)
	}
	return facts
}

// moreContent goes by the fingerprints alone. A file has content of its own where the other does not
// cover it, unless that is only blank or lettered, like bars or an app's frame.
func (g *grower) moreContent(keeper int, m member) int {
	e := m.evidence
	if len(e.Segments) > 0 {
		return byMargin(e.Coverage, e.QueryCoverage, 0.05)
	}
	ours, theirs := shareOutside(g.stored[keeper], e.QueryRegion), shareOutside(g.stored[m.item], e.Region)
	return cmp.Or(byMargin(ours, theirs, 0.06), byMargin(regionArea(e.QueryRegion), regionArea(e.Region), 0.06))
}

// byMargin compares two values, and takes those that are within a margin to be equal.
func byMargin(a, b, margin float64) int {
	if math.Abs(a-b) <= margin {
		return 0
	}
	return cmp.Compare(a, b)
}

// byRatio compares two values, and takes those that are within a factor to be equal.
func byRatio(a, b, factor float64) int {
	if a <= b*factor && b <= a*factor {
		return 0
	}
	return cmp.Compare(a, b)
}
