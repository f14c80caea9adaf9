//go:build unix

package main

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"

	"github.com/semblance/semblance/bench/internal/must"
	"github.com/semblance/semblance/bench/internal/report"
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

var noises = []string{"none", "white", "pink"}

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
	seconds     float64
}

func load(paths []string) (l library) {
	for i, p := range profiles {
		l.collections[i] = must.Get(collection.New(p, nil))
	}
	for _, path := range paths {
		r := read(path, "")
		if r.seconds() < excerptSeconds+1 {
			continue
		}
		for i, p := range profiles {
			it := r.item(p, path)
			must.Do(l.collections[i].Put(it))
			l.bytes[i] += len(signature.AppendItem(nil, it))
		}
		l.tracks, l.seconds = append(l.tracks, track{path, r.seconds(), fpcalc(path)}), l.seconds+r.seconds()
	}
	for _, c := range l.collections {
		must.Do(c.Maintain(context.Background()))
	}
	return l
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
func (l *library) find(path string, source track, start float64, tallies []tally) {
	r := read(path, "")
	for i, p := range profiles {
		answer := must.Get(l.collections[i].Search(context.Background(), collection.Query{Item: r.item(p, ""), N: 2}))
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
	id, at := fpcalc(path).locate(l.tracks)
	tallies[len(profiles)].count(id == source.path, at-start)
}

// stereo returns interleaved samples of an excerpt's length.
func stereo(before, input string) []float32 {
	data := ffmpeg(nil, before, input, fmt.Sprint("-vn -ac 2 -f f32le -ar ", excerptRate, " -af apad -t ", excerptSeconds), "-")
	samples := make([]float32, len(data)/4)
	must.Get(binary.Decode(data, binary.LittleEndian, samples))
	return samples
}

func energy(samples []float32) (sum float64) {
	for _, x := range samples {
		sum += float64(x * x)
	}
	return sum
}

// encode adds any noise, changes the level, and saves a 64 kbit/s MP3.
func encode(path string, excerpt, noise []float32, decibels float64) {
	mixed := slices.Clone(excerpt)
	gain := float32(math.Sqrt(noiseShare * energy(excerpt) / energy(noise)))
	for i := range min(len(mixed), len(noise)) {
		mixed[i] += gain * noise[i]
	}
	data := must.Get(binary.Append(nil, binary.LittleEndian, mixed))
	ffmpeg(data, fmt.Sprint("-f f32le -ac 2 -ar ", excerptRate), "-", fmt.Sprintf("-af volume=%.1fdB -b:a 64k", decibels), path)
}

func (c qualityCommand) scoreExcerpts(o *options) *report.Table {
	l := load(o.tracks())
	noise, tallies := make([][]float32, len(noises)), make([][]tally, len(noises))
	for n, colour := range noises {
		if tallies[n] = slices.Repeat([]tally{{stranger: math.Inf(1)}}, len(methods)); n > 0 {
			noise[n] = stereo("-f lavfi", fmt.Sprintf("anoisesrc=c=%s:r=%d:seed=%d", colour, excerptRate, c.Seed))
		}
	}
	r, path := rand.New(rand.NewPCG(c.Seed, 0)), filepath.Join(o.scratch, "excerpt.mp3")
	for _, t := range slices.Repeat(l.tracks, c.Excerpts) {
		start, decibels := r.Float64()*(t.seconds-excerptSeconds), -2-10*r.Float64()
		excerpt := stereo(fmt.Sprintf("-ss %.3f", start), t.path)
		for n := range noises {
			encode(path, excerpt, noise[n], decibels)
			l.find(path, t, start, tallies[n])
		}
	}
	return l.table(tallies, len(l.tracks)*c.Excerpts)
}

func (l *library) table(tallies [][]tally, queries int) *report.Table {
	table := report.NewTable("Noise at 10 dB", "Method", "Track first", "And place within 3 s", "Within the copy distance", "Nearest other track")
	for n, noise := range noises {
		for m, t := range tallies[n] {
			matched, stranger := "", ""
			if m == copies {
				matched, stranger = percent(t.matched, queries), fmt.Sprintf("%.0f", t.stranger)
			}
			table.Row(noise, methods[m], percent(t.first, queries), percent(t.placed, queries), matched, stranger)
		}
	}
	anHour := func(which int) float64 { return float64(l.bytes[which]) * 3600 / l.seconds / 1e6 }
	fmt.Fprintf(table, "\nThat is %d excerpts of %d tracks (%.1f hours). An hour is %.1f MB in binary with `audio`, and %.1f MB with `audio-copy`.\n",
		queries, len(l.tracks), l.seconds/3600, anHour(alike), anHour(copies))
	return table
}
