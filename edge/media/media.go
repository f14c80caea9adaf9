// Package media makes signatures of files, whose kind it tells by their content.
package media

import (
	"context"

	"github.com/semblance/semblance/core/extract"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
)

// Extractor makes signatures of files. Its zero value is ready. It is not safe for
// concurrent use: give each goroutine its own.
type Extractor struct {
	extract.Extractor
	tables map[string]*colourTable
	blocks []soundBlock
}

// File returns the item for a file of the profile's kind, with no ID. A sound profile
// also takes the soundtrack of a video.
func (e *Extractor) File(ctx context.Context, path string, p profile.Profile) (signature.Item, error) {
	return e.Item(ctx, File{path: path}, p)
}

// Item is [Extractor.File] for a file that has been identified, and is not probed again.
func (e *Extractor) Item(ctx context.Context, f File, p profile.Profile) (signature.Item, error) {
	switch p.Media() {
	case profile.Image:
		img, err := e.ReadPicture(f.path)
		if err != nil {
			return signature.Item{}, err
		}
		return e.Picture(img, p)
	case profile.Audio:
		return e.sound(ctx, f, p)
	case profile.Video:
		return e.video(ctx, f, p)
	}
	return signature.Item{}, signature.Invalid("profile", "%q is not for media files", p.Name)
}
