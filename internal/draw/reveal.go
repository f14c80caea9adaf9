package draw

import (
	"image"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/recipe"
)

// Reveal rebuilds what it can of the media that an item was made from: a picture, a
// spectrogram, or a strip of frames. The result is small, and is best enlarged smoothly
// to the given size. docs/privacy.md shows some.
func Reveal(p profile.Profile, it signature.Item) (img *image.NRGBA, size image.Point, err error) {
	if err := p.Check(it); err != nil {
		return nil, size, err
	}
	revealer, ok := recipe.Of(p).(recipe.Revealer)
	if !ok {
		const problem = "%q is for your own points, which a signature holds as they are"
		return nil, size, signature.Invalid("profile", problem, p.Name)
	}
	img, size = revealer.Reveal(p, it)
	return img, size, nil
}
