//go:build unix

package main

import (
	"bytes"
	"fmt"
	"image"
	"image/jpeg"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"

	"golang.org/x/image/draw"

	"github.com/semblance/semblance/bench/internal/must"
	"github.com/semblance/semblance/bench/internal/photos"
	"github.com/semblance/semblance/edge/media"
	"github.com/semblance/semblance/internal/cores"
)

// medium is a kind of file, with its usual number.
type medium struct {
	name, unit, extension string
	usual                 int
	// write makes file i from a seed. The same seed at a lower quality gives a copy.
	write func(e *media.Extractor, path string, seed int, lower bool) error
}

// One file in copyShare is a copy of the one before it.
const copyShare = 20

func (b *bench) media() []medium {
	return []medium{
		{"image", "pictures", "jpg", 5000, b.picture},
		{"audio", "minutes of MP3", "mp3", 20, b.sound},
		{"video", "minutes of 360p video", "mp4", 10, b.video},
	}
}

// folder returns a folder of n files, and makes those that are missing.
func (b *bench) folder(m medium, name string, first, n int) string {
	dir := filepath.Join(b.Cache, m.name+"-"+name)
	must.Do(os.MkdirAll(dir, 0o755))
	must.Do(cores.EachWith(n, func(e *media.Extractor, i int) error {
		path := filepath.Join(dir, fmt.Sprintf("%05d.%s", i, m.extension))
		if _, err := os.Stat(path); err == nil {
			return nil
		}
		if i%copyShare == 1 {
			return m.write(e, path, first+i-1, true)
		}
		return m.write(e, path, first+i, false)
	}))
	return dir
}

// scene lays crops of two photos over a third, so that no two seeds give copies.
func (b *bench) scene(e *media.Extractor, seed int, size image.Point) (image.Image, error) {
	r := rand.New(rand.NewPCG(uint64(seed), 9))
	canvas := image.NewRGBA(image.Rectangle{Max: size})
	upperLeft := photos.RandomCrop(r, size.Mul(3).Div(4), 60)
	lowerRight := photos.RandomCrop(r, size.Mul(2).Div(3), 60).Add(size.Div(3))
	for _, to := range []image.Rectangle{canvas.Rect, upperLeft, lowerRight} {
		photo, err := e.ReadPicture(b.photos[r.IntN(len(b.photos))])
		if err != nil {
			return nil, err
		}
		draw.ApproxBiLinear.Scale(canvas, to, photo, photos.RandomCrop(r, photo.Rect.Size(), 50), draw.Src, nil)
	}
	return canvas, nil
}

func (b *bench) picture(e *media.Extractor, path string, seed int, lower bool) error {
	img, err := b.scene(e, seed, image.Pt(320, 240))
	if err != nil {
		return err
	}
	var file bytes.Buffer
	must.Do(jpeg.Encode(&file, img, &jpeg.Options{Quality: pick(lower, 50, 85)}))
	return os.WriteFile(path, file.Bytes(), 0o644)
}

// sound is a minute of a track, at another place and speed than the track's other minutes.
func (b *bench) sound(_ *media.Extractor, path string, seed int, lower bool) error {
	track, turn := b.tracks[seed%len(b.tracks)], seed/len(b.tracks)
	return ffmpeg(nil, "-stream_loop", "-1", "-i", track, "-ss", fmt.Sprint(turn%4*30), "-t", "60", "-vn",
		"-af", fmt.Sprintf("asetrate=%d,aresample=44100", 36000+turn%7*3500), "-b:a", pick(lower, "64k", "160k"), path)
}

// video is a minute of pans across ten scenes.
func (b *bench) video(e *media.Extractor, path string, seed int, lower bool) error {
	var scenes bytes.Buffer
	for i := range 10 {
		img, err := b.scene(e, -1-10*seed-i, image.Pt(800, 400))
		if err != nil {
			return err
		}
		must.Do(jpeg.Encode(&scenes, img, nil))
	}
	return ffmpeg(scenes.Bytes(), "-f", "image2pipe", "-framerate", "1/6", "-i", "-",
		"-vf", "format=yuv420p,fps=25,crop=640:360:mod(n\\,150):20",
		"-preset", "ultrafast", "-crf", pick(lower, "36", "28"), path)
}

func pick[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}

func ffmpeg(input []byte, arguments ...string) error {
	command := exec.Command("ffmpeg", append([]string{"-v", "error", "-nostdin"}, arguments...)...)
	command.Stdin, command.Stderr = bytes.NewReader(input), os.Stderr
	return command.Run()
}

func (b *bench) listSources() {
	b.photos = must.Get(photos.List(b.Photos))
	for _, entry := range must.Get(os.ReadDir(b.Music)) {
		b.tracks = append(b.tracks, filepath.Join(b.Music, entry.Name()))
	}
}
