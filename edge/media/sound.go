package media

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/core/sound"
)

// asWAV keeps the rate and the channels, so that core resamples and mixes every format alike.
var asWAV = strings.Fields("-map 0:a:0 -map_metadata -1 -c:a pcm_f32le -f wav -")

func (e *Extractor) sound(ctx context.Context, path string, p profile.Profile) (signature.Item, error) {
	file, err := os.Open(path)
	if err != nil {
		return signature.Item{}, err
	}
	defer file.Close()
	// Closing the file ends a long decoding at its next read.
	defer context.AfterFunc(ctx, func() { _ = file.Close() })()
	it, err := sound.Extract(file, p)
	if ctx.Err() != nil {
		return signature.Item{}, ctx.Err()
	}
	if !errors.Is(err, sound.ErrUnsupported) {
		return it, err
	}
	err = ffmpeg(ctx, path, nil, asWAV, func(r io.Reader) (err error) {
		it, err = sound.Extract(r, p)
		return err
	})
	if err != nil && strings.Contains(err.Error(), "matches no streams") {
		err = fmt.Errorf("the file holds no sound: %w", err)
	}
	return it, err
}
