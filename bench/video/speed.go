//go:build unix

package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/edge/media"
)

type speedCommand struct {
	Photos string   `arg:"" type:"existingdir" help:"A folder of JPEG photos, from which the videos are made."`
	Also   []string `type:"existingfile" help:"More videos to time."`
	Work   string   `help:"A folder in which to keep the videos that are made, for the next run."`
}

// usage is what one extraction took, in a process of its own.
type usage struct {
	ours, wall       time.Duration
	peak, ffmpegPeak int64 // KiB on Linux, bytes on macOS
}

func (s *speedCommand) Run() error {
	w, remove := temporary(s.Work)
	defer remove()
	random := rand.New(rand.NewPCG(1, 0))
	photo := shuffledPhotos(s.Photos, 1, random)[0]
	looped := func(width, height, rate, seconds int) string {
		return w.make("-stream_loop", fmt.Sprint(seconds/10-1), "-i", w.film(photo, width, height, rate, 10, random), "-c", "copy")
	}
	short := looped(320, 180, 15, 360)
	videos := [][2]string{{"320×180, 15 fps, 6 min", short}, {"640×360, 30 fps, 2 min", looped(640, 360, 30, 120)}, {"1280×720, 30 fps, 1 min", looped(1280, 720, 30, 60)}}
	for _, path := range s.Also {
		videos = append(videos, [2]string{path, path})
	}

	printHeader("H.264 video", "Profile", "ffmpeg decoding alone, CPU", "Our process, CPU", "Our share", "File to item, elapsed")
	for _, video := range videos {
		state := runFFmpeg("-threads", "1", "-i", video[1], "-an", "-f", "null", "-")
		decoding := state.UserTime() + state.SystemTime()
		for _, p := range profiles {
			u := extractOnce(video[1], p)
			printRow(video[0], "`"+p.Name+"`", decoding.Round(time.Millisecond).String(), u.ours.Round(time.Millisecond).String(),
				fmt.Sprintf("%.2f", u.ours.Seconds()/decoding.Seconds()), u.wall.Round(time.Millisecond).String())
		}
	}

	hour := w.make("-stream_loop", "9", "-i", short, "-c", "copy")
	printHeader("Profile", "Our peak, 6 min (KiB)", "1 h", "Ratio", "ffmpeg's peak, 6 min", "1 h", "Ratio of the sums")
	for _, p := range profiles {
		a, b := extractOnce(short, p), extractOnce(hour, p)
		printRow("`"+p.Name+"`", fmt.Sprint(a.peak), fmt.Sprint(b.peak), fmt.Sprintf("%.2f", float64(b.peak)/float64(a.peak)),
			fmt.Sprint(a.ffmpegPeak), fmt.Sprint(b.ffmpegPeak), fmt.Sprintf("%.2f", float64(b.peak+b.ffmpegPeak)/float64(a.peak+a.ffmpegPeak)))
	}
	return nil
}

func extractOnce(path string, p profile.Profile) (u usage) {
	command := exec.Command(must(os.Executable()), "once", p.Name, path)
	command.Stderr = os.Stderr
	must(fmt.Sscan(string(must(command.Output())), &u.ours, &u.wall, &u.peak, &u.ffmpegPeak))
	return u
}

type onceCommand struct {
	Profile string `arg:""`
	Path    string `arg:""`
}

func (o *onceCommand) Run() error {
	used := func(who int) (cpu, peak int64) {
		var r syscall.Rusage
		check(syscall.Getrusage(who, &r))
		return r.Utime.Nano() + r.Stime.Nano(), r.Maxrss
	}
	before, _ := used(syscall.RUSAGE_SELF)
	start := time.Now()
	must(new(media.Extractor).File(context.Background(), o.Path, must(profile.Named(o.Profile))))
	wall := time.Since(start)
	after, peak := used(syscall.RUSAGE_SELF)
	_, ffmpegPeak := used(syscall.RUSAGE_CHILDREN)
	_, err := fmt.Println(after-before, int64(wall), peak, ffmpegPeak)
	return err
}
