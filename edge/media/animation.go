package media

import (
	"bytes"
	"context"
	"errors"
	"image"
	"math"

	"github.com/kovidgoyal/imaging"

	"github.com/semblance/semblance/core/extract"
	"github.com/semblance/semblance/edge/media/internal/colour"
	"github.com/semblance/semblance/internal/animation"
)

// animationFrames passes visit the frames that show at a video's ticks, and returns how long the
// animation plays.
func (e *Extractor) animationFrames(
	ctx context.Context, data []byte, side int, visit frameVisitor,
) (seconds float64, err error) {
	const bytesPerPixel = 24 // the canvas, its copies and a frame
	defer explainFailure(formatOf(data, ""), &err)
	a, err := animation.Read(data, decodeStillWebP)
	if err != nil {
		return 0, err
	}
	if err := checkVideo(a.Size, a.Seconds); err != nil {
		return 0, err
	}
	shown, err := animationLook(data)
	if err != nil {
		return 0, err
	}
	return a.Seconds, pixelMemory.spend(ctx, bytesPerPixel*pixelCount(a.Size), func() error {
		return a.Play(ctx, func(canvas *image.RGBA, from, until float64) error {
			if !spansTick(from, until) {
				return nil
			}
			// Showing a frame may overwrite it, and the next is drawn over this one.
			frame := imaging.Clone(e.Shrink(colour.NRGBA(canvas), side))
			return visit(e.show(frame, shown, side), from)
		})
	})
}

// animationPoster returns the frame that shows a second in, since an animation may open on black.
func (e *Extractor) animationPoster(ctx context.Context, path string) (poster *image.NRGBA, err error) {
	found := errors.New("the poster is found")
	err = withFile(ctx, path, func(data []byte) error {
		_, err := e.animationFrames(ctx, data, thumbnailSide, func(frame *image.NRGBA, seconds float64) error {
			if seconds > 1 {
				return found
			}
			poster = frame
			return nil
		})
		return err
	})
	if errors.Is(err, found) {
		return poster, nil
	}
	return poster, err
}

// spansTick reports whether a video is looked at between two times.
func spansTick(from, until float64) bool {
	const rounding = 0.001 // as in [extract.Video]
	firstTick := math.Ceil((from-rounding)*extract.VideoFrameRate) / extract.VideoFrameRate
	return firstTick < until-rounding
}

func animationLook(data []byte) (look, error) {
	switch {
	case bytes.HasPrefix(data, []byte("GIF")):
		return look{}, nil
	case bytes.HasPrefix(data, []byte("RIFF")):
		return webpLook(data)
	}
	return pngLook(data)
}
