//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"syscall"
	"time"

	"github.com/semblance/semblance/bench/internal/must"
	"github.com/semblance/semblance/bench/internal/report"
	"github.com/semblance/semblance/core/extract"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/media"
)

type speedCommand struct{}

// usage is what one extraction took, in a process of its own.
type usage struct {
	ours, wall       time.Duration
	peak, ffmpegPeak int64 // KiB on Linux, bytes on macOS
	size             int
}

func (speedCommand) Run(o *options) error {
	profiles := append(slices.Clone(likenessProfiles), copyProfile)
	random := rand.New(rand.NewPCG(1, 0))
	photo := shuffledPhotos(o.Photos, 1, random)[0]
	film := func(width, height, rate int) string { return o.Work.film(photo, width, height, rate, 10, random) }
	looped := func(tenSeconds string, seconds int) string {
		return o.Work.make("-stream_loop", fmt.Sprint(seconds/10-1), "-i", tenSeconds, "-c", "copy")
	}
	times := report.NewTable("Our share of ffmpeg's decoding time, H.264",
		"`video`", "`video-classic`", "`video-copy`", "File to `video`, times real time")
	type format struct{ width, height, rate, seconds int }
	for _, v := range []format{{320, 180, 15, 360}, {640, 360, 30, 120}, {1280, 720, 30, 60}} {
		path := looped(film(v.width, v.height, v.rate), v.seconds)
		state := runFFmpeg("-threads", "1", "-i", path, "-an", "-f", "null", "-")
		decoding := state.UserTime() + state.SystemTime()
		row := []any{fmt.Sprintf("%d×%d at %d fps", v.width, v.height, v.rate)}
		var walls []float64
		for _, p := range profiles {
			u := o.extractOnce(path, p)
			row = append(row, fmt.Sprintf("%.2f", u.ours.Seconds()/decoding.Seconds()))
			walls = append(walls, u.wall.Seconds())
		}
		times.Row(append(row, report.Digits(float64(v.seconds)/walls[0]))...)
	}

	// Our memory does not depend on a frame's size, so the long video is a small one.
	small := film(128, 72, extract.VideoFrameRate)
	memory := report.NewTable("Profile", "Our peak, 6 minutes", "An hour", "Ratio",
		"ffmpeg's peak, an hour", "An hour in binary")
	for _, p := range profiles {
		short, hour := o.extractOnce(looped(small, 360), p), o.extractOnce(looped(small, 3600), p)
		memory.Row(
			"`"+p.Name+"`",
			megabytes(short.peak),
			megabytes(hour.peak),
			fmt.Sprintf("%.2f", float64(hour.peak)/float64(short.peak)),
			megabytes(hour.ffmpegPeak),
			fmt.Sprintf("%.1f MB", float64(hour.size)/1e6),
		)
	}
	return errors.Join(times.Publish(o.Page, "speed"), memory.Publish(o.Page, "memory"))
}

func megabytes(peak int64) string {
	if runtime.GOOS != "darwin" {
		peak *= 1024
	}
	return fmt.Sprintf("%.0f MB", float64(peak)/1e6)
}

func (o *options) extractOnce(path string, p profile.Profile) (u usage) {
	command := exec.Command(must.Get(os.Executable()), "once", "--photos", o.Photos, "--page", o.Page, p.Name, path)
	command.Stderr = os.Stderr
	must.Get(fmt.Sscan(string(must.Get(command.Output())), &u.ours, &u.wall, &u.peak, &u.ffmpegPeak, &u.size))
	return u
}

type onceCommand struct {
	Profile string `arg:""`
	Path    string `arg:""`
}

func (o *onceCommand) Run() error {
	used := func(who int) (cpu, peak int64) {
		var r syscall.Rusage
		must.Do(syscall.Getrusage(who, &r))
		return r.Utime.Nano() + r.Stime.Nano(), r.Maxrss
	}
	before, _ := used(syscall.RUSAGE_SELF)
	start := time.Now()
	it := must.Get(new(media.Extractor).File(context.Background(), o.Path, must.Get(profile.Named(o.Profile))))
	wall := time.Since(start)
	after, peak := used(syscall.RUSAGE_SELF)
	_, ffmpegPeak := used(syscall.RUSAGE_CHILDREN)
	stored := signature.AppendItem(nil, must.Get(it.Stored()))
	_, err := fmt.Println(after-before, int64(wall), peak, ffmpegPeak, len(stored))
	return err
}
