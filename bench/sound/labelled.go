//go:build unix

package main

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"

	"github.com/semblance/semblance/bench/internal/must"
	"github.com/semblance/semblance/bench/internal/report"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/internal/quality"
)

// clip is a short sound under each profile.
type clip = [len(profiles)][]refine.Window

var loops = [...]*refine.Loop{must.Get(refine.NewLoop(profiles[alike])), must.Get(refine.NewLoop(profiles[copies]))}

func scoreLabelled(dirs []string) *report.Table {
	t := report.NewTable("Set", "Sounds", "`audio` mAP", "8 kHz copy finds its original", "`audio-copy`: MP3 copies that match", "Other pairs that match")
	for _, dir := range dirs {
		paths := must.Get(filepath.Glob(filepath.Join(dir, "*", "*")))
		clips, narrow, groups, found := make([]clip, len(paths)), make([]clip, len(paths)), make([]int, len(paths)), 0
		for i, path := range paths {
			groups[i] = slices.IndexFunc(paths, func(other string) bool { return filepath.Dir(other) == filepath.Dir(path) })
			clips[i], narrow[i] = readClip(path, ""), readClip(path, "-ar 8000 -f wav")
			// With no Xing frame, the encoder's delay stays in.
			copied := readClip(path, "-af volume=-6dB -ar 48000 -b:a 64k -write_xing 0 -f mp3")
			if distances(copied, clips[i:i+1], copies)[0] <= profiles[copies].CopyDistance {
				found++
			}
		}
		var scores []quality.Score
		var matches, first int
		for i := range clips {
			scores = append(scores, quality.Of(i, distances(clips[i], clips, alike), groups))
			if d := distances(narrow[i], clips, alike); d[i] == slices.Min(d) {
				first++
			}
			matches += len(slices.DeleteFunc(distances(clips[i], clips[:i], copies), func(d float64) bool { return d > profiles[copies].CopyDistance }))
		}
		n := len(clips)
		t.Row(filepath.Base(dir), n, fmt.Sprintf("%.3f", quality.Mean(scores).MAP), percent(first, n), percent(found, n), fmt.Sprint(matches, " of ", n*(n-1)/2))
	}
	return t
}

// readClip reads a file, or what ffmpeg makes of it with some options.
func readClip(path, options string) (c clip) {
	r := read(path, options)
	for i, p := range profiles {
		c[i] = loops[i].Prepare(r.item(p, path))
	}
	return c
}

// distances gives the distance to each clip under one profile.
func distances(query clip, clips []clip, which int) []float64 {
	all, loop := make([]float64, len(clips)), loops[which]
	for i, c := range clips {
		loop.Start(query[which], false, refine.SQFD, 1, math.Inf(1))
		for turn := range query[which] {
			loop.Turn(turn)
			for j := range c[which] {
				loop.Offer(refine.Candidate{Window: &c[which][j]})
			}
		}
		all[i] = loop.Results()[0].Distance
	}
	return all
}
