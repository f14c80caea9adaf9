package media

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// errNoFFmpeg is returned for a file that needs ffmpeg, where that is not installed.
var errNoFFmpeg = errors.New("this format needs ffmpeg, which is not on the PATH; " +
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
		return errNoFFmpeg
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
