package media

import (
	"bufio"
	"context"
	"encoding/json/v2"
	"fmt"
	"io"
	"strings"

	"github.com/semblance/semblance/core/profile"
)

// header is what a sound or video file declares, as ffprobe reports it.
type header struct {
	Streams []stream `json:"streams"`
	Format  struct {
		Name     string  `json:"format_name"`
		Start    float64 `json:"start_time,string"`
		Duration float64 `json:"duration,string"`
	} `json:"format"`
}

type stream struct {
	Index       int           `json:"index"`
	Kind        profile.Media `json:"codec_type"`
	Width       int           `json:"width"`
	Height      int           `json:"height"`
	Disposition struct {
		Cover int `json:"attached_pic"`
	} `json:"disposition"`
}

var probeOptions = strings.Fields("-of json -show_entries " +
	"stream=index,codec_type,width,height:stream_disposition=attached_pic:format=format_name,start_time,duration")

// probe reads f's header, unless that has been done.
func (f *File) probe(ctx context.Context) error {
	if f.header != nil {
		return nil
	}
	f.header = new(header)
	return run(ctx, "ffprobe", f.path, probeOptions, nil, func(r io.Reader) error { return json.UnmarshalRead(r, f.header) })
}

// first returns the first stream of a kind, or nil. Cover art is not a video.
func (h *header) first(kind profile.Media) *stream {
	for i, s := range h.Streams {
		if s.Kind == kind && s.Disposition.Cover == 0 {
			return &h.Streams[i]
		}
	}
	return nil
}

// statesDuration is false for the containers whose duration ffmpeg estimates.
func (h *header) statesDuration() bool {
	return strings.HasPrefix(h.Format.Name, "mov") || strings.HasPrefix(h.Format.Name, "matroska")
}

// playingTime settles how long a stream is, given the seconds that were decoded. If those
// fall short of the header, then another goes on, or the last frame is held, or the
// file is cut off, which ffmpeg does not count as a failure. The packets tell which.
func (f *File) playingTime(ctx context.Context, s *stream, decoded float64) (float64, error) {
	const slack = 0.5 // seconds
	h := f.header
	if !h.statesDuration() || decoded >= h.Format.Duration-slack {
		return decoded, nil
	}
	fileEnd, streamEnd, longestHold := 0.0, h.Format.Start, 0.0
	options := strings.Fields("-of csv=p=0 -show_entries packet=stream_index,pts_time,duration_time")
	err := run(ctx, "ffprobe", f.path, options, nil, func(r io.Reader) error {
		lines := bufio.NewScanner(r)
		for lines.Scan() {
			var index int
			var start, length float64
			_, _ = fmt.Sscanf(lines.Text(), "%d,%f,%f", &index, &start, &length) // a missing time is N/A, and stays 0
			if fileEnd = max(fileEnd, start+length); index == s.Index {
				streamEnd, longestHold = max(streamEnd, start+length), max(longestHold, start-streamEnd)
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
	return max(decoded, streamEnd-h.Format.Start), nil
}
