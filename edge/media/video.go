package media

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"strings"

	"github.com/semblance/semblance/core/extract"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/media/internal/colour"
	"github.com/semblance/semblance/edge/media/internal/ffmpeg"
)

// frameVisitor takes a frame, and the second from which it shows.
type frameVisitor = func(frame *image.NRGBA, seconds float64) error

// videoItem returns the item for the frames that play gives, which also says how long they last.
func (e *Extractor) videoItem(p profile.Profile, play func(frameVisitor) (float64, error)) (signature.Item, error) {
	video, err := e.Video(p)
	if err != nil {
		return signature.Item{}, err
	}
	seconds, err := play(video.Add)
	if err != nil {
		return signature.Item{}, err
	}
	return video.Finish(seconds)
}

// VideoFrames passes a file's frames to visit, as [extract.Video] wants them for the default
// profile, and returns how long the video plays. Each frame overwrites the last.
func VideoFrames(
	ctx context.Context, path string, visit func(frame *image.NRGBA, seconds float64) error,
) (seconds float64, err error) {
	return new(Extractor).frames(ctx, File{path: path}, profile.Default(profile.Video), visit)
}

// frames plays a video, an animation or a still, which is a video of one frame and no length.
func (e *Extractor) frames(ctx context.Context, f File, p profile.Profile, visit frameVisitor) (float64, error) {
	if f.Kind == "" {
		// The caller says that it is a video, so ffmpeg is asked even if it does not look like one.
		found, err := Identify(ctx, f.path)
		if err == nil {
			f = found
		} else if !errors.Is(err, ErrNotMedia) {
			return 0, err
		}
	}
	switch {
	case f.animated:
		var seconds float64
		err := withFile(ctx, f.path, func(data []byte) (err error) {
			seconds, err = e.animationFrames(ctx, data, p.LongestSide(), visit)
			return err
		})
		return seconds, err
	case f.Kind == profile.Image:
		img, err := e.readPicture(ctx, f.path, detailFor(p))
		if err != nil {
			return 0, err
		}
		return 0, visit(img, 0)
	}
	return f.streamFrames(ctx, p.LongestSide(), visit)
}

func (f *File) streamFrames(ctx context.Context, side int, visit frameVisitor) (seconds float64, err error) {
	// smallFrame is so few pixels to decode that ffmpeg's threads cost more than they save.
	const smallFrame = 400 * 300
	stream, err := f.videoStream(ctx)
	if err != nil {
		return 0, err
	}
	input := ffmpeg.Input{Path: f.path}
	if stream.Width*stream.Height <= smallFrame {
		input.Options = []string{"-threads", "1", "-filter_threads", "1"}
	}
	// Rounding up takes the frame that is showing at each tick, not the nearest one.
	ticks := fmt.Sprintf("fps=%d:round=up:start_time=0:eof_action=pass", extract.VideoFrameRate)
	filters := []string{"-vf", ticks + "," + fitWithin(side)}
	err = decodeFrames(ctx, input, stream, filters, func(frame *image.NRGBA) error {
		at := seconds
		seconds += 1.0 / extract.VideoFrameRate
		return visit(frame, at)
	})
	if err != nil {
		return 0, err
	}
	return f.header.PlayingTime(ctx, stream, seconds)
}

// videoStream refuses a file that has no video, or is past a limit.
func (f *File) videoStream(ctx context.Context) (*ffmpeg.Stream, error) {
	if err := f.probe(ctx); err != nil {
		return nil, err
	}
	stream := f.header.First(profile.Video)
	if stream == nil {
		return nil, errors.New("the file holds no video")
	}
	var seconds float64
	if f.header.StatesDuration() {
		seconds = f.header.Format.Duration
	}
	return stream, checkVideo(image.Pt(stream.Width, stream.Height), seconds)
}

func checkVideo(size image.Point, seconds float64) error {
	const maxFramePixels = 8192 * 8192 // 8K in any orientation
	if float64(size.X)*float64(size.Y) > maxFramePixels {
		return fmt.Errorf("frames are %d×%d; the limit is %d pixels", size.X, size.Y, maxFramePixels)
	}
	if seconds > extract.MaxVideoSeconds {
		return extract.ErrVideoTooLong
	}
	return nil
}

// poster returns one small upright frame of a video, for a thumbnail.
func (f *File) poster(ctx context.Context) (poster *image.NRGBA, err error) {
	stream, err := f.videoStream(ctx)
	if err != nil {
		return nil, err
	}
	// Videos often open on black, so look a little way in. The pictures may have ended
	// by then, though, if the sound goes on.
	wayIn := []string{"-ss", fmt.Sprintf("%.3f", min(f.header.Format.Duration/4, 30))}
	oneFrame := []string{"-vf", fitWithin(thumbnailSide), "-frames:v", "1"}
	for _, seek := range [][]string{wayIn, nil} {
		input := ffmpeg.Input{Path: f.path, Options: seek}
		err = decodeFrames(ctx, input, stream, oneFrame, func(frame *image.NRGBA) error {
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

// decodeFrames decodes a video stream. HDR is tone-mapped here, once the frames are small: ffmpeg
// can do that only if it was built with zimg, and would do it at their full size.
func decodeFrames(
	ctx context.Context, input ffmpeg.Input, stream *ffmpeg.Stream, options []string, visit func(*image.NRGBA) error,
) error {
	var toneMap *colour.ToneMap
	if codes := stream.HDR(); codes.IsHDR() {
		toneMap = colour.VideoToneMap(codes)
	}
	options = append(options, strings.Fields("-map 0:V:0 -pix_fmt rgba -c:v pam -f image2pipe -")...)
	return stream.Explain(ffmpeg.Decode(ctx, input, options, func(r io.Reader) error {
		frames := frameReader{in: bufio.NewReaderSize(r, 1<<17)} // a frame or more to a system call
		if _, err := frames.in.Peek(1); err != nil {
			return errNoFrames
		}
		for !frames.ended() {
			if err := frames.read(); err != nil {
				return fmt.Errorf("reading a frame from ffmpeg: %w", err)
			}
			if toneMap != nil {
				toneMap.Apply(frames.frame)
			}
			if err := visit(frames.frame); err != nil {
				return err
			}
		}
		return nil
	}))
}

// frameReader reads PAM pictures, each of which is a heading and then plain RGBA.
type frameReader struct {
	in      *bufio.Reader
	heading string
	frame   *image.NRGBA
}

const pamHeading = "P7\nWIDTH %d\nHEIGHT %d\nDEPTH 4\nMAXVAL 255\nTUPLTYPE RGB_ALPHA\nENDHDR\n"

func (r *frameReader) ended() bool {
	_, err := r.in.Peek(1)
	return errors.Is(err, io.EOF)
}

func (r *frameReader) read() error {
	// Fscanf is slow, and the heading is nearly always the same.
	next, _ := r.in.Peek(len(r.heading)) // the next read reports any error
	if r.frame != nil && string(next) == r.heading {
		_, _ = r.in.Discard(len(next)) // it has been peeked
	} else {
		var size image.Point
		if _, err := fmt.Fscanf(r.in, pamHeading, &size.X, &size.Y); err != nil {
			return err
		}
		r.heading = fmt.Sprintf(pamHeading, size.X, size.Y)
		r.frame = image.NewNRGBA(image.Rectangle{Max: size})
	}
	_, err := io.ReadFull(r.in, r.frame.Pix)
	return err
}
