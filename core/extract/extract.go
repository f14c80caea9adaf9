// Package extract turns pictures, sound, video and the user's own vectors into items, as a
// profile says. It checks what it is given, and the profile's recipe does the rest.
package extract

import (
	"image"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/recipe"
)

// Extractor makes items, reusing its memory. Its zero value is ready. It is not
// safe for concurrent use: give each goroutine its own.
type Extractor struct {
	workspace recipe.Workspace
}

// LongestSide is the [profile.Profile.LongestSide] of every profile that makes signatures of pictures.
const LongestSide = profile.PictureSide

// Picture returns the item for an upright sRGB picture, with no ID. It first shrinks one that is
// larger than the profile wants. A host that does so itself, with [Extractor.Shrink], gets the same item.
func (e *Extractor) Picture(img *image.NRGBA, p profile.Profile) (signature.Item, error) {
	if img.Rect.Empty() {
		return signature.Item{}, signature.Invalid("picture", "has no pixels")
	}
	r, ok := recipe.Of(p).(recipe.Picture)
	if !ok {
		return signature.Item{}, wrongMedia(p, "pictures")
	}
	return r.Picture(&e.workspace, e.Shrink(img, p.LongestSide()), p)
}

// Shrink returns img at a size whose longer side is at most longest, or img itself
// if it is that small already.
func (e *Extractor) Shrink(img *image.NRGBA, longest int) *image.NRGBA {
	return e.workspace.Pictures.Shrink(img, longest)
}

func wrongMedia(p profile.Profile, media string) error {
	return signature.Invalid("profile", "%q is not for %s", p.Name, media)
}
