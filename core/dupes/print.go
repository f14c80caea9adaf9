package dupes

import (
	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/internal/overlay"
)

// printSide is the longer side, in pixels, at which small print is compared. On a page of A4, six-point
// type is then 18 pixels high. At the size of extraction, a 3 of ten points can pass for an 8.
const printSide = 2560

// judgePrint looks again at two pictures that seem the same, if they have lettering that may have been too
// small to compare. It returns their relation.
func (g *grower) judgePrint(keeper, item int, areDocuments bool) fingerprint.Relation {
	const worthReading = 1.3 // times the pixels that have been compared, along a side
	ours, theirs := g.factsOf(keeper), g.factsOf(item)
	side := min(max(ours.Width, ours.Height), max(theirs.Width, theirs.Height), printSide)
	isSmall := float64(side) < worthReading*float64(g.side)
	if isSmall || !areDocuments && !hasLettering(g.stored[keeper]) {
		return fingerprint.Same
	}

	first, second := g.prints.get(keeper), g.prints.get(item)
	if first == nil || second == nil || min(first.LongerSide(), second.LongerSide()) < side-1 {
		return fingerprint.Edited // the caller has only a smaller copy
	}
	whole := fingerprint.Evidence{Region: overlay.Whole, QueryRegion: overlay.Whole}
	switch {
	case g.overlay.Compare(first, second, whole, true).Relation != "":
		return fingerprint.Same
	case areDocuments:
		return ""
	}
	return fingerprint.Edited
}

// hasLettering reports whether a fair share of a picture's marks lie in lettering or flat artwork.
func hasLettering(f fingerprint.Fingerprint) bool {
	graphic := 0
	for _, m := range f.All() {
		if m.Graphic {
			graphic++
		}
	}
	return 4*graphic >= f.Len()
}
