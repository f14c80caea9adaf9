package media

import (
	"context"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/edge/media/internal/tiffscan"
)

// HoldsMore reports whether the file has content that a profile of a kind never reads: a camera's sensor
// data, further pages, layers, or other tracks. A file that looks the same cannot then stand in for it.
// If the file cannot be read, it may have.
func (f File) HoldsMore(ctx context.Context, kind profile.Media) bool {
	switch {
	case f.Kind != kind:
		return true
	case f.format == &tiffFormat:
		return hasMorePages(ctx, f.path)
	case f.format != nil:
		return f.format.holdsMore
	case f.header == nil:
		return false // MP3, WAV and FLAC have one track
	}
	const subtitle = "subtitle" // as ffprobe names the kind
	return f.header.Count(profile.Video) > 1 || f.header.Count(profile.Audio) > 1 || f.header.Count(subtitle) > 0
}

func hasMorePages(ctx context.Context, path string) (more bool) {
	err := withFile(ctx, path, func(data []byte) error {
		first, err := tiffscan.First(data)
		more = first.HasOthers()
		return err
	})
	return more || err != nil
}

// IsLossless reports whether the file is a picture in a format that, as a rule, keeps every pixel as it was given.
func (f File) IsLossless() bool { return f.format != nil && f.format.lossless }
