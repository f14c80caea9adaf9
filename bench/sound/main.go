//go:build unix

// Command sound measures the sound profiles, and prints the tables of docs/sound.md.
// It needs ffmpeg, and Chromaprint's fpcalc.
package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/semblance/semblance/core/extract"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/core/sound"
)

func main() {
	var commands struct {
		Quality qualityCommand `cmd:"" help:"Score ranking, copies and excerpts."`
		Speed   speedCommand   `cmd:"" help:"Measure time and peak memory."`
	}
	ctx := kong.Parse(&commands)
	dir, err := os.MkdirTemp("", "sound")
	ctx.FatalIfErrorf(err)
	ctx.FatalIfErrorf(errors.Join(ctx.Run(scratch(dir)), os.RemoveAll(dir)))
}

// scratch is a folder for the files of one run.
type scratch string

type qualityCommand struct {
	Labelled []string `type:"existingdir" help:"Folders of group folders of short sounds."`
	Music    []string `type:"existingdir" help:"Folders with Ogg, FLAC, MP3 or WAV tracks anywhere below them."`
	Excerpts int      `default:"3" help:"How many to cut from each track."`
	Seed     uint64   `default:"1"`
}

func (c qualityCommand) Run(dir scratch) error {
	if err := scoreLabelled(c.Labelled); err != nil || len(c.Music) == 0 {
		return err
	}
	return c.scoreExcerpts(dir)
}

const alike, copies = 0, 1

var profiles = [...]profile.Profile{alike: must(profile.Named(profile.Audio1)), copies: must(profile.Named(profile.AudioCopy1))}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func output(stdin []byte, program string, args ...string) ([]byte, error) {
	command := exec.Command(program, args...)
	var complaints bytes.Buffer
	command.Stdin, command.Stderr = bytes.NewReader(stdin), &complaints
	out, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("%s %q: %w: %s", program, args, err, &complaints)
	}
	return out, nil
}

// ffmpeg takes the options that come before and after its input as words in a string.
func ffmpeg(stdin []byte, before, input, after, out string) ([]byte, error) {
	return output(stdin, "ffmpeg", slices.Concat(strings.Fields("-v error -y "+before), []string{"-i", input}, strings.Fields(after), []string{out})...)
}

// recording is mono samples.
type recording struct {
	samples []float32
	rate    int
}

func (r recording) seconds() float64 { return float64(len(r.samples)) / float64(r.rate) }

func decode(data []byte) (r recording, err error) {
	d, err := sound.NewDecoder(bytes.NewReader(data))
	if err != nil {
		return r, err
	}
	for samples, err := range d.All() {
		if err != nil {
			return r, err
		}
		r = recording{append(r.samples, samples...), d.Rate}
	}
	return r, nil
}

// read decodes a file as the product does, or after ffmpeg has encoded it with some options.
func read(path, options string) (recording, error) {
	data, err := os.ReadFile(path)
	if options != "" {
		data, err = ffmpeg(nil, "", path, options, "-")
	}
	if err != nil {
		return recording{}, err
	}
	r, err := decode(data)
	if errors.Is(err, sound.ErrUnsupported) && options == "" {
		return read(path, "-vn -c:a pcm_f32le -f wav")
	}
	return r, err
}

func (r recording) item(p profile.Profile) (signature.Item, error) {
	s, err := extract.NewSound(p, r.rate)
	if err != nil {
		return signature.Item{}, err
	}
	_ = s.Write(r.samples) // Item repeats the error
	return s.Item()
}

// items returns an item for each profile.
func (r recording) items(id string) (all [len(profiles)]signature.Item, err error) {
	for i, p := range profiles {
		if all[i], err = r.item(p); err != nil {
			return all, fmt.Errorf("%s: %w", id, err)
		}
		all[i].ID = id
	}
	return all, nil
}

func percent(n, of int) string { return fmt.Sprintf("%.1f%%", 100*float64(n)/float64(of)) }

func printRow(cells ...any) {
	for _, cell := range cells {
		fmt.Print("| ", cell, " ")
	}
	fmt.Println("|")
}

func printHead(cells ...any) {
	fmt.Println()
	printRow(cells...)
	fmt.Println(strings.Repeat("|---", len(cells)) + "|")
}
