//go:build unix

package main

import (
	"context"
	"fmt"
	"hash/fnv"
	"image"
	_ "image/jpeg" // the photos
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/kovidgoyal/imaging"
	"golang.org/x/image/draw"

	"github.com/semblance/semblance/bench/internal/must"
	"github.com/semblance/semblance/core/extract"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/media"
)

// clip is a decoded video. Clips of one group are copies of each other.
type clip struct {
	path, group string
	frames      []*image.NRGBA
}

func (c clip) seconds() float64 { return float64(len(c.frames)) / extract.VideoFrameRate }

func decode(path, group string) clip {
	c := clip{path: path, group: group}
	_, err := media.VideoFrames(context.Background(), path, func(frame *image.NRGBA, _ float64) error {
		c.frames = append(c.frames, imaging.Clone(frame))
		return nil
	})
	if err != nil {
		must.Do(fmt.Errorf("%s: %w", path, err))
	}
	return c
}

var extractor extract.Extractor

func (c clip) item(p profile.Profile) signature.Item {
	video := must.Get(extractor.Video(p))
	for i, frame := range c.frames {
		must.Do(video.Add(frame, float64(i)/extract.VideoFrameRate))
	}
	it := must.Get(video.Finish(c.seconds()))
	it.ID = c.path
	return it
}

// videoFolder is a folder of videos made by ffmpeg, named by the options that made them.
type videoFolder string

func (w videoFolder) make(options ...string) string {
	hash := fnv.New64a()
	fmt.Fprint(hash, options)
	path := filepath.Join(string(w), fmt.Sprintf("%016x.mp4", hash.Sum64()))
	if _, err := os.Stat(path); err == nil {
		return path
	}
	must.Do(os.MkdirAll(string(w), 0o755))
	runFFmpeg(append(options, "-an", "-f", "mp4", path+".part")...)
	must.Do(os.Rename(path+".part", path))
	return path
}

func runFFmpeg(options ...string) *os.ProcessState {
	command := exec.Command("ffmpeg", append([]string{"-v", "error", "-nostdin", "-y"}, options...)...)
	command.Stderr = os.Stderr
	must.Do(command.Run())
	return command.ProcessState
}

// encode filters an input, and encodes it as H.264 at a constant rate factor.
func (w videoFolder) encode(filters string, crf int, input ...string) string {
	return w.make(append(input, "-filter_complex", filters+",scale=ceil(iw/2)*2:ceil(ih/2)*2,format=yuv420p",
		"-c:v", "libx264", "-preset", "veryfast", "-crf", fmt.Sprint(crf))...)
}

// film makes a file in which a camera wanders over a photo.
func (w videoFolder) film(photo string, width, height, rate int, seconds float64, random *rand.Rand) string {
	still := fmt.Sprintf("scale=%d:%d,format=yuv420p,loop=-1:1,setpts=N/%d/TB,fps=%[3]d,trim=duration=%v",
		width*3/2, height*3/2, rate, seconds)
	camera := fmt.Sprintf("crop=%d:%d:(iw-ow)*(1+sin(%.2f*t))/2:(ih-oh)*(1+cos(%.2f*t))/2,setsar=1",
		width, height, between(random, 0.3, 1), between(random, 0.2, 0.7))
	return w.encode(still+","+camera, 23, "-i", photo)
}

func between(random *rand.Rand, low, high float64) float64 { return low + (high-low)*random.Float64() }

// smallPan is a [pan] at the size that the profiles for likeness take.
func smallPan(path string, seconds float64, random *rand.Rand) clip {
	return pan(path, seconds, extract.VideoFrameSide, random)
}

// pan is a clip, made without a file, in which a camera moves across a photo at a steady speed.
func pan(path string, seconds float64, side int, random *rand.Rand) clip {
	file := must.Get(os.Open(path))
	defer file.Close()
	original, _, err := image.Decode(file)
	must.Do(err)
	view := image.Rect(0, 0, side, side*9/16)
	zoom := between(random, 1.1, 1.6)
	photo := image.NewRGBA(image.Rect(0, 0, int(zoom*float64(view.Dx())), int(1.3*zoom*float64(view.Dy()))))
	draw.BiLinear.Scale(photo, photo.Rect, original, original.Bounds(), draw.Src, nil)

	spare := photo.Rect.Size().Sub(view.Size())
	angle := between(random, 0, 2*math.Pi)
	reach := random.Float64()
	c := clip{path: path, group: path, frames: make([]*image.NRGBA, int(seconds*extract.VideoFrameRate))}
	for i := range c.frames {
		along := reach * (float64(i)/float64(len(c.frames)) - 0.5)
		x := math.Round(float64(spare.X) * (0.5 + along*math.Cos(angle)))
		y := math.Round(float64(spare.Y) * (0.5 + along*math.Sin(angle)))
		frame := image.NewRGBA(view)
		draw.Draw(frame, view, photo, image.Pt(int(x), int(y)), draw.Src)
		c.frames[i] = (*image.NRGBA)(frame) // opaque, so the two forms are the same
	}
	return c
}

// shuffledPhotos lists a folder's JPEG files.
func shuffledPhotos(folder string, atLeast int, random *rand.Rand) []string {
	photos := must.Get(filepath.Glob(filepath.Join(folder, "*.jpg")))
	if len(photos) < atLeast {
		must.Do(fmt.Errorf("%s has %d JPEG files; %d are needed", folder, len(photos), atLeast))
	}
	random.Shuffle(len(photos), func(i, j int) { photos[i], photos[j] = photos[j], photos[i] })
	return photos
}
