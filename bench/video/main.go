//go:build unix

// Command video measures the video profiles, and prints Markdown tables.
//
//	go run ./bench/video quality CLIPS PHOTOS
//	go run ./bench/video speed PHOTOS
//
// docs/video.md describes the method.
package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/semblance/semblance/core/profile"
)

func main() {
	var commands struct {
		Quality qualityCommand `cmd:"" help:"Measure ranking, excerpts, edited copies and false matches."`
		Speed   speedCommand   `cmd:"" help:"Measure time beside ffmpeg's, and peak memory."`
		Fit     fitCommand     `cmd:"" help:"Fit the map of the default profile."`
		Once    onceCommand    `cmd:"" hidden:""`
	}
	command := kong.Parse(&commands)
	command.FatalIfErrorf(command.Run())
}

// must ends the run at the first failure, since a table with gaps is of no use.
func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

var profiles = []profile.Profile{must(profile.Named("video")), must(profile.Named("video-classic")), must(profile.Named("video-copy"))}

func printRow(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }

func printHeader(cells ...string) {
	fmt.Println()
	printRow(cells...)
	fmt.Println(strings.Repeat("|---", len(cells)) + "|")
}
