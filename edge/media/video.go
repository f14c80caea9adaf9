package media

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"image"
	"io"

	"github.com/semblance/semblance/core/extract"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
)

func (e *Extractor) video(ctx context.Context, path string, p profile.Profile) (signature.Item, error) {
	video, err := e.Video(p)
	if err != nil {
		return signature.Item{}, err
	}
	seconds, err := VideoFrames(ctx, path, video.Add)
	if err != nil {
		return signature.Item{}, err
	}
	return video.Finish(seconds)
}

// VideoFrames passes a file's frames to visit, as [extract.Video] wants them, and
// returns how long the video plays. Each frame overwrites the last.
func VideoFrames(ctx context.Context, path string, visit func(frame *image.NRGBA, seconds float64) error) (seconds float64, err error) {
	header, err := readVideoHeader(ctx, path)
	if err != nil {
		return 0, err
	}
	// Rounding up takes the frame that is showing at each tick, not the nearest one.
	filters := fmt.Sprintf("fps=%d:round=up:start_time=0:eof_action=pass,%s", extract.VideoFrameRate, fitWithin(extract.VideoFrameSide))
	err = decodeFrames(ctx, path, nil, []string{"-vf", filters}, func(frame *image.NRGBA) error {
		at := seconds
		seconds += 1.0 / extract.VideoFrameRate
		return visit(frame, at)
	})
	if err != nil {
		return 0, err
	}
	return header.playingTime(ctx, path, seconds)
}

// posterSide is the longer side of a poster, in pixels.
const posterSide = 320

// Poster returns one small upright frame of a video, for a preview.
func (e *Extractor) Poster(ctx context.Context, path string) (poster *image.NRGBA, err error) {
	header, err := readVideoHeader(ctx, path)
	if err != nil {
		return nil, err
	}
	// Videos often open on black, so look a little way in. The pictures may have ended
	// by then, though, if the sound goes on.
	for _, seek := range [][]string{{"-ss", fmt.Sprintf("%.3f", min(header.Format.Duration/4, 30))}, nil} {
		err = decodeFrames(ctx, path, seek, []string{"-vf", fitWithin(posterSide), "-frames:v", "1"}, func(frame *image.NRGBA) error {
			poster = frame
			return nil
		})
		if !errors.Is(err, errNoFrames) {
			break
		}
	}
	return poster, err
}

// fitWithin is the filter that scales to square pixels and a given longer side. It
// follows the stream's colour range and matrix, and ffmpeg turns frames upright before it.
func fitWithin(side int) string {
	return fmt.Sprintf("scale=w='max(1,round(%d*min(dar,1)))':h='max(1,round(%[1]d/max(dar,1)))':flags=area", side)
}

var errNoFrames = errors.New("the video has no frame that can be decoded")

// decodeFrames decodes the first video stream that is not cover art.
func decodeFrames(ctx context.Context, path string, before, after []string, visit func(*image.NRGBA) error) error {
	after = append(after, "-map", "0:V:0", "-pix_fmt", "rgba", "-c:v", "pam", "-f", "image2pipe", "-")
	return ffmpeg(ctx, path, before, after, func(r io.Reader) error {
		in := bufio.NewReader(r)
		var frame *image.NRGBA
		for {
			if _, err := in.Peek(1); err != nil && frame == nil {
				return errNoFrames
			} else if errors.Is(err, io.EOF) {
				return nil
			}
			var size image.Rectangle
			if _, err := fmt.Fscanf(in, "P7\nWIDTH %d\nHEIGHT %d\nDEPTH 4\nMAXVAL 255\nTUPLTYPE RGB_ALPHA\nENDHDR\n", &size.Max.X, &size.Max.Y); err != nil {
				return fmt.Errorf("reading a frame from ffmpeg: %w", err)
			}
			if frame == nil || frame.Rect != size {
				frame = image.NewNRGBA(size)
			}
			if _, err := io.ReadFull(in, frame.Pix); err != nil {
				return fmt.Errorf("reading a frame from ffmpeg: %w", err)
			}
			if err := visit(frame); err != nil {
				return err
			}
		}
	})
}
