package media

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/semblance/semblance/core/profile"
)

// ErrNoFFmpeg is returned for a file that needs ffmpeg, where that is not installed.
var ErrNoFFmpeg = errors.New("this format needs ffmpeg, which is not on the PATH; " +
	"install it with `apt-get install ffmpeg`, `brew install ffmpeg` or `winget install ffmpeg`")

// ffmpeg is stopped when it gives nothing for ffmpegSilence, or runs for ffmpegLimit.
var (
	ffmpegSilence = time.Minute
	ffmpegLimit   = 6 * time.Hour
)

// containers are those that ffmpeg may open. Playlists are left out: they name other files.
const containers = "aac,ac3,aiff,amr,ape,asf,au,avi,caf,dv,eac3,flac,flv,ivf,matroska,mov,mp3,mpc,mpc8," +
	"mpeg,mpegts,mpegvideo,mxf,nut,ogg,w64,wav,wv,yuv4mpegpipe"

// ffmpeg decodes a local file, and passes ffmpeg's standard output to read, which must
// reach its end unless it fails. before and after are the options around the input.
func ffmpeg(ctx context.Context, path string, before, after []string, read func(io.Reader) error) error {
	return run(ctx, "ffmpeg", path, slices.Concat([]string{"-nostdin"}, before), after, read)
}

func run(ctx context.Context, program, path string, before, after []string, read func(io.Reader) error) error {
	// An absolute path behind "file:" can be neither an option nor a URL.
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	defer time.AfterFunc(ffmpegLimit, func() { stop(fmt.Errorf("%s was stopped at its limit of %v", program, ffmpegLimit)) }).Stop()
	silence := time.AfterFunc(ffmpegSilence, func() { stop(fmt.Errorf("%s was stopped after %v with no output", program, ffmpegSilence)) })
	defer silence.Stop()

	guard := []string{"-v", "error", "-protocol_whitelist", "file", "-format_whitelist", containers}
	command := exec.CommandContext(ctx, program, slices.Concat(guard, before, []string{"-i", "file:" + path}, after)...)
	var complaints firstBytes
	command.Stderr = &complaints
	output, err := command.StdoutPipe()
	if err != nil {
		return err
	}
	if err := command.Start(); errors.Is(err, exec.ErrNotFound) {
		return ErrNoFFmpeg
	} else if err != nil {
		return err
	}
	watched := &watchedReader{Reader: output, silence: silence}
	readErr := read(watched)
	if !watched.ended {
		stop(cmp.Or(readErr, io.ErrClosedPipe))
	}
	if err := command.Wait(); err != nil {
		complaint, _, _ := strings.Cut(strings.ReplaceAll(string(complaints), "file:"+path+": ", ""), "\n")
		return cmp.Or(context.Cause(ctx), fmt.Errorf("%s cannot read it: %s", program, cmp.Or(complaint, err.Error())))
	}
	return readErr
}

type watchedReader struct {
	io.Reader
	silence *time.Timer
	ended   bool
}

func (w *watchedReader) Read(p []byte) (int, error) {
	w.silence.Reset(ffmpegSilence)
	n, err := w.Reader.Read(p)
	w.ended = err == io.EOF
	return n, err
}

// firstBytes keeps the start of what is written to it.
type firstBytes []byte

func (b *firstBytes) Write(p []byte) (int, error) {
	*b = append(*b, p[:min(len(p), 4096-len(*b))]...)
	return len(p), nil
}

// probe tells a video from a sound. Cover art does not make a video.
func probe(ctx context.Context, path string) (kind profile.Media, err error) {
	var report struct {
		Streams []struct {
			Type        string `json:"codec_type"`
			Disposition struct {
				Cover int `json:"attached_pic"`
			} `json:"disposition"`
		} `json:"streams"`
	}
	var text bytes.Buffer
	err = run(ctx, "ffprobe", path, strings.Fields("-of json -show_entries stream=codec_type:stream_disposition=attached_pic"), nil,
		func(r io.Reader) error { _, err := text.ReadFrom(r); return err })
	if err = cmp.Or(err, json.Unmarshal(text.Bytes(), &report)); err != nil {
		return "", err
	}
	for _, stream := range report.Streams {
		if stream.Type == "video" && stream.Disposition.Cover == 0 {
			return profile.Video, nil
		} else if stream.Type == "audio" {
			kind = profile.Audio
		}
	}
	if kind == "" {
		return "", errors.New("the file holds neither video nor sound")
	}
	return kind, nil
}
