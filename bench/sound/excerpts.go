//go:build unix

package main

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/signature"
)

const (
	excerptSeconds = 10
	excerptRate    = 44100
	placeSeconds   = 3
	// noiseShare is the noise's power against the excerpt's: 10 dB.
	noiseShare = 0.1
)

var (
	noises  = []string{"none", "white", "pink"}
	methods = []string{alike: "`audio`", copies: "`audio-copy`", "Chromaprint"}
)

type track struct {
	path        string
	seconds     float64
	chromaprint chromaprint
}

// library is the tracks, under each method.
type library struct {
	tracks      []track
	collections [len(profiles)]*collection.Collection
	bytes       [len(profiles)]int
	windows     [len(profiles)]int
	seconds     float64
}

func (l *library) add(path string, entry fs.DirEntry, err error) error {
	if err != nil || entry.IsDir() || !slices.Contains([]string{".ogg", ".flac", ".mp3", ".wav"}, filepath.Ext(path)) {
		return err
	}
	r, err := read(path, "")
	if err != nil || r.seconds() < excerptSeconds+1 {
		return err
	}
	items, err := r.items(path)
	if err != nil {
		return err
	}
	for i, it := range items {
		if err := l.collections[i].Put(collection.Item{Item: it}); err != nil {
			return err
		}
		l.bytes[i], l.windows[i] = l.bytes[i]+len(signature.AppendItem(nil, it)), l.windows[i]+len(it.Windows)
	}
	words, err := fpcalc(path)
	l.tracks, l.seconds = append(l.tracks, track{path, r.seconds(), words}), l.seconds+r.seconds()
	return err
}

func load(dirs []string) (l library, err error) {
	for i, p := range profiles {
		if l.collections[i], err = collection.New(p, nil); err != nil {
			return l, err
		}
	}
	for _, dir := range dirs {
		if err := filepath.WalkDir(dir, l.add); err != nil {
			return l, err
		}
	}
	if len(l.tracks) == 0 {
		return l, errors.New("the folders hold no track that is longer than an excerpt")
	}
	return l, errors.Join(l.collections[alike].Maintain(context.Background()), l.collections[copies].Maintain(context.Background()))
}

// tally counts the queries of one method under one noise.
type tally struct {
	first, placed, matched int
	// stranger is the least distance to another track.
	stranger float64
}

func (t *tally) count(rightTrack bool, miss float64) {
	if rightTrack {
		if t.first++; math.Abs(miss) <= placeSeconds {
			t.placed++
		}
	}
}

// find looks for the excerpt in a file by each method.
func (l *library) find(path string, source track, start float64, tallies []tally) error {
	r, err := read(path, "")
	if err != nil {
		return err
	}
	items, err := r.items("")
	if err != nil {
		return err
	}
	for i, it := range items {
		answer, err := l.collections[i].Search(context.Background(), collection.Query{Item: it, N: 2})
		if err != nil {
			return err
		}
		best := answer.Results[0]
		tallies[i].count(best.ID == source.path, best.Start-best.QueryStart-start)
		for _, result := range answer.Results {
			if result.ID != source.path {
				tallies[i].stranger = min(tallies[i].stranger, result.Distance)
			} else if result.Distance <= profiles[i].CopyDistance {
				tallies[i].matched++
			}
		}
	}
	words, err := fpcalc(path)
	id, at := words.locate(l.tracks)
	tallies[len(profiles)].count(id == source.path, at-start)
	return err
}

// stereo returns interleaved samples of an excerpt's length.
func stereo(before, input string) ([]float32, error) {
	data, err := ffmpeg(nil, before, input, fmt.Sprint("-vn -ac 2 -f f32le -ar ", excerptRate, " -af apad -t ", excerptSeconds), "-")
	if err != nil {
		return nil, err
	}
	samples := make([]float32, len(data)/4)
	_, err = binary.Decode(data, binary.LittleEndian, samples)
	return samples, err
}

func energy(samples []float32) (sum float64) {
	for _, x := range samples {
		sum += float64(x * x)
	}
	return sum
}

// encode adds any noise, changes the level, and saves a 64 kbit/s MP3.
func encode(path string, excerpt, noise []float32, decibels float64) error {
	mixed := slices.Clone(excerpt)
	gain := float32(math.Sqrt(noiseShare * energy(excerpt) / energy(noise)))
	for i := range min(len(mixed), len(noise)) {
		mixed[i] += gain * noise[i]
	}
	data, err := binary.Append(nil, binary.LittleEndian, mixed)
	if err == nil {
		_, err = ffmpeg(data, fmt.Sprint("-f f32le -ac 2 -ar ", excerptRate), "-", fmt.Sprintf("-af volume=%.1fdB -b:a 64k", decibels), path)
	}
	return err
}

func (c qualityCommand) scoreExcerpts(dir scratch) error {
	l, err := load(c.Music)
	if err != nil {
		return err
	}
	noise, tallies := make([][]float32, len(noises)), make([][]tally, len(noises))
	for n, colour := range noises {
		if tallies[n] = slices.Repeat([]tally{{stranger: math.Inf(1)}}, len(methods)); n > 0 {
			if noise[n], err = stereo("-f lavfi", fmt.Sprintf("anoisesrc=c=%s:r=%d:seed=%d", colour, excerptRate, c.Seed)); err != nil {
				return err
			}
		}
	}
	r, path := rand.New(rand.NewPCG(c.Seed, 0)), filepath.Join(string(dir), "excerpt.mp3")
	for _, t := range slices.Repeat(l.tracks, c.Excerpts) {
		start, decibels := r.Float64()*(t.seconds-excerptSeconds), -2-10*r.Float64()
		excerpt, err := stereo(fmt.Sprintf("-ss %.3f", start), t.path)
		for n := 0; n < len(noises) && err == nil; n++ {
			if err = encode(path, excerpt, noise[n], decibels); err == nil {
				err = l.find(path, t, start, tallies[n])
			}
		}
		if err != nil {
			return err
		}
	}
	l.report(tallies, len(l.tracks)*c.Excerpts)
	return nil
}

func (l *library) report(tallies [][]tally, queries int) {
	fmt.Printf("\n%d excerpts of %d tracks (%.1f hours).\n", queries, len(l.tracks), l.seconds/3600)
	printHead("Noise at 10 dB", "Method", "Track first", "And place within 3 s", "Within the copy distance", "Nearest other track")
	for n, noise := range noises {
		for m, t := range tallies[n] {
			matched, stranger := "", ""
			if m == copies {
				matched, stranger = percent(t.matched, queries), fmt.Sprintf("%.0f", t.stranger)
			}
			printRow(noise, methods[m], percent(t.first, queries), percent(t.placed, queries), matched, stranger)
		}
	}
	printHead("Profile", "Windows a minute", "Binary form of an hour")
	for i := range profiles {
		printRow(methods[i], fmt.Sprintf("%.0f", float64(l.windows[i])*60/l.seconds), fmt.Sprintf("%.1f MB", float64(l.bytes[i])*3600/l.seconds/1e6))
	}
}
