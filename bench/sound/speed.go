//go:build unix

package main

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/semblance/semblance/bench/internal/must"
	"github.com/semblance/semblance/bench/internal/report"
	"github.com/semblance/semblance/core/profile"
)

type speedCommand struct {
	Semblance string `default:"bin/semblance" type:"existingfile"`
}

const timedSeconds = 240

var profiles = []profile.Profile{alike, copies}

func (c speedCommand) Run(o *options) error {
	source := filepath.Join(o.scratch, "track.wav")
	ffmpeg(nil, "-stream_loop -1", o.tracks()[0], fmt.Sprint("-vn -ar 44100 -ac 2 -t ", timedSeconds), source)
	// Memory comes first: a child's peak is never below its parent's.
	return errors.Join(c.memory(source).Publish(o.Page, "memory"), c.times(source).Publish(o.Page, "speed"))
}

func realTimes(d time.Duration) string { return fmt.Sprintf("%.0f", timedSeconds/d.Seconds()) }

// timeJob gives the best speed of five runs by elapsed time, and then by the processor time that the job returns.
func timeJob(job func() time.Duration) string {
	elapsed, processor := time.Duration(math.MaxInt64), time.Duration(math.MaxInt64)
	for range 5 {
		start := time.Now()
		processor = min(processor, job())
		elapsed = min(elapsed, time.Since(start))
	}
	return realTimes(elapsed) + " (" + realTimes(processor) + ")"
}

func timeProgram(program string, args ...string) string {
	return timeJob(func() time.Duration {
		_, used := run(nil, program, args...)
		return used.UserTime() + used.SystemTime()
	})
}

func (c speedCommand) times(source string) *report.Table {
	t := report.NewTable("Times real time, from", "`audio`", "`audio-copy`", "`fpcalc`")
	for _, format := range []struct{ name, extension string }{
		{"WAV", ".wav"}, {"FLAC", ".flac"}, {"MP3 at 128 kbit/s", ".mp3"}, {"Ogg Vorbis, through ffmpeg", ".ogg"},
	} {
		path, row := source+format.extension, []any{format.name}
		ffmpeg(nil, "", source, "", path)
		for _, p := range profiles {
			row = append(row, timeProgram(c.Semblance, "extract", "--profile", p.Name, path))
		}
		t.Row(append(row, timeProgram("fpcalc", append(fpcalcOptions, path)...))...)
	}
	r, row := read(source, ""), []any{"Samples"}
	for _, p := range profiles {
		row = append(row, timeJob(func() time.Duration {
			before := report.ProcessorTime()
			r.item(p, "")
			return report.ProcessorTime() - before
		}))
	}
	t.Row(append(row, "")...)
	return t
}

func (c speedCommand) memory(source string) *report.Table {
	var paths [2]string
	for i, minutes := range []int{6, 60} {
		paths[i] = fmt.Sprint(source, minutes, ".wav")
		ffmpeg(nil, "-stream_loop -1", source, fmt.Sprint("-ac 1 -ar 16000 -t ", 60*minutes), paths[i])
	}
	t, data := report.NewTable("Peak memory", "Profile", "6 minutes", "An hour", "Ratio"), source+".data"
	for _, command := range [][]string{{"extract"}, {"extract", "--binary"}, {"index"}} {
		for _, p := range profiles {
			var megabytes [2]float64
			for i, path := range paths {
				args := append(command, "--profile", p.Name, path)
				if command[0] == "index" {
					args = append(args, "--data", data)
				}
				_, used := run(nil, c.Semblance, args...)
				megabytes[i] = peakMegabytes(used)
				must.Do(os.RemoveAll(data))
			}
			t.Row("`"+strings.Join(command, " ")+"`", "`"+p.Name+"`", fmt.Sprintf("%.0f MB", megabytes[0]),
				fmt.Sprintf("%.0f MB", megabytes[1]), fmt.Sprintf("%.2f", megabytes[1]/megabytes[0]))
		}
	}
	return t
}

func peakMegabytes(used *os.ProcessState) float64 {
	peak := float64(used.SysUsage().(*syscall.Rusage).Maxrss) / 1e6
	if runtime.GOOS != "darwin" {
		peak *= 1024
	}
	return peak
}
