//go:build unix

package main

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"time"
)

type speedCommand struct {
	Track     string `arg:"" type:"existingfile" help:"Music, which is repeated to each length."`
	Semblance string `default:"bin/semblance" type:"existingfile"`
}

const timedSeconds = 120

func (c speedCommand) Run(dir scratch) error {
	source := filepath.Join(string(dir), "track.wav")
	if _, err := ffmpeg(nil, "-stream_loop -1", c.Track, fmt.Sprint("-vn -ar 44100 -ac 2 -t ", timedSeconds), source); err != nil {
		return err
	}
	// Memory comes first: a child's peak is never below its parent's.
	if err := c.memory(source); err != nil {
		return err
	}
	if err := c.files(source); err != nil {
		return err
	}
	r, err := read(source, "")
	if err != nil {
		return err
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	printHead("Samples at 44.1 kHz to signatures, one core", "Real time")
	for _, p := range profiles {
		speed, err := best(func() error { _, err := r.item(p); return err })
		if err != nil {
			return err
		}
		printRow(p.Name, speed)
	}
	return nil
}

// best gives the quickest of three runs as a multiple of real time.
func best(job func() error) (string, error) {
	quickest := math.Inf(1)
	for range 3 {
		start := time.Now()
		if err := job(); err != nil {
			return "", err
		}
		quickest = min(quickest, time.Since(start).Seconds())
	}
	return fmt.Sprintf("%.0f×", timedSeconds/quickest), nil
}

func (c speedCommand) extract(profile, path string) *exec.Cmd {
	command := exec.Command(c.Semblance, "extract", "--profile", profile, path)
	command.Stderr = os.Stderr
	return command
}

func (c speedCommand) files(source string) error {
	printHead("Stereo file to signatures", profiles[alike].Name, profiles[copies].Name, "fpcalc")
	for _, format := range []string{"wav", "flac", "mp3", "ogg"} {
		path, row := source+"."+format, []any{format}
		if _, err := ffmpeg(nil, "", source, "", path); err != nil {
			return err
		}
		for _, job := range []func() error{
			func() error { return c.extract(profiles[alike].Name, path).Run() },
			func() error { return c.extract(profiles[copies].Name, path).Run() },
			func() error { _, err := fpcalc(path); return err },
		} {
			speed, err := best(job)
			if err != nil {
				return err
			}
			row = append(row, speed)
		}
		printRow(row...)
	}
	return nil
}

func (c speedCommand) memory(source string) error {
	var megabytes [len(profiles)][2]float64
	for length, minutes := range []int{6, 60} {
		path := source + ".long.wav"
		if _, err := ffmpeg(nil, "-stream_loop -1", source, fmt.Sprint("-ac 1 -t ", 60*minutes), path); err != nil {
			return err
		}
		for i, p := range profiles {
			command := c.extract(p.Name, path)
			if err := command.Run(); err != nil {
				return err
			}
			megabytes[i][length] = float64(command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1e6
			if runtime.GOOS != "darwin" {
				megabytes[i][length] *= 1024
			}
		}
	}
	printHead("Peak memory of `semblance extract`", "6 minutes", "60 minutes", "Ratio")
	for i, m := range megabytes {
		printRow(profiles[i].Name, fmt.Sprintf("%.1f MB", m[0]), fmt.Sprintf("%.1f MB", m[1]), fmt.Sprintf("%.2f", m[1]/m[0]))
	}
	return nil
}
