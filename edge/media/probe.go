package media

import (
	"bufio"
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/semblance/semblance/core/extract"
)

// maxVideoPixels admits 8K frames in any orientation.
const maxVideoPixels = 8192 * 8192

// videoHeader is what a file declares, as ffprobe reports it.
type videoHeader struct {
	Streams []struct {
		Index  int `json:"index"`
		Width  int `json:"width"`
		Height int `json:"height"`
	} `json:"streams"`
	Format struct {
		Name     string  `json:"format_name"`
		Start    float64 `json:"start_time,string"`
		Duration float64 `json:"duration,string"`
	} `json:"format"`
}

// readVideoHeader refuses a file that has no video, or is past a limit.
func readVideoHeader(ctx context.Context, path string) (h videoHeader, err error) {
	options := strings.Fields("-of json -select_streams V:0 -show_entries stream=index,width,height:format=format_name,start_time,duration")
	err = run(ctx, "ffprobe", path, options, nil, func(r io.Reader) error { return json.UnmarshalRead(r, &h) })
	switch {
	case err != nil:
		return h, err
	case len(h.Streams) == 0:
		return h, errors.New("the file holds no video")
	case h.Streams[0].Width*h.Streams[0].Height > maxVideoPixels:
		return h, fmt.Errorf("frames are %d×%d; the limit is %d pixels", h.Streams[0].Width, h.Streams[0].Height, maxVideoPixels)
	case h.statesDuration() && h.Format.Duration > extract.MaxVideoSeconds:
		return h, extract.ErrVideoTooLong
	}
	return h, nil
}

// statesDuration is false for the containers whose duration ffmpeg estimates.
func (h videoHeader) statesDuration() bool {
	return strings.HasPrefix(h.Format.Name, "mov") || strings.HasPrefix(h.Format.Name, "matroska")
}

// playingTime settles how long a video is, given the seconds that were decoded. If those
// fall short of the header, then the sound goes on, or the last frame is held, or the
// file is cut off, which ffmpeg does not count as a failure. The packets tell which.
func (h videoHeader) playingTime(ctx context.Context, path string, decoded float64) (float64, error) {
	const slack = 0.5 // seconds
	if !h.statesDuration() || decoded >= h.Format.Duration-slack {
		return decoded, nil
	}
	fileEnd, videoEnd, longestHold := 0.0, h.Format.Start, 0.0
	options := strings.Fields("-of csv=p=0 -show_entries packet=stream_index,pts_time,duration_time")
	err := run(ctx, "ffprobe", path, options, nil, func(r io.Reader) error {
		lines := bufio.NewScanner(r)
		for lines.Scan() {
			var stream int
			var start, length float64
			_, _ = fmt.Sscanf(lines.Text(), "%d,%f,%f", &stream, &start, &length) // a missing time is N/A, and stays 0
			if fileEnd = max(fileEnd, start+length); stream == h.Streams[0].Index {
				videoEnd, longestHold = max(videoEnd, start+length), max(longestHold, start-videoEnd)
			}
		}
		return lines.Err()
	})
	if err != nil {
		return 0, err
	}
	// Matroska need not say how long a frame is held, and the last may be as long as any.
	if fileEnd+longestHold < h.Format.Duration-slack {
		return 0, fmt.Errorf("the file is cut off: it ends after %.1f of its %.1f seconds", fileEnd, h.Format.Duration)
	}
	return max(decoded, videoEnd-h.Format.Start), nil
}
