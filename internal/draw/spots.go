// Package draw pictures signatures: each point is a disc in its place and colour, with
// an area that follows its weight. Between two signatures it draws the EMD's flow.
package draw

import (
	"slices"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/recipe"
)

// Spot is a point of a signature as it is drawn.
type Spot = recipe.Spot

// Spots returns the spots of each signature of a profile, in the order of its points.
// The user's own points are placed by their first two dimensions, on one scale for all.
func Spots(p profile.Profile, signatures ...signature.Packed) ([][]Spot, error) {
	all := make([][]Spot, len(signatures))
	for i, s := range signatures {
		it := signature.Item{Profile: p.SignatureName(), Windows: []signature.Window{{Signature: s}}}
		if err := p.Check(it); err != nil {
			return nil, err
		}
		all[i] = recipe.Spots(p, s)
	}
	if p.Media() == profile.Custom {
		fillUnitSquare(all)
	}
	return all, nil
}

// fillUnitSquare scales and centres spots.
func fillUnitSquare(all [][]Spot) {
	left, top := all[0][0].X, all[0][0].Y
	right, bottom := left, top
	for _, s := range slices.Concat(all...) {
		left, right = min(left, s.X), max(right, s.X)
		top, bottom = min(top, s.Y), max(bottom, s.Y)
	}
	size := max(right-left, bottom-top, 1e-30)
	for _, spots := range all {
		for i, s := range spots {
			spots[i].X = 0.5 + (s.X-(left+right)/2)/size
			spots[i].Y = 0.5 + (s.Y-(top+bottom)/2)/size
		}
	}
}
