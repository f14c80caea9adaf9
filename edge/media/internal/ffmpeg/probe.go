package ffmpeg

import (
	"bufio"
	"context"
	"encoding/json/v2"
	"fmt"
	"image"
	"io"
	"math"
	"strings"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/edge/media/internal/colour"
)

// Header is what a file declares, as ffprobe reports it.
type Header struct {
	Streams []Stream `json:"streams"`
	Format  struct {
		Name     string  `json:"format_name"`
		Start    float64 `json:"start_time,string"`
		Duration float64 `json:"duration,string"`
	} `json:"format"`
	input Input
}

// Stream is one track of a file. A still picture is a video stream.
type Stream struct {
	Index       int           `json:"index"`
	Kind        profile.Media `json:"codec_type"`
	Codec       string        `json:"codec_name"`
	CodecTag    string        `json:"codec_tag_string"`
	Width       int           `json:"width"`
	Height      int           `json:"height"`
	Primaries   string        `json:"color_primaries"`
	Transfer    string        `json:"color_transfer"`
	Disposition struct {
		Cover int `json:"attached_pic"`
	} `json:"disposition"`
	SideData []struct {
		Rotation float64 `json:"rotation"`
	} `json:"side_data_list"`
}

const probedEntries = "stream=index,codec_type,codec_name,codec_tag_string,width,height," +
	"color_primaries,color_transfer" +
	":stream_disposition=attached_pic:stream_side_data=rotation:format=format_name,start_time,duration"

// Probe reads a file's header.
func Probe(ctx context.Context, in Input) (*Header, error) {
	h := &Header{input: in}
	report := []string{"-of", "json", "-show_entries", probedEntries}
	err := run(ctx, "ffprobe", in, report, func(r io.Reader) error { return json.UnmarshalRead(r, h) })
	if err != nil {
		return nil, err
	}
	return h, nil
}

// First returns the first stream of a kind, or nil. Cover art is not a video.
func (h *Header) First(kind profile.Media) *Stream {
	for i, s := range h.Streams {
		if s.Kind == kind && s.Disposition.Cover == 0 {
			return &h.Streams[i]
		}
	}
	return nil
}

// Count returns the number of streams of a kind.
func (h *Header) Count(kind profile.Media) (n int) {
	for _, s := range h.Streams {
		if s.Kind == kind && s.Disposition.Cover == 0 {
			n++
		}
	}
	return n
}

// UprightSize is the size of a video's frames once they are turned as the file asks.
func (s *Stream) UprightSize() image.Point {
	for _, data := range s.SideData {
		if math.Abs(math.Remainder(data.Rotation, 180)) > 45 {
			return image.Pt(s.Height, s.Width)
		}
	}
	return image.Pt(s.Width, s.Height)
}

// HDR returns the colour space of a stream in PQ or HLG, and otherwise zero.
func (s *Stream) HDR() colour.Codes {
	transfer := map[string]uint8{"smpte2084": colour.PQ, "arib-std-b67": colour.HLG}[s.Transfer]
	if transfer == 0 {
		return colour.Codes{}
	}
	primaries, ok := map[string]uint8{"bt709": colour.BT709, "smpte432": colour.DisplayP3}[s.Primaries]
	if !ok {
		primaries = colour.BT2020
	}
	return colour.Codes{Primaries: primaries, Transfer: transfer}
}

// Explain names the stream's codec, if an error says that ffmpeg has no decoder for it.
func (s *Stream) Explain(err error) error {
	if !LacksDecoder(err) {
		return err
	}
	codec := s.Codec
	if codec == "" {
		codec = s.CodecTag
	}
	return fmt.Errorf("its %s is coded as %q, which needs a newer or fuller build of ffmpeg", s.Kind, codec)
}

// StatesDuration is false for the containers whose duration ffmpeg estimates.
func (h *Header) StatesDuration() bool {
	return strings.HasPrefix(h.Format.Name, "mov") || strings.HasPrefix(h.Format.Name, "matroska")
}

// PlayingTime settles how long a stream is, given the seconds that were decoded. If those
// fall short of the header, then another goes on, or the last frame is held, or the
// file is cut off, which ffmpeg does not count as a failure. The packets tell which.
func (h *Header) PlayingTime(ctx context.Context, s *Stream, decoded float64) (float64, error) {
	const slack = 0.5 // seconds
	if !h.StatesDuration() || decoded >= h.Format.Duration-slack {
		return decoded, nil
	}
	var fileEnd, longestHold float64
	streamEnd := h.Format.Start
	report := strings.Fields("-of csv=p=0 -show_entries packet=stream_index,pts_time,duration_time")
	err := run(ctx, "ffprobe", h.input, report, func(r io.Reader) error {
		lines := bufio.NewScanner(r)
		for lines.Scan() {
			var index int
			var start, length float64
			_, _ = fmt.Sscanf(lines.Text(), "%d,%f,%f", &index, &start, &length) // a missing time is N/A, and stays 0
			fileEnd = max(fileEnd, start+length)
			if index == s.Index {
				longestHold = max(longestHold, start-streamEnd)
				streamEnd = max(streamEnd, start+length)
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
