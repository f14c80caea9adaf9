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

func (e *Extractor) video(ctx context.Context, f File, p profile.Profile) (signature.Item, error) {
	video, err := e.Video(p)
	if err != nil {
		return signature.Item{}, err
	}
	seconds, err := f.frames(ctx, video.Add)
	if err != nil {
		return signature.Item{}, err
	}
	return video.Finish(seconds)
}

// VideoFrames passes a file's frames to visit, as [extract.Video] wants them, and
// returns how long the video plays. Each frame overwrites the last.
func VideoFrames(ctx context.Context, path string, visit func(frame *image.NRGBA, seconds float64) error) (seconds float64, err error) {
	return (&File{path: path}).frames(ctx, visit)
}

func (f *File) frames(ctx context.Context, visit func(*image.NRGBA, float64) error) (seconds float64, err error) {
	video, err := f.video(ctx)
	if err != nil {
		return 0, err
	}
	var threads []string
	if video.Width*video.Height <= smallFrame {
		threads = []string{"-threads", "1", "-filter_threads", "1"}
	}
	// Rounding up takes the frame that is showing at each tick, not the nearest one.
	filters := fmt.Sprintf("fps=%d:round=up:start_time=0:eof_action=pass,%s", extract.VideoFrameRate, fitWithin(extract.VideoFrameSide))
	err = decodeFrames(ctx, f.path, threads, []string{"-vf", filters}, func(frame *image.NRGBA) error {
		at := seconds
		seconds += 1.0 / extract.VideoFrameRate
		return visit(frame, at)
	})
	if err != nil {
		return 0, err
	}
	return f.playingTime(ctx, video, seconds)
}

// These count pixels.
const (
	// smallFrame is so quick to decode that ffmpeg's threads cost more than they save.
	smallFrame = 400 * 300
	// maxVideoPixels admits 8K frames in any orientation.
	maxVideoPixels = 8192 * 8192
)

// video refuses a file that has no video, or is past a limit.
func (f *File) video(ctx context.Context) (*stream, error) {
	if err := f.probe(ctx); err != nil {
		return nil, err
	}
	s := f.header.first(profile.Video)
	switch {
	case s == nil:
		return nil, errors.New("the file holds no video")
	case s.Width*s.Height > maxVideoPixels:
		return nil, fmt.Errorf("frames are %d×%d; the limit is %d pixels", s.Width, s.Height, maxVideoPixels)
	case f.header.statesDuration() && f.header.Format.Duration > extract.MaxVideoSeconds:
		return nil, extract.ErrVideoTooLong
	}
	return s, nil
}

// poster returns one small upright frame of a video, for a thumbnail.
func (f *File) poster(ctx context.Context) (poster *image.NRGBA, err error) {
	if _, err := f.video(ctx); err != nil {
		return nil, err
	}
	// Videos often open on black, so look a little way in. The pictures may have ended
	// by then, though, if the sound goes on.
	for _, seek := range [][]string{{"-ss", fmt.Sprintf("%.3f", min(f.header.Format.Duration/4, 30))}, nil} {
		err = decodeFrames(ctx, f.path, seek, []string{"-vf", fitWithin(thumbnailSide), "-frames:v", "1"}, func(frame *image.NRGBA) error {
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

const pamHeading = "P7\nWIDTH %d\nHEIGHT %d\nDEPTH 4\nMAXVAL 255\nTUPLTYPE RGB_ALPHA\nENDHDR\n"

var errNoFrames = errors.New("the video has no frame that can be decoded")

// decodeFrames decodes the first video stream that is not cover art.
func decodeFrames(ctx context.Context, path string, before, after []string, visit func(*image.NRGBA) error) error {
	after = append(after, "-map", "0:V:0", "-pix_fmt", "rgba", "-c:v", "pam", "-f", "image2pipe", "-")
	return ffmpeg(ctx, path, before, after, func(r io.Reader) error {
		in := bufio.NewReaderSize(r, 1<<17) // a frame or more to a system call
		var frame *image.NRGBA
		var heading string
		for {
			if _, err := in.Peek(1); err != nil && frame == nil {
				return errNoFrames
			} else if errors.Is(err, io.EOF) {
				return nil
			}
			// Fscanf is slow, and the heading is nearly always the same.
			if next, _ := in.Peek(len(heading)); frame != nil && string(next) == heading {
				_, _ = in.Discard(len(heading)) // it has been peeked
			} else {
				var size image.Point
				if _, err := fmt.Fscanf(in, pamHeading, &size.X, &size.Y); err != nil {
					return fmt.Errorf("reading a frame from ffmpeg: %w", err)
				}
				frame, heading = image.NewNRGBA(image.Rectangle{Max: size}), fmt.Sprintf(pamHeading, size.X, size.Y)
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
