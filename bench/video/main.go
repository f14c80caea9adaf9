//go:build unix

// Command video measures the video profiles, and writes its tables to docs/measurements/video.md. It needs
// ffmpeg. `make bench-video` runs it.
package main

import (
	"os"

	"github.com/alecthomas/kong"

	"github.com/semblance/semblance/bench/internal/must"
	"github.com/semblance/semblance/core/profile"
)

type options struct {
	Photos string      `required:"" type:"existingdir" help:"Unrelated JPEG photos, from which videos are made."`
	Page   string      `default:"docs/measurements/video.md" type:"existingfile"`
	Work   videoFolder `help:"A folder in which to keep the videos that are made, for the next run."`

	Quality qualityCommand `cmd:"" help:"Measure how the profiles for likeness rank copies and like scenes."`
	Copies  copiesCommand  `cmd:"" help:"Measure which edits are called copies, and where."`
	Scale   scaleCommand   `cmd:"" help:"Measure a search for copies among ever more hours."`
	Speed   speedCommand   `cmd:"" help:"Measure time beside ffmpeg's, and peak memory."`
	Fit     fitCommand     `cmd:"" help:"Fit the map of the default profile."`
	Once    onceCommand    `cmd:"" hidden:""`
}

func main() {
	var o options
	ctx := kong.Parse(&o)
	if o.Work == "" {
		o.Work = videoFolder(must.Get(os.MkdirTemp("", "video")))
		defer os.RemoveAll(string(o.Work))
	}
	must.Do(ctx.Run(&o))
}

var (
	likenessProfiles = []profile.Profile{
		must.Get(profile.Named(profile.Video1)), must.Get(profile.Named(profile.VideoClassic1)),
	}
	copyProfile    = must.Get(profile.Named(profile.VideoCopy2))
	oldCopyProfile = must.Get(profile.Named(profile.VideoCopy1))
)
