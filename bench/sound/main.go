//go:build unix

// Command sound measures the sound profiles, and writes its tables to docs/measurements/sound.md. It needs
// ffmpeg, espeak-ng and Chromaprint's fpcalc. `make bench-sound` runs it.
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
	Music  []string `required:"" type:"existingdir" help:"Folders with Ogg, FLAC, MP3 or WAV tracks below them."`
	Page   string   `default:"docs/measurements/sound.md" type:"existingfile"`
	Text   string   `default:"/usr/share/common-licenses/GPL-3" help:"English text, whose words espeak-ng speaks."`
	Speech int      `default:"16" help:"How many tracks of speech to make, each of three minutes."`
	Cuts   int      `default:"4" help:"How many excerpts to cut from each track."`
	Seed   uint64   `default:"3"`
	Keep   string   `help:"A folder in which to keep the material for later runs with the same options."`

	Labelled labelledCommand `cmd:"" help:"Score ranking and copies of short sounds."`
	Excerpts excerptsCommand `cmd:"" help:"Look for edited excerpts, compilations and repeated adverts."`
	Scale    scaleCommand    `cmd:"" help:"Search among more and more hours."`
	Speed    speedCommand    `cmd:"" help:"Measure time and peak memory."`

	scratch string // a folder for the files of one run
}

func main() {
	var o options
	ctx := kong.Parse(&o)
	o.scratch = must.Get(os.MkdirTemp("", "sound"))
	defer os.RemoveAll(o.scratch)
	must.Do(ctx.Run(&o))
}

var (
	alike     = must.Get(profile.Named(profile.Audio1))
	copies    = must.Get(profile.Named(profile.AudioCopy2))
	oldCopies = must.Get(profile.Named(profile.AudioCopy1))
)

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
	args := append(strings.Fields("-v error -y "+before), "-i", input)
	args = append(args, strings.Fields(after)...)
	data, _ := run(stdin, "ffmpeg", append(args, out)...)
	return data
}

// recording is mono samples.
type recording struct {
	samples []float32
	rate    int
}

func (r recording) seconds() float64 { return float64(len(r.samples)) / float64(r.rate) }

// between is a stretch of the recording, in seconds.
func (r recording) between(from, to float64) recording {
	return recording{r.samples[int(from*float64(r.rate)):int(to*float64(r.rate))], r.rate}
}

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
