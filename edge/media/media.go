// Package media makes items of files, whose kind it tells by their content.
//
// Common pictures, animations, MP3, WAV and FLAC are decoded in this process. Video, and any other
// picture or sound, goes to the installed ffmpeg.
package media

import (
	"context"

	"github.com/semblance/semblance/core/extract"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/media/internal/colour"
	"github.com/semblance/semblance/internal/animation"
)

// Extractor makes items of files. Its zero value is ready. It is not safe for concurrent use: give
// each goroutine its own. All share one allowance of memory, so a very large picture waits its turn.
type Extractor struct {
	extract.Extractor
	colours colour.Converter
	blocks  []soundBlock
}

// File returns the item for a file, with no ID. [File.Serves] says which files a profile takes.
func (e *Extractor) File(ctx context.Context, path string, p profile.Profile) (signature.Item, error) {
	return e.Item(ctx, File{path: path}, p)
}

// Item is [Extractor.File] for a file that has been identified, and is not probed again.
func (e *Extractor) Item(ctx context.Context, f File, p profile.Profile) (signature.Item, error) {
	switch p.Media() {
	case profile.Image:
		img, err := e.readPicture(ctx, f.path, detailFor(p))
		if err != nil {
			return signature.Item{}, err
		}
		return e.Picture(img, p)
	case profile.Audio:
		return e.sound(ctx, f, p)
	case profile.Video:
		return e.videoItem(p, func(visit frameVisitor) (float64, error) { return e.frames(ctx, f, p, visit) })
	}
	return signature.Item{}, signature.Invalid("profile", "%q is not for media files", p.Name)
}

// Decode is [Extractor.File] for the bytes of a picture or an animation. It never needs ffmpeg.
func (e *Extractor) Decode(data []byte, p profile.Profile) (signature.Item, error) {
	ctx := context.Background()
	if animated, _ := animation.Is(data); animated && p.Media() == profile.Video {
		return e.videoItem(p, func(visit frameVisitor) (float64, error) {
			return e.animationFrames(ctx, data, p.LongestSide(), visit)
		})
	}
	img, err := e.decodePicture(ctx, data, formatOf(data, ""), detailFor(p))
	if err != nil {
		return signature.Item{}, err
	}
	if p.Media() == profile.Video {
		return e.videoItem(p, func(visit frameVisitor) (float64, error) { return 0, visit(img, 0) })
	}
	return e.Picture(img, p)
}
