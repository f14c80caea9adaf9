// Package ffmpeg runs the installed ffmpeg and ffprobe on one input, and lets them open nothing else.
package ffmpeg

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// ErrNotInstalled is returned where ffmpeg or ffprobe cannot be found.
var ErrNotInstalled = errors.New("this format needs ffmpeg, which is not on the PATH; " +
	"install it with `apt-get install ffmpeg`, `brew install ffmpeg` or `winget install ffmpeg`")

// A program is stopped when it gives nothing for longestSilence, or runs for longestRun.
const (
	longestSilence = time.Minute
	longestRun     = 6 * time.Hour
)

// Input is what ffmpeg reads.
type Input struct {
	// Path is a local file. If it is empty, Stream is read instead.
	Path   string
	Stream io.Reader
	// Demuxer, if set, is the only one that is tried. Otherwise ffmpeg chooses among containers.
	Demuxer string
	// Options are further options for the input.
	Options []string
}

// arguments keeps ffmpeg to the input's protocol, and to demuxers that follow no reference.
func (in Input) arguments() (arguments []string, url string, err error) {
	protocol, url := "pipe", "pipe:0"
	if in.Path != "" {
		// An absolute path behind "file:" can be neither an option nor a URL.
		path, err := filepath.Abs(in.Path)
		if err != nil {
			return nil, "", err
		}
		protocol, url = "file", "file:"+path
	}
	demuxers := []string{"-format_whitelist", strings.Join(strings.Fields(containers), ",")}
	if in.Demuxer != "" {
		demuxers = []string{"-f", in.Demuxer}
	}
	guard := []string{"-v", "error", "-protocol_whitelist", protocol}
	return slices.Concat(guard, demuxers, in.Options, []string{"-i", url}), url, nil
}

// Decode runs ffmpeg with some output options, and passes its standard output to read, which must
// reach the end unless it fails.
func Decode(ctx context.Context, in Input, output []string, read func(io.Reader) error) error {
	in.Options = slices.Concat([]string{"-nostdin"}, in.Options)
	return run(ctx, "ffmpeg", in, output, read)
}

func run(ctx context.Context, program string, in Input, output []string, read func(io.Reader) error) error {
	arguments, url, err := in.arguments()
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	stopAfter := func(wait time.Duration, reason string) *time.Timer {
		return time.AfterFunc(wait, func() { stop(fmt.Errorf("%s was stopped after %v%s", program, wait, reason)) })
	}
	defer stopAfter(longestRun, ", which is its limit").Stop()
	silence := stopAfter(longestSilence, " with no output")
	defer silence.Stop()

	var complaints firstBytes
	command := exec.CommandContext(ctx, program, slices.Concat(arguments, output)...)
	command.Stdin = in.Stream
	command.Stderr = &complaints
	stdout, err := command.StdoutPipe()
	if err != nil {
		return err
	}
	err = command.Start()
	if errors.Is(err, exec.ErrNotFound) {
		return ErrNotInstalled
	}
	if err != nil {
		return err
	}
	watched := &watchedReader{Reader: stdout, silence: silence}
	readErr := read(watched)
	if !watched.ended {
		stop(readErr)
	}
	exitErr := command.Wait()
	switch {
	case exitErr == nil:
		return readErr
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case len(complaints) == 0:
		return &Refusal{program, exitErr.Error()}
	}
	return &Refusal{program, strings.ReplaceAll(string(complaints), url+": ", "")}
}

// Refusal is the error of a program that ran and failed.
type Refusal struct{ program, complaints string }

// speaker is the name and address with which a part of ffmpeg begins a line.
var speaker = regexp.MustCompile(`^(\[[^]]* @ [^]]*\] )+`)

func (r *Refusal) Error() string {
	first, _, _ := strings.Cut(r.complaints, "\n")
	return fmt.Sprintf("%s cannot read it: %s", r.program, speaker.ReplaceAllString(strings.TrimSpace(first), ""))
}

// How ffmpeg 5 to 8 word two kinds of failure, which have no exit status of their own.
var (
	missingPart   = regexp.MustCompile(`(?i)decoder .*not found|no decoder found|unknown input format|unknown decoder`)
	tooManyPixels = regexp.MustCompile(`exceeds specified max pixel count|Picture size \d+x\d+ is invalid`)
)

// LacksDecoder reports an error that another build of ffmpeg might not give.
func LacksDecoder(err error) bool { return complains(err, missingPart) }

// HasTooManyPixels reports an error for a picture past the option -max_pixels.
func HasTooManyPixels(err error) bool { return complains(err, tooManyPixels) }

func complains(err error, of *regexp.Regexp) bool {
	refusal, ok := errors.AsType[*Refusal](err)
	return ok && of.MatchString(refusal.complaints)
}

// watchedReader puts off a timer for as long as it is being read.
type watchedReader struct {
	io.Reader
	silence *time.Timer
	ended   bool
}

func (w *watchedReader) Read(p []byte) (int, error) {
	w.silence.Reset(longestSilence)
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
