//go:build unix

// Command sound measures the sound profiles, and writes its tables to docs/measurements/sound.md. It needs
// ffmpeg, and Chromaprint's fpcalc. `make bench-sound` runs it.
package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/semblance/semblance/bench/internal/must"
	"github.com/semblance/semblance/core/extract"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/core/sound"
)

type options struct {
	Music []string `required:"" type:"existingdir" help:"Folders with Ogg, FLAC, MP3 or WAV tracks anywhere below them."`
	Page  string   `default:"docs/measurements/sound.md" type:"existingfile"`

	Quality qualityCommand `cmd:"" help:"Score ranking, copies and excerpts."`
	Speed   speedCommand   `cmd:"" help:"Measure time and peak memory."`

	scratch string // a folder for the files of one run
}

func main() {
	var o options
	ctx := kong.Parse(&o)
	o.scratch = must.Get(os.MkdirTemp("", "sound"))
	defer os.RemoveAll(o.scratch)
	must.Do(ctx.Run(&o))
}

type qualityCommand struct {
	Sounds   []string `required:"" type:"existingdir" help:"Folders of group folders of short sounds."`
	Excerpts int      `default:"3" help:"How many to cut from each track."`
	Seed     uint64   `default:"1"`
}

func (c qualityCommand) Run(o *options) error {
	return errors.Join(scoreLabelled(c.Sounds).Publish(o.Page, "labelled"), c.scoreExcerpts(o).Publish(o.Page, "excerpts"))
}

const alike, copies = 0, 1

var profiles = [...]profile.Profile{alike: must.Get(profile.Named(profile.Audio1)), copies: must.Get(profile.Named(profile.AudioCopy1))}

// methods names the profiles, and then the peer.
var methods = []string{alike: "`audio`", copies: "`audio-copy`", "Chromaprint"}

func (o *options) tracks() (paths []string) {
	for _, dir := range o.Music {
		must.Do(filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
			if slices.Contains([]string{".ogg", ".flac", ".mp3", ".wav"}, filepath.Ext(path)) {
				paths = append(paths, path)
			}
			return err
		}))
	}
	if len(paths) == 0 {
		panic("the folders of music hold no track")
	}
	return paths
}

// run returns a program's output, and what it used.
func run(stdin []byte, program string, args ...string) ([]byte, *os.ProcessState) {
	command := exec.Command(program, args...)
	var complaints bytes.Buffer
	command.Stdin, command.Stderr = bytes.NewReader(stdin), &complaints
	out, err := command.Output()
	if err != nil {
		panic(fmt.Errorf("%s %q: %w: %s", program, args, err, &complaints))
	}
	return out, command.ProcessState
}

// ffmpeg takes the options that come before and after its input as words in a string.
func ffmpeg(stdin []byte, before, input, after, out string) []byte {
	data, _ := run(stdin, "ffmpeg", slices.Concat(strings.Fields("-v error -y "+before), []string{"-i", input}, strings.Fields(after), []string{out})...)
	return data
}

// recording is mono samples.
type recording struct {
	samples []float32
	rate    int
}

func (r recording) seconds() float64 { return float64(len(r.samples)) / float64(r.rate) }

// read decodes a file as the product does, or after ffmpeg has encoded it with some options.
func read(path, options string) recording {
	data := must.Get(os.ReadFile(path))
	if options != "" {
		data = ffmpeg(nil, "", path, options, "-")
	}
	d, err := sound.NewDecoder(bytes.NewReader(data))
	if errors.Is(err, sound.ErrUnsupported) && options == "" {
		return read(path, "-vn -c:a pcm_f32le -f wav")
	}
	r := recording{rate: must.Get(d, err).Rate}
	for samples, err := range d.All() {
		r.samples = append(r.samples, must.Get(samples, err)...)
	}
	return r
}

func (r recording) item(p profile.Profile, id string) signature.Item {
	s := must.Get(extract.NewSound(p, r.rate))
	must.Do(s.Write(r.samples))
	it := must.Get(s.Item())
	it.ID = id
	return it
}

func percent(n, of int) string { return fmt.Sprintf("%.1f%%", 100*float64(n)/float64(of)) }
